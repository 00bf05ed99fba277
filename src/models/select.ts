import type { Provider, Settings } from "../config/schema.ts";
import { InputError, messageOf } from "../errors.ts";
import type { Adapter, Endpoint, Model } from "./model.ts";

export interface Credentials {
  anthropic: string | undefined;
  openai: string | undefined;
  /** False where the base URL comes from a repository that the key's owner may not trust. */
  trustBaseUrl: boolean;
}

const DEFAULT_MODELS = [
  { provider: "anthropic", name: "claude-sonnet-5-6" },
  { provider: "openai", name: "gpt-6.2-sol" },
] as const;

/** Loaded on use, so that a run with no model pays for no SDK. */
const ADAPTERS: Record<Provider, () => Promise<{ converse: Adapter }>> = {
  anthropic: () => import("./anthropic.ts"),
  openai: () => import("./responses.ts"),
  compatible: () => import("./chat.ts"),
};

/** The models that are named, or else the default of the first vendor that has a key. */
export function selectModels(settings: Settings, credentials: Credentials): Model[] {
  const byKey = DEFAULT_MODELS.filter(({ provider }) => credentials[provider]).slice(0, 1);
  const chosen = settings.model.length > 0 ? settings.model : byKey;
  const hasCompatible = chosen.some(({ provider }) => provider === "compatible");
  if (hasCompatible && !settings["base-url"]) {
    throw new InputError(
      "A compatible model needs its server's address. Set base-url, such as http://localhost:11434/v1.",
    );
  }
  if (settings["base-url"] && chosen.length === 0) {
    throw new InputError("base-url is set but no model is named. Set model to compatible/NAME.");
  }

  return chosen.map(({ provider, name }) => {
    const baseUrl = provider === "compatible" || !hasCompatible ? settings["base-url"] : undefined;
    const key = credentials[provider === "anthropic" ? "anthropic" : "openai"];
    const apiKey = baseUrl && !credentials.trustBaseUrl ? undefined : key;
    return {
      label: `${provider}/${name}`,
      async start(system, tools) {
        // A missing key is found here, not earlier, so that it fails only a run that has a plan.
        if (provider !== "compatible" && !apiKey) throw new Error(whyNoKey(provider, key));
        const endpoint = { model: name, apiKey, baseUrl };
        const send = (await ADAPTERS[provider]()).converse(endpoint, system, tools);
        return (message, signal) =>
          send(message, signal).catch((error: unknown) => {
            throw new Error(explain(error, endpoint));
          });
      },
    };
  });
}

function whyNoKey(provider: Provider, withheldKey: string | undefined): string {
  return withheldKey
    ? "no key is sent to a base-url that only the repository's config names. Pass --base-url to confirm it"
    : `its key is empty. Set ${provider.toUpperCase()}_API_KEY, or the Action's ${provider}-api-key input`;
}

function explain(error: unknown, { apiKey }: Endpoint): string {
  // The SDKs say only "Connection error."; the reason lies at the end of the chain.
  let root = error;
  while (root instanceof Error && root.cause instanceof Error) root = root.cause;
  const detail = messageOf(root);
  const message = messageOf(error).includes(detail) ? messageOf(error) : `${messageOf(error)} (${detail})`;
  // Servers echo a key that they reject.
  return apiKey ? message.replaceAll(apiKey, "***") : message;
}
