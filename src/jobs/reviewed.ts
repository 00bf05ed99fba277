import { pathsOf } from "../ledger/ledger.ts";
import { digestsOf } from "../ledger/lines.ts";
import type { Ledger, ReviewRecord } from "../ledger/schema.ts";
import type { PlanDocument } from "../plan/plan.ts";
import { FACTS } from "../verdict/constants.ts";
import { totalUsage } from "../verdict/coverage.ts";
import type { Review } from "../verdict/schema.ts";

/** A job's outcome: its review, and the ledger with its new record. */
export interface JobResult {
  review: Review;
  ledger?: Ledger;
  /** Puts that record into a ledger which other jobs have changed meanwhile. */
  addTo?: (ledger: Ledger) => Ledger;
}

const references = { confirmed: 0, refuted: 0, unchecked: 0 };
export const EMPTY_REVIEW = { coverage: [], findings: [], dropped: [], refuted: [], notes: [], references };

export function unreviewed(reason: string) {
  return { ...EMPTY_REVIEW, coverage: [{ reviewer: FACTS, finished: false, reason }] };
}

/** What the ledger keeps of any review. `record` is the one that this replaces. */
export function recordOf(
  { plan: path, findings, refuted, coverage }: Pick<Review, "plan" | "findings" | "refuted" | "coverage">,
  {
    documents,
    planDigest,
    record,
  }: { documents: PlanDocument[]; planDigest: string; record: ReviewRecord | undefined },
): ReviewRecord {
  const usages = coverage.flatMap(({ usage }) => usage ?? []);
  const spent = usages.length > 0 ? totalUsage([record?.spent, ...usages]) : record?.spent;
  const former = pathsOf(record).filter((other) => other !== path);
  const formerPaths = former.length > 0 ? former : undefined;
  return { path, formerPaths, planDigest, ...digestsOf(documents), findings, refuted, spent };
}
