import type { ModelName, Settings } from "../config/schema.ts";
import type { Provider } from "../config/values.ts";
import { InputError, messageOf } from "../util/errors.ts";
import { familyOf } from "./family.ts";
import { type Keys, keyInputOf, keyNameOf, keyVariableOf } from "./keys.ts";
import type { Adapter, Model } from "./model.ts";
import { costOf } from "./price.ts";

export interface Credentials extends Keys {
  /** False where the base URL comes from a repository that the key's owner may not trust. */
  trustBaseUrl: boolean;
  /** Takes the place of every provider's SDK. Tests pass a scripted model. */
  adapter?: Adapter;
  /** Makes a model of a shell command. Only the CLI can. */
  fromCommand?: (command: string) => Model;
}

export const DEFAULT_MODELS = [
  { provider: "anthropic", name: "claude-sonnet-5-6" },
  { provider: "openai", name: "gpt-6.2-sol" },
] as const;

/** Loaded on use, so that a run with no model pays for no SDK. */
const ADAPTERS: Record<Provider, () => Promise<{ converse: Adapter }>> = {
  anthropic: () => import("./anthropic.ts"),
  openai: () => import("./responses.ts"),
  compatible: () => import("./chat.ts"),
};

/** Turns names into models, with the run's keys and addresses. */
export class Providers {
  private readonly baseUrl: string | undefined;
  /** Whether `base-url` is a compatible server's address, rather than a vendor's proxy. */
  private readonly hasCompatible: boolean;

  constructor(
    private readonly settings: Settings,
    private readonly credentials: Credentials,
    private readonly named: ModelName[],
  ) {
    this.baseUrl = settings["base-url"];
    this.hasCompatible = named.some(({ provider }) => provider === "compatible");
    if (this.hasCompatible && !this.baseUrl) {
      throw new InputError(
        "A compatible model needs its server's address. Set base-url, such as http://localhost:11434/v1.",
      );
    }
    if (this.baseUrl && named.length === 0 && this.defaults().length === 0) {
      throw new InputError("base-url is set but no model is named. Set model to compatible/NAME.");
    }
  }

  /** The default model of each vendor that has a key. Only the first behind a proxy, and none with a compatible server. */
  defaults(): ModelName[] {
    const keyed = DEFAULT_MODELS.filter(({ provider }) => this.credentials[provider]);
    return this.hasCompatible ? [] : this.baseUrl ? keyed.slice(0, 1) : keyed;
  }

  /** Whether the run is set up for this provider. A base-url applies only to the models that were named. */
  offers(provider: ModelName["provider"]): boolean {
    const served = this.baseUrl && this.named.length > 0 ? this.named : this.defaults();
    return served.some((model) => model.provider === provider);
  }

  connect({ provider, name }: ModelName): Model {
    if (provider === "command") {
      if (!this.credentials.fromCommand)
        throw new InputError("Only the CLI can run a command as a reviewer.");
      return this.credentials.fromCommand(name);
    }
    const baseUrl = provider === "compatible" || !this.hasCompatible ? this.baseUrl : undefined;
    const key = this.credentials[keyNameOf(provider)];
    const apiKey = baseUrl && !this.credentials.trustBaseUrl ? undefined : key;
    const label = `${provider}/${name}`;
    const { adapter } = this.credentials;
    return {
      label,
      family: familyOf(name) ?? familyOf(provider),
      costOf: (tokens) => costOf(tokens, label, this.settings.prices),
      async start(system, tools) {
        // A missing key is found here, not earlier, so that it fails only a run that has a plan.
        if (provider !== "compatible" && !apiKey) throw new Error(whyNoKey(provider, key));
        const converse = adapter ?? (await ADAPTERS[provider]()).converse;
        const send = converse({ model: name, apiKey, baseUrl }, system, tools);
        return (message, signal) =>
          send(message, signal).catch((error: unknown) => {
            throw new Error(describeError(error, apiKey));
          });
      },
    };
  }
}

function whyNoKey(provider: Provider, withheldKey: string | undefined): string {
  return withheldKey
    ? "no key is sent to a base-url that only the repository's config names. Pass --base-url to confirm it"
    : `its key is empty. Set ${keyVariableOf(provider)}, or the Action's ${keyInputOf(provider)} input`;
}

function describeError(error: unknown, apiKey: string | undefined): string {
  // The SDKs say only "Connection error."; the reason is the last `cause`.
  let root = error;
  while (root instanceof Error && root.cause instanceof Error) root = root.cause;
  const detail = messageOf(root);
  const message = messageOf(error).includes(detail) ? messageOf(error) : `${messageOf(error)} (${detail})`;
  // Servers echo a key that they reject.
  return apiKey ? message.replaceAll(apiKey, "***") : message;
}
