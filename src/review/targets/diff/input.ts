import type { ImplementationJob } from "../../../change/implementation/job.ts";
import type { DiffFacts } from "../../../facts/diff/check.ts";
import type { Dismissal, ImplementationRecord } from "../../../ledger/schema.ts";
import type { Plan } from "../../../plan/plan.ts";
import type { FileChange } from "../../../repo/history.ts";
import type { Finding } from "../../../verdict/schema.ts";

/** An implementation, as the fact check hands it to the models. */
export interface DiffInput {
  job: ImplementationJob;
  plan: Plan;
  planDigest: string;
  record: ImplementationRecord | undefined;
  /** The dismissals that apply to this plan. */
  dismissals: Dismissal[];
  facts: DiffFacts;
  unplanned: string[];
  /** The changed files that this review must read. */
  files: FileChange[];
  /** The open and waived findings on the plan, which the code is checked for. */
  planFindings: Finding[];
  /** The ids of the `planFindings` that count in the plan's own review, whatever a recheck finds in the code. */
  openInPlan: Set<string>;
}

/** The steps that this change may carry out. */
export const stepsInChange = ({ facts }: Pick<DiffInput, "facts">) =>
  facts.steps.filter(({ status }) => status !== "not-in-this-change");
