import { boxIn } from "./boxes.ts";
import { frontMatterLength } from "./front-matter.ts";
import type { Passage } from "./passage.ts";
import { isWork, type Plan, type Reference, type Step } from "./plan.ts";

// Reads the status line and the ticks by which a plan records its own progress.

/** A status line further down belongs to a step, not to the plan. */
const HEADER_LINES = 15;
/** Captures "done" in "**Status:** done". */
const STATUS = /^(?! {2})\W{0,6}(?:status|状态)\W{0,8}(.*)/i;
/** Matches a status that means no work is left, such as "Done" or "Superseded". */
const FINISHED =
  /^(?:done|completed?|finished|implemented|shipped|landed|merged|fixed|resolved|closed|cancell?ed|abandoned|rejected|superseded|obsolete|archived)\b|^已完成/i;
/** Matches words that qualify such a status, as in "Done except the docs" or "Done (3/5)". */
const PARTLY =
  /\b(?:partly|partial\w*|pending|remain\w*|in progress|except|not yet|(?<!\/)(\d\d?)\/(?!\1\b)\d\d?(?!\/))\b/i;

export function statusOf(lines: string[]): Plan["status"] {
  const [status] = lines
    .slice(0, frontMatterLength(lines) + HEADER_LINES)
    .flatMap((text) => STATUS.exec(text)?.[1] ?? []);
  return status === undefined
    ? undefined
    : FINISHED.test(status) && !PARTLY.test(status)
      ? "done"
      : "unfinished";
}

export function ticksOf(lines: string[], passages: Passage[], steps: Step[], references: Reference[]) {
  const ticked = new Set<number>();
  for (const { box, line, breaks } of passages)
    if (box === "ticked") for (let offset = 0; offset <= breaks.length; offset++) ticked.add(line + offset);

  const todos = passages
    .filter(({ field }) => field === "todos.status")
    .map(({ line }) => boxIn(lines[line - 1] ?? ""));
  if (todos.length > 0) return { ticked, isTicked: !todos.includes("unticked") };
  // A box such as "Spec approved" can look like a step, so ticks count only on the work or under its headings.
  const work = references.filter(isWork);
  const areOnWork =
    work.length === 0 ||
    work.some(({ line }) => ticked.has(line)) ||
    steps.some(({ start }) => !ticked.has(start));
  return { ticked, isTicked: areOnWork && steps.length > 0 && steps.every(({ isTicked }) => isTicked) };
}
