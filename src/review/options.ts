import type { Settings } from "../config/schema.ts";
import type { Ledger, ReviewRequest } from "../ledger/ledger.ts";
import type { Coverage, Hold } from "../verdict/result.ts";
import { type Casting, type Seat, voiceOf } from "./team.ts";
import type { DependencyAccess } from "./evidence/sources.ts";

/** Whether models may run, and what is reported when they do not. */

export const HOLDS: Record<Hold, string> = {
  outsider: "it is an outsider's, so a maintainer must comment `/review-plan`",
  rounds: "automatic reviews have stopped. Comment `/review-plan` for another",
  override: "the gate is overridden. Comment `/review-plan` for a review",
};

export interface ModelOptions {
  settings: Settings;
  /** Absent for the facts alone. */
  casting?: Casting;
  dependencies?: DependencyAccess;
  /** Absent where nothing is remembered. */
  ledger?: Ledger;
  /** Why no model may run unless a person asked for it. It is called only when one would. */
  hold?: () => Promise<Hold | undefined>;
  /** Whether a review that failed on the same input is left as it is, unless a person asked for another. */
  noRetry?: boolean;
  progress: (message: string) => void;
}

export const isFinished = (coverage: Coverage[]) => coverage.every(({ finished }) => finished);
export const isRechecked = (coverage: Coverage[]) =>
  isFinished(coverage.filter(({ role }) => role === "rechecker"));

export const asReused = (entry: Coverage): Coverage => ({ ...entry, usage: undefined, reused: true });

export function gapsOf(seats: Seat[], reason: string, held?: Hold): Coverage[] {
  return seats.map((seat) => ({ ...voiceOf(seat), finished: false, reason, held }));
}

export function requestFor(
  path: string,
  requests: ReviewRequest[],
): Omit<ReviewRequest, "plans"> | undefined {
  const own = requests.filter(({ plans }) => plans.length === 0 || plans.includes(path));
  if (own.length === 0) return undefined;
  return {
    full: own.some(({ full }) => full),
    focus: own
      .map(({ focus }) => focus)
      .join("\n")
      .trim(),
  };
}
