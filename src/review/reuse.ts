import type { Budget } from "../config/schema.ts";
import { dueForRecheck, type EarlierFindings } from "../ledger/lifecycle.ts";
import type { ReviewRequest } from "../ledger/schema.ts";
import { digest } from "../util/text.ts";
import { isFinished } from "../verdict/coverage.ts";
import { isOpen } from "../verdict/finding.ts";
import type { Coverage, Review } from "../verdict/schema.ts";
import { awaitsTriage } from "../verdict/severity.ts";
import type { Prompts } from "./roles/prompts.ts";
import type { Team } from "./team.ts";

// Work is reused by content, never by commit id, so a force-push costs nothing.

export type RunSummary = Pick<Review, "coverage" | "dropped"> & { notes?: string[] };

/** What earlier runs have already done with the current content. Each target has its own rule for this. */
export interface StoredWork {
  /** The run to report, if the reviewers have nothing left to read. */
  finishedRun?: RunSummary;
  /** The last run, if it had exactly this input. */
  lastRun?: RunSummary;
  /** Whether the earlier findings were rechecked against exactly this content. */
  isRechecked: boolean;
}

/** A digest of the models, the prompts, the budget and `content`. Work is reused only if the digest is the same. */
export function setupDigest(
  team: Team,
  prompts: Prompts[],
  budget: Partial<Budget>,
  content: unknown,
): string {
  const roles = [team.explorer, ...team.reviewers, team.refuter].map(
    (reviewer) =>
      reviewer && [reviewer.role, reviewer.model.label, reviewer.model.effort, reviewer.definition],
  );
  return digest(JSON.stringify([roles, prompts, budget, content]));
}

/** `full` discards all stored work. A focus makes the reviewers read again, but the rechecks stay valid. */
export function reuseAllowedBy(request: ReviewRequest | undefined) {
  const isFull = request?.full ?? false;
  return { isFull, mustReadAgain: isFull || Boolean(request?.focus) };
}

/** The earlier run that can replace this one: `done` if it left nothing to do, `failed` if it did not finish. */
export function reusableRun({ finishedRun, lastRun, isRechecked }: StoredWork, earlier: EarlierFindings) {
  const isRecheckDue = !isRechecked && dueForRecheck(earlier).length > 0;
  // A MAJOR that a finished triage left out is not worth another run on the same input.
  const isTriageDue =
    !(lastRun && isFinished(lastRun.coverage)) &&
    earlier.findings.some((old) => isOpen(old) && awaitsTriage(old));
  return {
    done: isRecheckDue || isTriageDue ? undefined : finishedRun,
    failed: lastRun && !isFinished(lastRun.coverage) ? lastRun : undefined,
  };
}

export const hasFinishedRechecks = (coverage: Coverage[]) =>
  isFinished(coverage.filter(({ role }) => role === "rechecker"));
