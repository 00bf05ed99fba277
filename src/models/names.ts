import type { Provider } from "./provider.ts";
import * as list from "./providers/list.ts";

export type ProviderName = keyof typeof list;

/** The config's schema refuses `command`, so that only the command line can name one. */
export type ModelName = { provider: ProviderName | "command"; name: string };

export const PROVIDERS = (Object.keys(list) as ProviderName[]).sort();

/** The pseudo-provider `command` is not in the list, and gives an empty object. */
export function providerOf(name: ProviderName): Provider;
export function providerOf(name: string): Partial<Provider>;
export function providerOf(name: string): Partial<Provider> {
  return (list as Record<string, Provider>)[name] ?? {};
}

export const DEFAULT_MODELS = PROVIDERS.flatMap((provider) => {
  const name = providerOf(provider).defaultModel;
  return name ? [{ provider, name }] : [];
});
