import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { digest } from "../util/text.ts";
import type { Start } from "./start.ts";
import { pathsIn, readState, removeOld, stateFolder } from "./state-folder.ts";

/** What the hook knows of the plan that one session proposes. */
export interface Memory {
  /** How often the plan was sent back since the person last saw it. */
  rounds: number;
  /** The ids of the findings that were sent back in those rounds. */
  sentBack: string[];
  /** The ids of those that the person has seen. They are the person's to decide, and send no plan back again. */
  shown: string[];
  /** A digest of each of the plan's lines that has text. */
  lines: string[];
  /** Encoded. Only a review with a model has one. */
  ledger?: string;
  /** The code when the person was asked, for an approval that is only seen once the work has begun. */
  asked?: Start;
}

export const memoryFileOf = (session: string, env: NodeJS.ProcessEnv) =>
  join(stateFolder(env), `${digest(session)}.json`);

export function recall(path: string, plan: string): Memory {
  const lines = linesOf(plan);
  const fresh = { rounds: 0, sentBack: [], shown: [], lines };
  if (!existsSync(path)) removeOld(dirname(path));
  const stored = read(path);
  // The count starts again, which costs at most a few rounds and passes nothing.
  if (!stored) return fresh;
  // The count goes on, or an agent that rewrites its plan each time would never reach the person.
  return isSamePlan(stored, lines) ? { ...stored, lines } : { ...fresh, rounds: stored.rounds };
}

/**
 * The session that asked the person about a plan. After a clear context it is not the session at `own`, but the
 * last one that asked about this plan in a work tree that `isHere`.
 */
export function askerOf(plan: string, own: string, isHere: (workTree: string) => boolean) {
  const lines = linesOf(plan);
  const paths = existsSync(own) ? [own] : pathsIn(dirname(own)).filter((path) => path.endsWith(".json"));
  const askers = paths
    .flatMap((path) => {
      const memory = read(path);
      const isAsker = memory && (path === own || (memory.asked && isHere(memory.asked.workTree)));
      return isAsker && isSamePlan(memory, lines) ? { path, memory } : [];
    })
    .sort((a, b) => (b.memory.asked?.time ?? 0) - (a.memory.asked?.time ?? 0));
  // Two sessions' plans may share a title.
  return askers.find(({ memory }) => memory.lines.join() === lines.join()) ?? askers[0];
}

const linesOf = (plan: string) => (plan.match(/\S.*/g) ?? []).map((text) => digest(text, 8));

/** A plan is the earlier one if it has its title, or a third of its lines. */
function isSamePlan(earlier: Pick<Memory, "lines">, lines: string[]): boolean {
  const now = new Set(lines);
  const kept = earlier.lines.filter((line) => now.has(line)).length;
  return earlier.lines[0] === lines[0] || kept * 3 >= earlier.lines.length;
}

export const isRevisionOf = (earlier: string, plan: string) =>
  isSamePlan({ lines: linesOf(earlier) }, linesOf(plan));

const read = (path: string) =>
  readState<Memory>(
    path,
    ({ rounds, sentBack, shown, lines }) =>
      Number.isInteger(rounds) && [sentBack, shown, lines].every(Array.isArray),
  );
