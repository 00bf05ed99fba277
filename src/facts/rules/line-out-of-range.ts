import { count } from "../../util/text.ts";
import { confirmed, type Rule, unchecked, wrong } from "../rule.ts";

/** Editors show one more line than a file has, and "1-100" often means "all of it". */
const SLACK_LINES = 3;
const SLACK_SHARE = 0.1;
/** How many lines a step may add to a file, beyond the number of lines in the step itself. */
const GROWTH_A_STEP = 10;

/** The plan cites lines past the end of a file. */
export const lineOutOfRange: Rule = {
  id: "line-out-of-range",
  async check(reference, tree) {
    if (reference.kind !== "lines" || reference.intent === "mentions") return undefined;
    const files = (await tree.citedFiles(reference)) ?? [];
    if (!files[0]) return undefined;
    const start = Math.max(...reference.ranges.map((range) => range.start));
    const end = Math.max(...reference.ranges.map((range) => range.end));
    const fits = (length: number) => start <= length + 1 && end <= length * (1 + SLACK_SHARE) + SLACK_LINES;
    if (files.some(({ lines }) => fits(lines.length))) return confirmed("the file is long enough");
    const growthOf = (path: string) =>
      tree.planIndex
        .earlierStepsOn(path, reference)
        .reduce((sum, it) => sum + it.end - it.start + GROWTH_A_STEP, 0);
    if (files.some(({ path, lines }) => fits(lines.length + growthOf(path))))
      return unchecked("earlier steps may lengthen the file");

    const { path, lines } = files[0];
    const cited = reference.subject.slice(reference.subject.lastIndexOf(":") + 1);
    const isNear = files.some((file) => start <= file.lines.length && end < 2 * file.lines.length);
    const problem = wrong(
      isNear ? "MINOR" : "MAJOR",
      `\`${path}\` has ${count(lines.length, "line")}, but the plan cites ${/\D/.test(cited) ? "lines" : "line"} ${cited}`,
      "Read the file again and cite its real lines, or name the function that is meant.",
      `${path} ends at line ${lines.length} in ${tree.code.tree.label}.`,
      { path, line: Math.max(1, lines.length - 2), text: lines.slice(-3).join("\n") },
    );
    return { ...problem, subject: path };
  },
};
