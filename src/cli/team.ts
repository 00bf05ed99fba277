import { hasUntrustedBaseUrl } from "../config/load.ts";
import type { Settings } from "../config/schema.ts";
import { type Credentials, Providers } from "../models/providers.ts";
import type { TeamFactory } from "../review/team.ts";
import { keysOf } from "./runtime.ts";
import type { Scope } from "./scope.ts";

/** The reviewers for these settings and keys. Their code is loaded only if there may be one. */
export async function teamFactoryIn(
  { runtime, checkout, configTree }: Scope,
  settings: Settings,
  flags: { repo: string; config?: string },
  folder = () => checkout.workTree ?? runtime.fromCwd(flags.repo),
): Promise<TeamFactory | undefined> {
  const { env, clock, adapter } = runtime;
  const trustBaseUrl = !hasUntrustedBaseUrl(settings, flags);
  const credentials: Credentials = { ...keysOf(runtime), env, clock, adapter, trustBaseUrl };
  const mayNameOne =
    settings.model.length > 0 || Object.keys(settings.roles).length > 0 || settings.reviewers;
  if (!mayNameOne && new Providers(settings, credentials, []).defaults().length === 0) return undefined;

  const { definitionsIn } = await import("../config/reviewers.ts");
  const { startAgentProgram } = await import("../loop/agent-program.ts");
  const { commandModel } = await import("../loop/command-model.ts");
  const { teamFactoryFor } = await import("../review/team.ts");
  credentials.fromCommand = (command) => commandModel(command, folder);
  credentials.startProgram = (command, own) => startAgentProgram(command, { ...env, ...own });
  return teamFactoryFor(settings, credentials, await definitionsIn(configTree, settings));
}
