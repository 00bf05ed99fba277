import type { FileChange } from "../../repo/history.ts";
import type { DiffRuleId } from "../../verdict/rules.ts";

/** What a diff shows of one thing that a step promises. There is none if the diff proves nothing. */
export interface Observation {
  /** `edited-earlier`: since the plan was merged, whether or not for this step. `deviated`: done in another way. */
  state: "done" | "done-earlier" | "edited-earlier" | "deviated" | "untouched" | "not-done";
  subject: string;
  line: number;
  /** The plan states it clearly. */
  isCertain: boolean;
  /** A clause about the subject, such as "`a.ts` is unchanged". */
  summary: string;
  files: FileChange[];
  fault?: { rule: DiffRuleId; searched: string };
}

/** Makes observations whose summary starts with their subject. */
export function observerOf({ subject, line }: { subject: string; line: number }, files: FileChange[]) {
  type State = Observation["state"];
  return (state: State, predicate: string, isCertain: boolean, fault?: Observation["fault"]): Observation => {
    return { state, subject, line, isCertain, files, fault, summary: `\`${subject}\` ${predicate}` };
  };
}
