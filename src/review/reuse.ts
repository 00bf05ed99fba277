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

/** How far earlier runs got with today's content. Each target works this out by its own rule. */
export interface StoredWork {
  /** Set if the finders have nothing left to read: what to report of them. */
  finishedRun?: RunSummary;
  /** The last run, if it was given this very input. */
  lastRun?: RunSummary;
  /** Whether the earlier findings were rechecked against this very content. */
  isRechecked: boolean;
}

/** A digest of the models, prompts and budget, and of `content`. What was read under another is read again. */
export function setupDigest(
  team: Team,
  prompts: Prompts[],
  budget: Partial<Budget>,
  content: unknown,
): string {
  const reviewers = [team.explorer, ...team.finders, team.refuter].map(
    (reviewer) =>
      reviewer && [reviewer.role, reviewer.model.label, reviewer.model.effort, reviewer.definition],
  );
  return digest(JSON.stringify([reviewers, prompts, budget, content]));
}

/** `full` discards all stored work. A focus has the finders read again, but cannot have fixed a finding. */
export function reuseAllowedBy(request: ReviewRequest | undefined) {
  const isFull = request?.full ?? false;
  return { isFull, mustReadAgain: isFull || Boolean(request?.focus) };
}

/** The earlier run that can stand for this one: `done` if it left nothing to do, `failed` if it did not finish. */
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
