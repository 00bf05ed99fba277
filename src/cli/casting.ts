import { definitionsIn } from "../config/reviewers.ts";
import type { Settings } from "../config/schema.ts";
import { commandModel } from "../loop/command-model.ts";
import { type TeamFactory, teamFactoryFor } from "../review/team.ts";
import { keysInEnvironment } from "./keys.ts";
import { rulesTree, type Scope } from "./scope.ts";

/** The reviewers that the settings, the environment's keys and the repository's definitions make. */
export async function teamFactoryIn(
  scope: Scope,
  settings: Settings,
  flags: { repo: string; baseUrl?: string; config?: string },
  folder = () => scope.checkout.workTree ?? flags.repo,
): Promise<TeamFactory | undefined> {
  const credentials = {
    ...keysInEnvironment(),
    trustBaseUrl: Boolean(flags.baseUrl || flags.config),
    fromCommand: (command: string) => commandModel(command, folder),
  };
  return teamFactoryFor(settings, credentials, await definitionsIn(rulesTree(scope), settings));
}
