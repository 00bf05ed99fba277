import type { Plan } from "../../plan/plan.ts";
import type { Refutation } from "../rule.ts";

/** A step leaves its work open. It is not a `Rule`, because it checks no reference. */
export function vagueSteps({ vagueness }: Plan): (Refutation & { line: number; subject: string })[] {
  return vagueness.map(({ line, phrase }) => ({
    line,
    subject: phrase,
    severity: "MINOR",
    title: `"${phrase}" leaves the work open`,
    fix: "Say which files or callers change, and how.",
    evidence: [],
  }));
}
