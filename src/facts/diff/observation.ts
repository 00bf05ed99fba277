import type { FileChange } from "../../repo/history.ts";
import type { DiffRuleId } from "../../verdict/rules.ts";

/** What a diff shows about one thing that a step promises. No observation is made if the diff proves nothing. */
export interface Observation {
  /** `edited-earlier` means edited since the plan was merged, for any reason. `deviated` means done in another way. */
  state: "done" | "done-earlier" | "edited-earlier" | "deviated" | "untouched" | "not-done";
  subject: string;
  line: number;
  /** Whether the plan clearly promises the subject. */
  isCertain: boolean;
  /** A clause about the subject, such as "`a.ts` is unchanged". */
  summary: string;
  files: FileChange[];
  fault?: { rule: DiffRuleId; searched: string };
}

/** Returns a function that makes observations on one subject, with a summary that starts with the subject. */
export function observerOf({ subject, line }: { subject: string; line: number }, files: FileChange[]) {
  type State = Observation["state"];
  return (state: State, predicate: string, isCertain: boolean, fault?: Observation["fault"]): Observation => {
    return { state, subject, line, isCertain, files, fault, summary: `\`${subject}\` ${predicate}` };
  };
}
