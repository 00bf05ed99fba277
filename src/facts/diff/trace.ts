import type { FileChange } from "../../repo/history.ts";
import type { DiffRuleId } from "../../verdict/rules.ts";

/** What a diff shows of one thing that a step promises. There is none if the diff proves nothing. */
export interface Trace {
  state:
    | "kept"
    /** Already so before this change. */
    | "kept-earlier"
    /** The file has been edited since the plan was merged, whether or not for this step. */
    | "edited-earlier"
    /** Done under another name. */
    | "elsewhere"
    | "untouched"
    | "broken";
  subject: string;
  line: number;
  /** The plan states it clearly. */
  isFirm: boolean;
  /** A clause about the subject, such as "`a.ts` is unchanged". */
  says: string;
  files: FileChange[];
  fault?: { rule: DiffRuleId; fix: string; searched: string };
}

export const OR_EDIT_PLAN = "or say in the plan what was done instead.";
