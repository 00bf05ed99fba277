// What earlier changes have done of a plan. This is shown, and never changes a verdict, so whatever cannot be told
// from ticks, files and `Plan:` lines is left unsaid.

import { tickedIn } from "../../change/implementation/claims.ts";
import { planLinesIn } from "../../change/implementation/plan-lines.ts";
import { stepsListedIn } from "../../change/implementation/step-list.ts";
import { asFolderPlan } from "../../config/globs.ts";
import type { Step } from "../../plan/plan.ts";
import { literal } from "../../repo/git.ts";
import { type CommitChanges, mergesTouching, messagesIn } from "../../repo/history.ts";
import { flatMapAsync, once } from "../../util/collections.ts";
import { eitherEndsWith } from "../../util/paths.ts";
import type { DiffFacts } from "./check.ts";
import type { Diff } from "./diff.ts";
import type { Observation } from "./observation.ts";
import { observePromises } from "./step.ts";
import { observePastedCode } from "./symbols.ts";

/** In the Action, each takes a call. */
const MAX_COMMITS = 10;
const MAX_FILES = 100;

/** Returns a function that tells how a step stood before the change. */
export function earlierWork(facts: DiffFacts) {
  const diff = facts.diff.withoutChange();
  const { forked, first } = diff.job;
  const ticked = tickedIn(forked, diff.plan);
  const commits = once(() => commitsOfPlan(diff));

  return async (step: Step): Promise<"earlier" | "left" | undefined> => {
    // A plan that the change adds has no earlier work. Of one from outside the repository, nothing is known.
    if (!forked) return first ? "left" : undefined;
    const own = facts.byStep.get(step) ?? [];
    const [promised, pasted] = await Promise.all([observePromises(own, diff), observePastedCode(step, diff)]);
    const inState = (...states: Observation["state"][]) =>
      [...promised, ...(pasted ? [pasted] : [])].filter(({ state }) => states.includes(state));
    const isRefuted = inState("not-done").some(({ isCertain }) => isCertain);
    if (ticked.has(step)) return isRefuted ? undefined : "earlier";
    if (isRefuted) return "left";

    // A file to create may have been there before the plan, and one to delete may never have been.
    const kept = inState("done-earlier").flatMap(({ subject }) => [subject, ...diff.before.filesAt(subject)]);
    const isBegun = kept.length > 0 && (await diff.wereChangedEarlier(kept)) !== false;
    const isLacking = inState("not-done", "untouched").length > 0;
    const edited = inState("edited-earlier").flatMap(({ subject }) => diff.before.filesAt(subject));
    if (edited.length === 0 && isBegun !== isLacking) return isBegun ? "earlier" : "left";

    const all = await commits();
    if (all.some(({ listed }) => listed.includes(step))) return "earlier";
    if (isLacking) return "left";
    if (!isBegun && edited.length === 0) {
      // The step promises nothing that shows in a tree, so it is left only if no earlier work can have covered it.
      const mentioned = own.flatMap(({ kind, subject }) =>
        kind === "path" ? diff.before.filesAt(subject) : [],
      );
      const isUntouched = (await diff.wereChangedEarlier(mentioned)) === false;
      return isUntouched && (mentioned.length > 0 || all.every(({ listed }) => listed.length > 0))
        ? "left"
        : undefined;
    }
    // Anyone may have edited a file, so an edit counts only in a commit that worked on the plan and listed no steps.
    const isForPlan = (path: string) =>
      all.some(({ listed, paths }) => listed.length === 0 && paths.includes(path));
    return isBegun || edited.every(isForPlan) ? "earlier" : undefined;
  };
}

/** The latest commits of the base branch that name the plan in a `Plan:` line, or add a file that it creates. */
async function commitsOfPlan(diff: Diff) {
  const { store, mergeBase } = diff.job.change;
  const origin = await diff.origin();
  const files = diff.before.namedFiles().filter((path) => path !== diff.job.path);
  if (files.length === 0) return [];
  const range = origin ? `${origin}..${mergeBase}` : mergeBase;
  const touching = await mergesTouching(store, range, files.slice(0, MAX_FILES).map(literal), {
    most: MAX_COMMITS,
  });
  return flatMapAsync(touching, (commit) => asWorkOnPlan(commit, diff));
}

async function asWorkOnPlan({ commit, parent, changes }: CommitChanges, { job, plan, before }: Diff) {
  // Where a shallow history ends, every file seems to be added.
  if (!parent) return [];
  const messages = await messagesIn(job.change.store, `${parent}..${commit}`);
  const isOfPlan = ({ path }: { path: string }) => eitherEndsWith(asFolderPlan(path), asFolderPlan(job.path));
  const described = (await job.planLinesOfPulls?.(commit))?.filter(isOfPlan) ?? [];
  const lines =
    described.length > 0 ? described : messages.flatMap((text) => planLinesIn(text)).filter(isOfPlan);
  const listed = lines.flatMap(({ steps }) => {
    const found = steps ? stepsListedIn(steps, plan) : [];
    return "refusal" in found ? [] : found;
  });
  const created = before.claims.paths.flatMap(({ claim, subject }) =>
    claim === "creates" ? before.filesAt(subject) : [],
  );
  const addsFile = changes.some((file) => !file.before && created.includes(file.path));
  return lines.length > 0 || addsFile ? [{ listed, paths: changes.map(({ path }) => path) }] : [];
}
