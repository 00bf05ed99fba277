import { type Fence, holdsCommands, type Step, stepAt } from "../../plan/plan.ts";
import { isTest } from "../../util/file-kinds.ts";
import { nameOf } from "../../util/paths.ts";
import { count } from "../../util/text.ts";
import { capSeverity } from "../../verdict/severity.ts";
import { isCarriedOut } from "../carried-out.ts";
import { type CitedFile, citedFiles, earlierStepsOn } from "../cited-files.ts";
import type { RuleContext } from "../context.ts";
import { confirmed, quoted, type Rule, refuted, searched, unchecked } from "../rule.ts";

/** Editors show one more line than a file has, and "1-100" often means "all of it". */
const SLACK_LINES = 3;
const SLACK_SHARE = 0.1;
/** What a step may add to a file, beyond the code that it pastes. */
const GROWTH_A_STEP = 20;
const ABOUT_A_TEST = /\b(?:tests?|assertions?)\b/i;
const TEST_CODE = /^\s*(?:(?:async )?def test_|func [Tt]est|(?:it|test|describe)[ (]["']|@Test)/;

/** The plan cites lines past the end of a file. */
export const lineOutOfRange: Rule = {
  id: "line-out-of-range",
  async check(reference, context) {
    if (reference.kind !== "lines") return undefined;
    const files = await citedFiles(reference, context);
    const [file] = files ?? [];
    if (!files || !file) return undefined;

    const lastStart = Math.max(...reference.ranges.map(({ start }) => start));
    const lastEnd = Math.max(...reference.ranges.map(({ end }) => end));
    const fits = (length: number) =>
      lastStart <= length + 1 && lastEnd <= length * (1 + SLACK_SHARE) + SLACK_LINES;
    if (files.some(({ lines }) => fits(lines.length))) return confirmed("the file is long enough");
    if (files.some((other) => fits(other.lines.length + growthOf(other, reference.line, context)))) {
      return unchecked("earlier steps may lengthen the file");
    }
    const text = context.plan.lines[reference.line - 1] ?? "";
    if (ABOUT_A_TEST.test(text) && !files.some(({ path }) => isTest(path) || text.includes(nameOf(path))))
      return unchecked("the lines may be a test's, since the file is only named further up");

    const cited = reference.subject.slice(reference.subject.lastIndexOf(":") + 1);
    const isNear = files.some(({ lines }) => lastStart <= lines.length && lastEnd < 2 * lines.length);
    return refuted({
      severity: isNear
        ? "MINOR"
        : capSeverity("MAJOR", { explainedByPlan: await isCarriedOut(reference.line, context) }),
      subject: file.path,
      title: `\`${file.path}\` has ${count(file.lines.length, "line")}, but the plan cites ${/\D/.test(cited) ? "lines" : "line"} ${cited}`,
      fix: "Read the file again and cite its real lines, or name the function that is meant.",
      evidence: [
        ...files
          .slice(0, 3)
          .map(({ path, lines }) =>
            searched(`${path} ends at line ${lines.length} in ${context.tree.label}.`),
          ),
        ...quoted(file, Math.max(1, file.lines.length - 2), file.lines.length),
      ],
    });
  },
};

function growthOf({ path }: CitedFile, line: number, context: RuleContext): number {
  const steps = earlierStepsOn(path, line, context);
  const isEarlier = new Set<Step | undefined>(steps);
  const pasted = context.plan.fences.filter(({ start }) => isEarlier.has(stepAt(context.plan, start)));
  const mayBelong = (fence: Fence) =>
    !holdsCommands(fence) && (isTest(path) || !fence.code.some((text) => TEST_CODE.test(text)));
  return pasted.filter(mayBelong).reduce((sum, { code }) => sum + code.length, steps.length * GROWTH_A_STEP);
}
