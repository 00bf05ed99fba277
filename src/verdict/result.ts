import type { DroppedFinding, Finding, Grounds, Voice } from "./finding.ts";
import type { Usage } from "./coverage.ts";

/** Worst first. */
export const VERDICTS = ["NO-GO", "INCOMPLETE", "GO-WITH-CHANGES", "GO"] as const;
export type Verdict = (typeof VERDICTS)[number];

/** The name under which the fact check appears among the reviewers. */
export const FACTS = "facts";

/** Why a model was not run unasked. */
export type Hold = "outsider" | "rounds" | "override";

export interface Coverage extends Voice {
  finished: boolean;
  /** Why it did not finish. */
  reason?: string;
  /** It was told to submit because its budget ran low. */
  hurried?: true;
  held?: Hold;
  /** From an earlier run on the same content. */
  reused?: true;
  usage?: Usage;
}

/** Least favourable first. */
export const STEP_STATUSES = [
  "missing",
  "partial",
  "deviated",
  "done",
  "unverifiable",
  "not-in-this-change",
] as const;
export type StepStatus = (typeof STEP_STATUSES)[number];

/** What became of a step, and who says so. */
export interface StepRuling extends Grounds {
  status: StepStatus;
}

export interface StepReport extends StepRuling {
  id: string;
  title: string;
  line: number;
  /** The change says that it carries the step out. */
  claimed: boolean;
}

/** How a step differs from the plan's first version. */
export interface PlanChange {
  change: "dropped" | "reworded" | "added";
  id: string;
  title: string;
}

export interface Review {
  kind: "plan" | "implementation";
  plan: string;
  verdict: Verdict;
  /** The commit that evidence is quoted from; absent for the working tree. */
  baseline?: string;
  coverage: Coverage[];
  findings: Finding[];
  dropped: DroppedFinding[];
  /** Blockers that the refuter rejected. They count for nothing. */
  refuted: Finding[];
  references: { confirmed: number; refuted: number; unchecked: number };
  notes: string[];
  /** By all the runs that the ledger covers. */
  spent?: Usage;
  /** The NO-GO rounds so far, once they are enough that a person must decide. */
  stuckAfter?: number;
  brief?: string;
  /** The commit whose version of the plan is meant, if not the head's. */
  planCommit?: string;
  /** Of an implementation, as are `unplanned` and `planChanges`. */
  steps?: StepReport[];
  /** Changed files that no step names. */
  unplanned?: string[];
  planChanges?: PlanChange[];
  /** It is shown, and counts for nothing. */
  advisory?: true;
}

/** What was done about a finding. Code corrects, and the lead accepts or rejects. */
export interface Answer extends Grounds, Pick<Finding, "id" | "severity" | "title"> {
  decision: "corrected" | "accepted" | "rejected";
}

export interface Revision {
  plan: string;
  /** The verdict before it. */
  was: Verdict;
  rounds: number;
  answers: Answer[];
  /** A unified diff; empty if nothing changed. */
  patch: string;
}

/** The JSON report. */
export interface Result {
  schema: 1;
  verdict: Verdict;
  reviews: Review[];
  /** Why the run stopped before it could review. */
  error?: string;
  /** A maintainer opened the gate for this head, whatever the verdict. */
  override?: { by: string; reason: string };
  /** A maintainer's label waived the review. */
  skipped?: { by: string; label: string };
  /** What a reader must know of the run as a whole. */
  notices?: string[];
  /** From `plangate revise`, whose review is of the revised plan. */
  revision?: Revision;
  /** From `plangate loop`, whose verdict is NO-GO if it failed, and INCOMPLETE if it paused or stopped. */
  loop?: {
    outcome: "passed" | "failed" | "paused" | "stopped";
    reason?: string;
    id: string;
    branch: string;
    /** Where the work is checked out, unless it passed. */
    worktree?: string;
    /** Where the prompts, outputs and reviews are. */
    folder: string;
  };
}
