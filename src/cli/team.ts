import { definitionsIn } from "../config/reviewers.ts";
import type { Settings } from "../config/schema.ts";
import { commandModel } from "../loop/command-model.ts";
import { type TeamFactory, teamFactoryFor } from "../review/team.ts";
import { keysOf } from "./runtime.ts";
import type { Scope } from "./scope.ts";

/** The reviewers for these settings and keys. Kept out of options.ts so that `check` does not load their code. */
export async function teamFactoryIn(
  { runtime, checkout, configTree }: Scope,
  settings: Settings,
  flags: { repo: string; baseUrl?: string; config?: string },
  folder = () => checkout.workTree ?? runtime.fromCwd(flags.repo),
): Promise<TeamFactory | undefined> {
  const credentials = {
    ...keysOf(runtime),
    env: runtime.env,
    clock: runtime.clock,
    adapter: runtime.adapter,
    trustBaseUrl: Boolean(flags.baseUrl || flags.config),
    fromCommand: (command: string) => commandModel(command, folder),
  };
  return teamFactoryFor(settings, credentials, await definitionsIn(configTree, settings));
}
