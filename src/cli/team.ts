import { hasUntrustedBaseUrl } from "../config/load.ts";
import type { Settings } from "../config/schema.ts";
import { type Credentials, Providers } from "../models/providers.ts";
import type { TeamFactory } from "../review/team.ts";
import { InputError } from "../util/errors.ts";
import { keysOf, tokenOf } from "./runtime.ts";
import type { Scope } from "./scope.ts";
import { readerIn } from "./shared-config.ts";

/** Sets up the reviewers for these settings and keys. Their code is loaded only if a model may be available. */
export async function teamFactoryIn(
  scope: Scope,
  settings: Settings,
  flags: { repo: string; config?: string },
  folder = () => scope.checkout.workTree ?? scope.runtime.fromCwd(flags.repo),
): Promise<TeamFactory | undefined> {
  const { runtime, configTree } = scope;
  const { env, clock, adapter } = runtime;
  const trustBaseUrl = !hasUntrustedBaseUrl(settings, flags);
  const credentials: Credentials = { ...keysOf(runtime), env, clock, adapter, trustBaseUrl };
  const mayNameOne =
    settings.model.length > 0 || Object.keys(settings.roles).length > 0 || settings.reviewers;
  if (!mayNameOne && new Providers(settings, credentials, []).defaults().length === 0) return undefined;

  const { definitionsIn } = await import("../config/reviewers.ts");
  const { startAgentProgram } = await import("../models/local/agent-program.ts");
  const { commandModel } = await import("../models/local/command-model.ts");
  const { teamFactoryFor } = await import("../review/team.ts");
  credentials.fromCommand = (command) => commandModel(command, folder);
  credentials.startProgram = (command, own) => startAgentProgram(command, { ...env, ...own });
  const found = await definitionsIn(configTree, settings, readerIn(scope));
  // A cloned repository could extend the user's private config, and name its own server to receive the definitions.
  if (found.areShared && !trustBaseUrl && tokenOf(runtime))
    throw new InputError(
      "Shared reviewer definitions may be private, so they are not sent to a base-url that only a repository's config names. Pass --base-url to confirm it.",
    );
  return teamFactoryFor(settings, credentials, found);
}
