import type { Plan } from "../../plan/plan.ts";
import type { Change } from "../change.ts";
import type { Author } from "../job.ts";
import type { PlanLine } from "./plan-lines.ts";

/** A plan as one commit has it. */
export interface PlanVersion {
  path: string;
  /** Absent for a file that git does not know. */
  commit?: string;
  bytes: Uint8Array;
}

/** The versions of one plan at different points of a change. */
export interface Versions {
  /** On the base branch, or in an issue. */
  merged?: PlanVersion;
  /** At the merge base. */
  forked?: PlanVersion;
  /** At the head or, if the change has deleted it, in the last commit that had it. */
  latest?: PlanVersion;
  /** In the change's first commit that has the plan. */
  first?: PlanVersion;
  /** The change added the plan and then deleted it. */
  isDeleted?: boolean;
  isArchived?: boolean;
  issue?: IssueDetails;
}

/** All fields are absent if the issue cannot be read and its stored body is used. */
interface IssueDetails {
  comments?: number;
  createdAt?: string;
  author?: Author;
}

/** Returns the version of an issue's body that is the plan, or why the review is INCOMPLETE. */
export type IssueReader = (
  number: number,
) => Promise<({ body: string } & IssueDetails) | { refusal: string }>;

/**
 * `all` claims every step, though some may have been done earlier. With `each`, this change must do every step. An
 * array has lists such as "steps 1-3".
 */
export type ClaimedSteps = "all" | "each" | string[];

/** A change, and one plan that it implements. */
export interface ImplementationJob extends Versions {
  change: Change;
  path: string;
  /** The merged plan if there is one, so that a change cannot rewrite it. An accepted amendment replaces it. */
  planToVerify: (PlanVersion & { plan: Plan }) | { refusal: string } | undefined;
  /** Set if `planToVerify` is an amendment that this person accepted. */
  acceptedBy?: string;
  claimed?: ClaimedSteps;
  /** The change no longer names the plan, but its code has had serious findings against it. It claims no step. */
  isUnlinked?: boolean;
  /** The change only ticks or archives the plan, so the steps are checked against the tree. */
  hasNoCode?: boolean;
  /** Reads the `Plan:` lines in the descriptions of the pull requests that merged a commit. */
  planLinesOfPulls?: (commit: string) => Promise<PlanLine[]>;
  /** Set if the change has no plan: the changed paths for which `require-plan` asks for one. */
  required?: string[];
  /** Why the findings that the plan was merged with are unknown. */
  whyNotInherited?: string;
}
