// Works out which steps of a plan earlier changes have done. This is only shown, and never changes a verdict. So a step
// is left undecided unless ticks, files or `Plan:` lines show its state.

import { tickedIn } from "../../change/implementation/claims.ts";
import { isWork, type Reference, type Step } from "../../plan/plan.ts";
import { once } from "../../util/collections.ts";
import type { DiffFacts } from "./check.ts";
import type { Diff } from "./diff.ts";
import { earlierCommits } from "./earlier-commits.ts";
import type { Observation } from "./observation.ts";
import { observePromises } from "./step.ts";
import { observePastedCode } from "./symbols.ts";

/** Returns a function that tells whether a step was done `earlier`, or was `left` to do, before this change. */
export function earlierWork(facts: DiffFacts) {
  const diff = facts.diff.withoutChange();
  const { forked, first } = diff.job;
  const ticked = tickedIn(forked, diff.plan);
  const commits = once(() => earlierCommits(diff));
  const filesOf = (references: Reference[]) =>
    references.flatMap(({ kind, subject }) => (kind === "path" ? diff.before.filesAt(subject) : []));
  const isShared = (path: string, step: Step) =>
    [...facts.byStep].some(
      ([other, own]) => other && other !== step && filesOf(own.filter(isWork)).includes(path),
    );

  return async (step: Step): Promise<"earlier" | "left" | undefined> => {
    // A plan that the change adds has no earlier work. For a plan from outside the repository, it is unknown.
    if (!forked) return first ? "left" : undefined;
    const own = facts.byStep.get(step) ?? [];
    const { isClearlyMissing, isUnfinished, isBegun, edited } = await signsOf(step, own, diff);
    if (ticked.has(step)) return isClearlyMissing ? undefined : "earlier";
    if (isClearlyMissing) return "left";
    if (isBegun && !isUnfinished) return "earlier";
    if (isUnfinished && !isBegun && edited.length === 0) return "left";

    const all = await commits();
    if (all.some(({ listed }) => listed.includes(step))) return "earlier";
    if (isUnfinished) return "left";
    const candidates = all.filter(({ possible }) => possible.includes(step));
    // Anyone may have edited a file, and an edit may have been for another step.
    const isForStep = (path: string) =>
      candidates.some(({ paths, claimsAll }) => paths.includes(path) && (claimsAll || !isShared(path, step)));
    if (edited.length > 0) return edited.every(isForStep) ? "earlier" : undefined;

    // The step promises nothing visible in a tree, so it counts as left only if no earlier work can have covered it.
    const mentioned = filesOf(own);
    const isUntouched = (await diff.wereChangedEarlier(mentioned)) === false;
    return isUntouched && (mentioned.length > 0 || candidates.length === 0) ? "left" : undefined;
  };
}

async function signsOf(step: Step, own: Reference[], diff: Diff) {
  const [promised, pasted] = await Promise.all([observePromises(own, diff), observePastedCode(step, diff)]);
  const inState = (...states: Observation["state"][]) =>
    [...promised, ...(pasted ? [pasted] : [])].filter(({ state }) => states.includes(state));
  // A file to create may have been there before the plan, and one to delete may never have been.
  const kept = inState("done-earlier").flatMap(({ subject }) => [subject, ...diff.before.filesAt(subject)]);
  return {
    /** A file or name that the step clearly promises is missing. */
    isClearlyMissing: inState("not-done").some(({ isCertain }) => isCertain),
    isUnfinished: inState("not-done", "untouched").length > 0,
    /** A file that the step creates or deletes has appeared or gone since the plan was merged. */
    isBegun: kept.length > 0 && (await diff.wereChangedEarlier(kept)) !== false,
    /** The step's files that somebody has edited since the plan was merged. */
    edited: inState("edited-earlier").flatMap(({ subject }) => diff.before.filesAt(subject)),
  };
}
