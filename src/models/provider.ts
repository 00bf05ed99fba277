import type { StartProgram } from "./agent.ts";
import type { Keys } from "./keys.ts";
import type { Adapter } from "./model.ts";

/** Environment variables, trimmed. An empty one is left out. */
export type Variables = Record<string, string | undefined>;

/** What a provider may use to reach its service. */
export interface Access {
  apiKey: string | undefined;
  /** The `base-url` setting, where it applies. */
  baseUrl: string | undefined;
  /** Set if only a repository's config names `baseUrl`. No credential or header of the user's may be sent there. */
  isUntrusted: boolean;
  env: Variables;
  /** Uses the proxy, and keeps the credentials that it sends out of error messages. */
  fetch: typeof fetch;
  /** Starts an agent's CLI. This throws unless plangate itself runs as the CLI. */
  startProgram: StartProgram;
}

/** A vendor's action that trades GitHub's OIDC token for cloud credentials. */
interface Login {
  uses: string;
  /** Maps each of the action's inputs to the repository variable that fills it. */
  inputs: Record<string, string>;
  /** The input that takes a long-lived key instead. */
  keyInput: string;
}

/** Describes a provider. One with neither `key` nor `variables` needs no credentials from plangate. */
export interface Provider {
  /** The vendor whose API key the provider takes. */
  key?: keyof Keys;
  /** The variables that the provider needs without a key. If it has no `login`, they configure GitHub's OIDC. */
  variables?: string[];
  /** Further variables that `init` passes to the workflow, with or without a key. */
  optionalVariables?: string[];
  /** The entry of `variables` that is not needed when `base-url` is set. */
  addressVariable?: string;
  login?: Login;
  /** The vendor of the provider's models. It decides the list prices, and the family of a name that shows none. */
  vendor?: keyof Keys;
  /** The model to use when none is named, provided that `isSetUp` is true of the provider. */
  defaultModel?: string;
  /** Set for the user's own server, which needs `base-url` and may have no key. */
  isSelfHosted?: boolean;
  /** Set for a coding agent's CLI, which signs in and retries by itself. A repository may never name one. */
  isAgent?: boolean;
  /**
   * Creates the client, once in a run and without sending anything. Import each SDK as `const { … } = await
   * import(…)`, which scripts/bundle.mjs recognises and puts in a file that other runs do not load.
   */
  connect(access: Access): Promise<Adapter>;
}

/** Whether the provider has its key, or its first variable. */
export const isSetUp = ({ key, variables = [] }: Partial<Provider>, keys: Keys, env: Variables) =>
  Boolean((key && keys[key]) || env[variables[0] ?? ""]?.trim());

/** Options for both vendors' SDKs. retry.ts does the retrying, and an SDK's log could show a credential. */
export const clientOptions = ({ fetch }: Access) => ({ fetch, maxRetries: 0, logLevel: "off" }) as const;

/** A cloud SDK found no credentials, or its credentials were refused. */
export class SignInError extends Error {}

/** Returns a `catch` handler. Its message starts with the remedy, because the SDK's own error is long and gets cut. */
export const signInFailure =
  (cloud: string, command: string, { login }: Provider) =>
  (cause: unknown): never => {
    const inWorkflow = `in a workflow add a step that uses ${login?.uses}, with "id-token: write"`;
    throw new SignInError(`could not sign in to ${cloud}. Run "${command}", or ${inWorkflow}`, { cause });
  };

export const missingVariables = (
  { variables = [], addressVariable }: Partial<Provider>,
  isSet: (name: string) => boolean,
  baseUrl: string | undefined,
) => variables.filter((name) => !isSet(name) && !(baseUrl && name === addressVariable));
