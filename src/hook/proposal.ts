import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { digest } from "../util/text.ts";
import type { Start } from "./start.ts";
import { pathsIn, readState, removeOld, stateFolder } from "./state-folder.ts";

/** What the hook knows of the plan that one session proposes. */
export interface Proposal {
  /** How often the plan was sent back since the user last saw it. */
  rounds: number;
  /** The ids of the findings that were sent back in those rounds. */
  sentBack: string[];
  /** The ids of the findings that the user has seen and must decide on. They never send the plan back again. */
  shown: string[];
  /** A digest of each of the plan's lines that has text. */
  lines: string[];
  /** The encoded ledger. Only a review with a model has one. */
  ledger?: string;
  /** A snapshot from when the user was asked, in case the approval is seen only after the work has begun. */
  asked?: Start;
}

export const proposalFileOf = (session: string, env: NodeJS.ProcessEnv) =>
  join(stateFolder(env), `${digest(session)}.json`);

export function loadProposal(path: string, plan: string): Proposal {
  const lines = linesOf(plan);
  const fresh = { rounds: 0, sentBack: [], shown: [], lines };
  if (!existsSync(path)) removeOld(dirname(path));
  const stored = read(path);
  // With no valid state, the rounds start again. That costs at most a few rounds, and lets no plan pass.
  if (!stored) return fresh;
  // A different plan keeps the count, or an agent that rewrites its plan each time would never reach the user.
  return isSamePlan(stored, lines) ? { ...stored, lines } : { ...fresh, rounds: stored.rounds };
}

/**
 * Finds the stored proposal of an approved plan. It is normally in the session's own file, `own`. If the user cleared
 * the context on approving, the session is new, so this takes the latest proposal of the plan in a work tree for which
 * `isHere` is true.
 */
export function findProposal(plan: string, own: string, isHere: (workTree: string) => boolean) {
  const lines = linesOf(plan);
  const paths = existsSync(own) ? [own] : pathsIn(dirname(own)).filter((path) => path.endsWith(".json"));
  const candidates = paths
    .flatMap((path) => {
      const proposal = read(path);
      const isCandidate = proposal && (path === own || (proposal.asked && isHere(proposal.asked.workTree)));
      return isCandidate && isSamePlan(proposal, lines) ? { path, proposal } : [];
    })
    .sort((a, b) => (b.proposal.asked?.time ?? 0) - (a.proposal.asked?.time ?? 0));
  // An exact match is preferred, because two sessions' plans may share a title.
  return candidates.find(({ proposal }) => proposal.lines.join() === lines.join()) ?? candidates[0];
}

const linesOf = (plan: string) => (plan.match(/\S.*/g) ?? []).map((text) => digest(text, 8));

/** A plan counts as the earlier one if it has the same first line, or keeps a third of the earlier lines. */
function isSamePlan(earlier: Pick<Proposal, "lines">, lines: string[]): boolean {
  const now = new Set(lines);
  const kept = earlier.lines.filter((line) => now.has(line)).length;
  return earlier.lines[0] === lines[0] || kept * 3 >= earlier.lines.length;
}

export const isRevisionOf = (earlier: string, plan: string) =>
  isSamePlan({ lines: linesOf(earlier) }, linesOf(plan));

const read = (path: string) =>
  readState<Proposal>(
    path,
    ({ rounds, sentBack, shown, lines }) =>
      Number.isInteger(rounds) && [sentBack, shown, lines].every(Array.isArray),
  );
