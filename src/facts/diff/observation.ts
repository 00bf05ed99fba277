import type { FileChange } from "../../repo/history.ts";
import type { DiffRuleId } from "../../verdict/rules.ts";

/** What a diff shows of one thing that a step promises. There is none if the diff proves nothing. */
export interface Observation {
  state:
    | "done"
    /** Already so before this change. */
    | "done-earlier"
    /** The file has been edited since the plan was merged, whether or not for this step. */
    | "edited-earlier"
    /** Done in another way, such as under another name. */
    | "deviated"
    | "untouched"
    | "not-done";
  subject: string;
  line: number;
  /** The plan states it clearly. */
  isCertain: boolean;
  /** A clause about the subject, such as "`a.ts` is unchanged". */
  summary: string;
  files: FileChange[];
  fault?: { rule: DiffRuleId; fix: string; searched: string };
}

export const OR_EDIT_PLAN = "or say in the plan what was done instead.";
