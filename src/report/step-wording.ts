import { count, truncated } from "../util/text.ts";
import { FACTS } from "../verdict/constants.ts";
import type { StepReport } from "../verdict/schema.ts";

// Sentences about an implementation's steps, which every format shares.

const MAX_RANGES = 12;
const PROGRESS = { earlier: "Done earlier", here: "Done here", left: "Left" };

const isUnjudged = ({ status }: StepReport) => status === "unverifiable" || status === "not-in-this-change";
const isNoneVerified = (steps: StepReport[]) => steps.length > 0 && steps.every(isUnjudged);

/** A step's status in words. If no reviewer judged the step, its progress is shown instead. */
export function describeStatus(step: StepReport): string {
  if (step.progress === "earlier") return "done earlier";
  return (isUnjudged(step) && step.progress) || step.status.replaceAll("-", " ");
}

/** Warns if no step could be verified. Such a review has no findings, so its GO would otherwise read as approval. */
export function describeNoneVerified(steps: StepReport[]): string[] {
  if (!isNoneVerified(steps)) return [];
  const isByName = steps.some(({ status, reviewer }) => status === "unverifiable" && reviewer === FACTS);
  const advice = " Name each step's files or symbols in the plan, or have a model read the code.";
  return [
    `No step could be verified, so this does not show that the plan was carried out.${isByName ? advice : ""}`,
  ];
}

/** A step that was done in another way counts as done. */
export function describeProgress(steps: StepReport[]): string {
  const amount = (...words: string[]) => steps.filter((step) => words.includes(describeStatus(step))).length;
  const amounts = (...words: string[]) =>
    words.flatMap((word) => (amount(word) > 0 ? `${amount(word)} ${word}` : []));
  const rest = amounts("partial", "missing", "unverifiable", "left", "not in this change");
  if (steps.every(({ status }) => status === "not-in-this-change")) return "no step is in this change";
  if (isNoneVerified(steps))
    return `no step could be verified (${[...amounts("done earlier"), ...rest].join(", ")})`;
  const earlier = amount("done earlier");
  const done = `${amount("done", "deviated") + earlier} of ${count(steps.length, "step")} done`;
  return [earlier > 0 ? `${done} (${earlier} earlier)` : done, ...rest].join(", ");
}

/** As in "Done earlier: 1–2. Done here: 3. Left: 4, 6." Empty unless some of the plan is another change's work. */
export function describeShares(steps: StepReport[]): string {
  if (!steps.some((step) => step.progress === "earlier" || describeStatus(step) === "left")) return "";
  return Object.entries(PROGRESS)
    .flatMap(([progress, label]) => {
      const isIn = (index: number) => steps[index]?.progress === progress;
      const ranges = steps.flatMap(({ id }, start) => {
        if (!isIn(start) || isIn(start - 1)) return [];
        const last = steps.find((_, index) => index >= start && !isIn(index + 1));
        return last?.id === id ? id : `${id}–${last?.id}`;
      });
      return ranges.length > 0
        ? `${label}: ${truncated(ranges, MAX_RANGES, () => "and more").join(", ")}.`
        : [];
    })
    .join(" ");
}
