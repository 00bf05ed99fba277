import type { ImplementationJob } from "../../../change/implementation/job.ts";
import type { DiffFacts } from "../../../facts/diff/check.ts";
import type { Plan } from "../../../plan/plan.ts";
import type { FileChange } from "../../../repo/history.ts";
import type { Finding } from "../../../verdict/finding.ts";
import type { ImplementationRecord } from "../../../ledger/ledger.ts";

/** An implementation, as the fact check hands it to the models. */
export interface Subject {
  job: ImplementationJob;
  plan: Plan;
  /** A digest of the plan. */
  text: string;
  facts: DiffFacts;
  unplanned: string[];
  /** The changed files that this review must read. */
  files: FileChange[];
  /** What models found in the plan, and is still open. */
  planFindings: Finding[];
  record: ImplementationRecord | undefined;
  /** The tests stand in the way, and say so themselves. */
  isBarred: boolean;
  isWithinCap: boolean;
}
