import { isFinishedPlan, type PlanMatcher } from "../config/globs.ts";
import {
  type CommitChanges,
  commitsTouching,
  type FileChange,
  mergesTouching,
  timesOf,
} from "../repo/history.ts";
import type { Store } from "../repo/store.ts";
import { groupBy, unique } from "../util/collections.ts";
import { messageOf } from "../util/errors.ts";
import { PROSE_EXTENSIONS } from "../util/file-kinds.ts";
import { folderOf } from "../util/paths.ts";
import { Change } from "./change.ts";
import { namedPlanOrFolder } from "./discover.ts";
import type { PlanJob } from "./job.ts";

/** A plan, and the commit that added it. */
interface Addition {
  path: string;
  commit: string;
  parent?: string;
}

const DOCUMENTS = [...PROSE_EXTENSIONS, "md.*.json"].map((extension) => `:(icase)*.${extension}`);

export const BEFORE_SHALLOW = "is older than this shallow clone's history. Run `git fetch --unshallow`";

/**
 * Each plan that the history of `tip` adds, oldest first. A plan that was moved counts once. `known` has every path
 * that these plans have had. `finished` has the plans that were first committed in a folder for finished plans.
 */
export async function pastPlans(store: Store, tip: string, isPlan: PlanMatcher) {
  const added: Addition[] = [];
  const finished = new Set<string>();
  const [known, present, versions] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const { commit, parent, changes } of (await commitsTouching(store, tip, DOCUMENTS)).reverse()) {
    for (const { path, from, after } of await withAllMoves(store, { commit, parent, changes }, isPlan)) {
      // A plan is added twice if its commit is cherry-picked, or its deletion is reverted.
      const isKnown = present.has(from ?? path) || versions.has(`${after} ${path}`);
      if (from) present.delete(from);
      if (after && !from && !isKnown && isFinishedPlan(path, isPlan)) finished.add(path);
      if (!after || !(isKnown || isPlan(path))) continue;
      if (!isKnown && !(from && known.has(from))) added.push({ path, commit, parent });
      known.add(path);
      present.add(path);
      versions.add(`${after} ${path}`);
    }
  }
  const times = await timesOf(store, unique(added.map(({ commit }) => commit)));
  // A folder is replayed once, as a change from before its first document up to its last.
  const byPlan = groupBy(added, (plan) => (isPlan.isInFolder(plan.path) ? folderOf(plan.path) : plan));
  const plans = [...byPlan.values()].flatMap((own) =>
    own
      .slice(-1)
      .map((last) => ({ ...last, parent: own[0]?.parent ?? last.parent, time: times.get(last.commit) ?? 0 })),
  );
  return { plans: plans.sort((a, b) => a.time - b.time), known, finished };
}

/** Adds the moves that git misses and that `Change.withMoves` finds, as in a pull request's review. */
async function withAllMoves(
  store: Store,
  { commit, parent, changes }: CommitChanges,
  isPlan: (path: string) => boolean,
): Promise<FileChange[]> {
  const isNew = ({ path, before }: FileChange) => !before && isPlan(path);
  if (!parent || !changes.some(isNew) || changes.every(({ after }) => after)) return changes;
  const moved = await (await Change.between(store.withOwnCache(), parent, commit)).withMoves(isPlan);
  return changes.map((file) => (isNew(file) && moved.find(({ path }) => path === file.path)) || file);
}

/** The job that `check PATH --base PARENT --head COMMIT` would run. If that fails, the review is INCOMPLETE. */
export async function jobAtItsCommit(
  store: Store,
  { path, commit, parent }: Addition,
  isPlan: PlanMatcher,
): Promise<PlanJob> {
  const head = store.tree(commit);
  const alone = { path, baseline: head, laterTrees: [], head };
  if (store.shallowCommits().has(commit)) return { ...alone, source: { unreadable: BEFORE_SHALLOW } };
  try {
    const job =
      parent && (await namedPlanOrFolder(await Change.between(store, parent, commit), path, isPlan));
    return job || { ...alone, source: await head.bytes(path) };
  } catch (error) {
    return { ...alone, source: { unreadable: `cannot be read: ${messageOf(error)}` } };
  }
}

/** For each document at `tip`: the commit that brought it to the branch, followed through moves, and its last change. */
export async function arrivalsOn(store: Store, tip: string) {
  const arrivals = new Map<string, Addition & { lastChange: string }>();
  const merges = await mergesTouching(store, tip, DOCUMENTS, { pairMoves: true });
  for (const { commit, parent, changes } of merges.reverse())
    for (const { path, from } of changes) {
      const first = (from && arrivals.get(from)) || { path, commit, parent };
      arrivals.set(path, { ...first, lastChange: commit });
    }
  return arrivals;
}
