import type { Settings } from "../config/schema.ts";
import { pathsOf } from "../ledger/ledger.ts";
import { digestsOf } from "../ledger/lines.ts";
import type { Ledger, ReviewRecord } from "../ledger/schema.ts";
import type { PlanDocument } from "../plan/plan.ts";
import { FACTS } from "../verdict/constants.ts";
import { totalUsage } from "../verdict/coverage.ts";
import { isAtCap, roundsAfter } from "../verdict/rounds.ts";
import type { Review } from "../verdict/schema.ts";

/** A job's outcome: its review, and the ledger with its new record. */
export interface JobResult {
  review: Review;
  ledger?: Ledger;
  /** Adds the new record to a ledger that other jobs have changed meanwhile. */
  addTo?: (ledger: Ledger) => Ledger;
  /** A digest of what was reviewed, if there is a new record. */
  version?: string;
}

const references = { confirmed: 0, refuted: 0, unchecked: 0 };
export const EMPTY_REVIEW = { coverage: [], findings: [], dropped: [], refuted: [], notes: [], references };

export function unreviewed(reason: string) {
  return { ...EMPTY_REVIEW, coverage: [{ reviewer: FACTS, finished: false, reason }] };
}

interface Reviewed {
  documents: PlanDocument[];
  planDigest: string;
  /** The record that the new one replaces. */
  record: (ReviewRecord & { rounds?: number }) | undefined;
}

/** The fields that every ledger record has, and the review with the cost and the rounds of all runs so far. */
export function withRecord(
  review: Review,
  { documents, planDigest, record }: Reviewed,
  isRound: boolean | undefined,
  settings: Settings,
) {
  const { plan: path, verdict, findings, refuted, coverage } = review;
  const isBlocked = verdict === "NO-GO";
  const hasPassed = !isBlocked && verdict !== "INCOMPLETE";
  const rounds = roundsAfter(record?.rounds ?? 0, { isRound: isBlocked && isRound === true, hasPassed });
  const stuckAfter = isBlocked && isAtCap(rounds, settings["max-rounds"]) ? rounds : undefined;

  const usages = coverage.flatMap(({ usage }) => usage ?? []);
  const spent = usages.length > 0 ? totalUsage([record?.spent, ...usages]) : record?.spent;
  const former = pathsOf(record).filter((other) => other !== path);
  const formerPaths = former.length > 0 ? former : undefined;
  return {
    review: { ...review, spent, stuckAfter },
    record: { path, formerPaths, planDigest, ...digestsOf(documents), findings, refuted, spent, rounds },
  };
}
