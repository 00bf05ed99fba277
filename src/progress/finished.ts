import { posix } from "node:path";
import type { PlanInTree } from "../code/plan-in-tree.ts";
import { unarchived } from "../config/globs.ts";
import type { Plan } from "../plan/plan.ts";
import { planIn } from "../plan/read.ts";
import { literal } from "../repo/git.ts";
import { mergesTouching } from "../repo/history.ts";
import type { ObjectStore, Tree } from "../repo/tree.ts";
import { unique } from "../util/collections.ts";
import { nameOf } from "../util/paths.ts";
import { type Progress, progressOf } from "./progress.ts";

const MAX_FILES = 60;
/** The indexes of the commits to sample, among those that touch a plan's files. The first few mostly do the work. */
const SAMPLED = [0, 2, 5, 11, 23];

/** Says how a plan is marked as finished, if it is: by an archive folder, a status or ticks. */
export async function markOfFinished(path: string, plan: Plan, tree: Tree): Promise<string | undefined> {
  if (unarchived(path)) return "archived";
  // The GSD planning tool writes a summary beside each plan that it has worked on.
  const summaryPath = posix.join(posix.dirname(path), nameOf(path).replace(/PLAN\.md$/, "SUMMARY.md"));
  const summary = summaryPath === path ? undefined : planIn(await tree.bytesIfAny(summaryPath));
  if (summary?.status === "unfinished") return undefined;
  return summary || plan.status === "done" ? "marked done" : plan.isTicked ? "ticked" : undefined;
}

/**
 * The furthest progress of a merged plan, now or at any sampled commit since the merge, because later changes may have
 * undone the work. Old trees are read through `store`.
 */
export async function progressSince(
  today: PlanInTree,
  { commit, parent = commit }: { commit: string; parent?: string },
  store: ObjectStore,
): Promise<Progress> {
  const before = await today.at(store.tree(parent));
  const found = [await progressOf(today, { before })];
  if (found.includes("done")) return "done";
  found.push(await progressOf(await today.at(store.tree(commit)), { before, countsEdits: true }));

  const names = unique(
    today.planIndex.paths.flatMap(({ shape, subject }) => (shape === "file" ? subject : [])),
  );
  // A file that is not there yet may be named from any folder.
  const pathspecs = names.slice(0, MAX_FILES).map((path) => {
    const [known] = before.filesAt(path);
    return known ? literal(known) : `:(glob)**/${nameOf(path).replace(/[\\*?[]/g, "\\$&")}`;
  });
  const range = `${commit}..${today.code.tree.commit}`;
  const later = found.includes("done") || !names[0] ? [] : await mergesTouching(store, range, pathspecs);
  for (const sampled of later.reverse().filter((_, index) => SAMPLED.includes(index)))
    if (!found.includes("done"))
      found.push(await progressOf(await today.at(store.tree(sampled.commit)), { before }));
  return found.includes("done") ? "done" : found.includes("begun") ? "begun" : "not-begun";
}
