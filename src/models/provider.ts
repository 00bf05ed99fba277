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
  /** Only a repository's config names `baseUrl`, so nothing of the user's may be sent there. */
  isUntrusted: boolean;
  env: Variables;
  /** Uses the proxy, and keeps the credentials that it sends out of error messages. */
  fetch: typeof fetch;
  /** Throws outside the CLI. */
  startProgram: StartProgram;
}

/** A vendor's action that trades GitHub's OIDC token for cloud credentials. */
export interface Login {
  uses: string;
  /** Its inputs, each with the repository variable that fills it. */
  inputs: Record<string, string>;
  /** The input that takes a long-lived key instead. */
  keyInput: string;
}

/** All that plangate knows of a provider. One with no `key` and no `variables` is asked for nothing. */
export interface Provider {
  /** The key that it takes. */
  key?: keyof Keys;
  /** The variables that it needs if it has no key. With no `login`, they set up GitHub's OIDC. */
  variables?: string[];
  /** Those that `init` also passes on, with a key or without. */
  optionalVariables?: string[];
  /** The one of `variables` that `base-url` replaces. */
  addressVariable?: string;
  login?: Login;
  /** Whose models it serves, for their list prices and for a name that shows no family. */
  vendor?: keyof Keys;
  /** Used when no model is named, if the provider has its key or its first variable. */
  defaultModel?: string;
  /** The user's own server: it needs `base-url`, and its key is optional. */
  isSelfHosted?: boolean;
  /** The user's own CLI, which signs in and retries by itself. Only the user may name it, never a repository. */
  isAgent?: boolean;
  /**
   * Called once a run, and sends nothing. It imports each SDK as `const { … } = await import(…)`, from which
   * scripts/bundle.mjs makes a file that other runs do not load.
   */
  connect(access: Access): Promise<Adapter>;
}

/** Whether the provider has its key, or its first variable. */
export const isSetUp = ({ key, variables = [] }: Partial<Provider>, keys: Keys, env: Variables) =>
  Boolean((key && keys[key]) || env[variables[0] ?? ""]?.trim());

/** For either vendor's client. retry.ts does the retrying, and an SDK's log could show a credential. */
export const clientOptions = ({ fetch }: Access) => ({ fetch, maxRetries: 0, logLevel: "off" }) as const;

/** A credential chain found nothing, or was refused. */
export class SignInError extends Error {}

/** For `catch`. The remedy goes first, since a chain's own account is long and is cut. */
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
