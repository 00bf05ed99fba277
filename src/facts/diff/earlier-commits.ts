import { tickedIn } from "../../change/implementation/claims.ts";
import { planLinesIn } from "../../change/implementation/plan-lines.ts";
import { stepsListedIn } from "../../change/implementation/step-list.ts";
import { matchSteps, outlineOfSteps } from "../../change/outline.ts";
import { asFolderPlan } from "../../config/globs.ts";
import type { Step } from "../../plan/plan.ts";
import { planIn } from "../../plan/read.ts";
import { literal } from "../../repo/git.ts";
import { type CommitChanges, mergesTouching, messagesIn } from "../../repo/history.ts";
import { flatMapAsync } from "../../util/collections.ts";
import { eitherEndsWith } from "../../util/paths.ts";
import type { Diff } from "./diff.ts";

/** In the Action, each commit costs an API call. */
const MAX_COMMITS = 10;
const MAX_FILES = 100;

/** A commit or merge on the base branch that worked on the plan. Its steps are mapped to the current plan's. */
interface EarlierCommit {
  paths: string[];
  /** The steps that the commit's `Plan:` line listed. */
  listed: Step[];
  /** The steps that the commit may have done without saying so. Empty if it listed or ticked any steps. */
  possible: Step[];
  /** Whether the commit's `Plan:` line claimed every step. */
  claimsAll: boolean;
}

/** The latest commits that name the plan in a `Plan:` line, or add a file that the plan creates. */
export async function earlierCommits(diff: Diff): Promise<EarlierCommit[]> {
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

async function asWorkOnPlan(
  { commit, parent, changes }: CommitChanges,
  diff: Diff,
): Promise<EarlierCommit[]> {
  // Where a shallow history ends, every file seems to be added.
  if (!parent) return [];
  const { job, plan } = diff;
  const { store } = job.change;
  const isOfPlan = ({ path }: { path: string }) => eitherEndsWith(asFolderPlan(path), asFolderPlan(job.path));
  const described = (await job.planLinesOfPulls?.(commit))?.filter(isOfPlan) ?? [];
  const messages = described.length > 0 ? [] : await messagesIn(store, `${parent}..${commit}`);
  const lines = [...described, ...messages.flatMap((text) => planLinesIn(text)).filter(isOfPlan)];
  const addsFile = changes.some(({ before, path }) => !before && diff.createdEarlier().includes(path));
  if (lines.length === 0 && !addsFile) return [];

  const [before, after] = await Promise.all(
    [parent, commit].map((at) => store.tree(at).bytesIfAny(job.path)),
  );
  // The plan may have been renumbered or extended since, or have had another name.
  const then = planIn(after) ?? plan;
  const pairs = matchSteps(outlineOfSteps(then.steps, then), outlineOfSteps(plan.steps, plan));
  const asToday = (steps: Step[]) =>
    steps.flatMap((step) => plan.steps[pairs.get(then.steps.indexOf(step)) ?? -1] ?? []);
  const lists = lines.flatMap(({ steps }) => (steps ? [stepsListedIn(steps, then)] : []));
  const wereTicked = tickedIn(before && { path: job.path, bytes: before }, then);
  const isPartial = lists.length > 0 || then.steps.some((step) => step.isTicked && !wereTicked.has(step));
  return [
    {
      paths: changes.map(({ path }) => path),
      listed: asToday(lists.flatMap((steps) => ("refusal" in steps ? [] : steps))),
      possible: isPartial ? [] : asToday(then.steps),
      claimsAll: lines.length > 0 && !isPartial,
    },
  ];
}
