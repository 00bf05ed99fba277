import pLimit from "p-limit";
import { digest } from "../util/text.ts";
import type { Attempt } from "../ledger/ledger.ts";
import type { Cast } from "./team.ts";
import type { Opinion } from "./run.ts";
import { PROMPTS } from "./roles/prompts.ts";
import type { Assignment } from "./session/run-role.ts";

const LOOKUPS_AT_ONCE = 8;

/** A digest of all that the models are given at the start. No commit id is part of it, so a force-push costs nothing. */
export function keyOf(text: string, cast: Cast, { brief, budget, codebase }: Assignment): string {
  const seats = [cast.explorer, ...cast.finders, cast.refuter].map(
    (seat) => seat && [seat.role, seat.model.label, seat.definition],
  );
  const { "diff-tokens": _, ...limits } = budget;
  const folders = codebase.installed?.folders.map(({ name }) => name) ?? [];
  return digest(JSON.stringify([text, brief, limits, folders, seats, PROMPTS]));
}

export async function attemptOf(
  key: string,
  { coverage, dropped }: Opinion,
  assignment: Assignment,
): Promise<Attempt> {
  const lookups = [...assignment.codebase.lookups].sort();
  return {
    key,
    lookups,
    answers: await answersTo(lookups, assignment),
    tree: await treeIdOf(assignment),
    coverage,
    dropped,
  };
}

/** Whether the models would be given the same, and get the same answers to what they looked up. */
export async function isRepeatOf(attempt: Attempt, key: string, assignment: Assignment): Promise<boolean> {
  if (attempt.key !== key) return false;
  return attempt.lookups
    ? attempt.answers === (await answersTo(attempt.lookups, assignment))
    : attempt.tree === (await treeIdOf(assignment));
}

async function answersTo(lookups: string[], { codebase, planPath }: Assignment): Promise<string> {
  const answers = await pLimit(LOOKUPS_AT_ONCE).map(lookups, async (lookup) =>
    digest(JSON.stringify(await codebase.replay(lookup, planPath))),
  );
  return digest(answers.join());
}

async function treeIdOf({ codebase: { tree } }: Assignment): Promise<string> {
  return (await tree.store.treeIdOf(tree.commit)) ?? tree.commit;
}
