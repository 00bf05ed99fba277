import type { FileChange } from "../../repo/history.ts";
import type { DiffRuleId } from "../../verdict/rules.ts";

/** What a diff shows of one thing that a step promises. Where it proves nothing, there is no trace. */
export interface Trace {
  state:
    | "kept"
    /** So before this change began. */
    | "kept-earlier"
    /** The file has been edited since the plan was merged, whether or not for this step. */
    | "edited-earlier"
    /** Done under another name. */
    | "elsewhere"
    | "untouched"
    | "broken";
  subject: string;
  line: number;
  /** The plan says so plainly. */
  isFirm: boolean;
  /** A clause about the subject, such as "`a.ts` is unchanged". */
  says: string;
  files: FileChange[];
  fault?: { rule: DiffRuleId; fix: string; searched: string };
}

export const OR_EDIT_PLAN = "or say in the plan what was done instead.";
