import type { Clock } from "../util/clock.ts";
import { memoize } from "../util/collections.ts";
import { causesOf, InputError, messageOf } from "../util/errors.ts";
import type { StartProgram } from "./agent.ts";
import { familyOf } from "./family.ts";
import { type Keys, keyInputOf, keyVariableOf } from "./keys.ts";
import type { Adapter, Conversation, Effort, Model } from "./model.ts";
import { DEFAULT_MODELS, type ModelName, type ProviderName, providerOf } from "./names.ts";
import { costOf, listPriceOf, type Price } from "./price.ts";
import { isSetUp, missingVariables, SignInError, type Variables } from "./provider.ts";
import { withRetries } from "./retry.ts";
import { Secrets } from "./secrets.ts";

export interface Credentials extends Keys {
  /** The user's environment. A repository cannot change it. */
  env: NodeJS.ProcessEnv;
  clock: Clock;
  /** False where the base URL comes from a repository that the key's owner may not trust. */
  trustBaseUrl: boolean;
  /** Takes the place of every provider's SDK. Tests pass a scripted model. */
  adapter?: Adapter;
  /** Turns a shell command into a model. Only the CLI passes this, so the Action never runs a user's command. */
  fromCommand?: (command: string) => Model;
  /** Starts an agent's CLI. Only plangate's CLI passes this. */
  startProgram?: StartProgram;
}

interface Settings {
  "base-url"?: string;
  baseUrlFor?: string[];
  prices: Record<string, Price>;
  budget: { minutes: number };
  effort?: Effort;
}

/** Turns names into models, with the run's keys and addresses. */
export class Providers {
  private readonly baseUrl: string | undefined;
  /** Whether `base-url` is a compatible server's address, rather than a vendor's proxy. */
  private readonly hasCompatible: boolean;
  private readonly env: Variables;
  private readonly secrets: Secrets;
  /** One client for all of a provider's roles, so that they share a sign-in. */
  private readonly adapterOf = memoize((name: ProviderName) => this.open(name));

  constructor(
    private readonly settings: Settings,
    private readonly credentials: Credentials,
    private readonly named: ModelName[],
  ) {
    // An unset variable of a workflow expands to an empty one.
    this.env = Object.fromEntries(
      Object.entries(credentials.env).map(([name, value]) => [name, value?.trim() || undefined]),
    );
    this.secrets = new Secrets([credentials.anthropic, credentials.openai], this.env);
    this.baseUrl = settings["base-url"];
    const selfHosted = named.find(({ provider }) => providerOf(provider).isSelfHosted);
    this.hasCompatible = selfHosted !== undefined;
    if (selfHosted && !this.baseUrlOf(selfHosted.provider)) {
      throw new InputError(
        "A compatible model needs its server's address. Set base-url, such as http://localhost:11434/v1.",
      );
    }
    if (this.baseUrl && named.length === 0 && this.defaults().length === 0) {
      throw new InputError("base-url is set but no model is named. Set model to compatible/NAME.");
    }
  }

  /**
   * The default model of each vendor that has a key or OIDC. Behind a proxy only the first vendor counts, and with a
   * compatible server none does.
   */
  defaults(): ModelName[] {
    const keyed = DEFAULT_MODELS.filter(({ provider }) =>
      isSetUp(providerOf(provider), this.credentials, this.env),
    );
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
    const label = `${provider}/${name}`;
    const { vendor, isAgent } = providerOf(provider);
    const { prices, budget, effort } = this.settings;
    const explain = (error: unknown): never => {
      throw new Error(this.secrets.hide(describeError(error)));
    };
    return {
      label,
      effort,
      family: familyOf(name) ?? familyOf(vendor ?? ""),
      costOf: (tokens) => costOf(tokens, prices[label] ?? listPriceOf(vendor, name, tokens)),
      // The key is checked only here, so that a missing one does not fail a run that has no plan.
      start: async (system, tools) => {
        const adapter = await this.adapterOf(provider).catch(explain);
        const conversation = adapter({ model: name, effort }, system, tools);
        const send = isAgent
          ? conversation
          : withRetries(conversation, budget.minutes, this.credentials.clock);
        const explained: Conversation = (message, signal) => send(message, signal).catch(explain);
        return Object.assign(explained, { close: conversation.close });
      },
    };
  }

  private baseUrlOf(name: string): string | undefined {
    const applies = providerOf(name).isSelfHosted || !this.hasCompatible;
    return applies && this.settings.baseUrlFor?.includes(name) !== false ? this.baseUrl : undefined;
  }

  private async open(name: ProviderName): Promise<Adapter> {
    const { env, credentials } = this;
    const provider = providerOf(name);
    const { key, variables, isSelfHosted } = provider;
    const baseUrl = this.baseUrlOf(name);
    const isUntrusted = Boolean(baseUrl) && !credentials.trustBaseUrl;
    const apiKey = key && credentials[key];
    if (!isSelfHosted && (key || variables)) {
      if (key && !isSetUp(provider, credentials, env))
        throw new Error(
          `its key is empty. Set ${keyVariableOf(key)}, or the Action's ${keyInputOf(key)} input`,
        );
      if (isUntrusted)
        throw new Error(
          "no key or credential is sent to a base-url that only the repository's config names. Pass --base-url to confirm it",
        );
      const missing = apiKey ? [] : missingVariables(provider, (name) => Boolean(env[name]), baseUrl);
      if (missing.length > 0) throw new Error(`it needs ${missing.join(" and ")} in its environment`);
    }
    if (credentials.adapter) return credentials.adapter;
    const { fetchThroughProxy } = await import("./proxy.ts");
    const fetch = this.secrets.watching(fetchThroughProxy(env, credentials.clock));
    const { startProgram = noProgram } = credentials;
    return provider.connect({
      apiKey: isUntrusted ? undefined : apiKey,
      baseUrl,
      isUntrusted,
      env,
      fetch,
      startProgram,
    });
  }
}

function noProgram(): never {
  throw new Error("only the CLI can run a local agent as a reviewer");
}

function describeError(error: unknown): string {
  const causes = causesOf(error);
  const message = messageOf(causes.find((cause) => cause instanceof SignInError) ?? error);
  // The SDKs say only "Connection error."; the reason is the last `cause`.
  const detail = messageOf(causes.at(-1) ?? error);
  return message.includes(detail) ? message : `${message} (${detail})`;
}
