import { posix } from "node:path";
import type { PlanMatcher } from "../config/globs.ts";
import type { FileChange } from "../repo/history.ts";
import { filterAsync, flatMapAsync, groupBy } from "../util/collections.ts";
import { folderOf } from "../util/paths.ts";
import { jobFor } from "./baseline.ts";
import type { Change } from "./change.ts";
import { documentsIn, folderJob, namesUnder } from "./folder-plan.ts";
import type { PlanJob } from "./job.ts";
import { realPathIn } from "./plan-folders.ts";

/** The plans that a change adds, edits or moves into a plan folder. Other moves, ticks and deletions do not count. */
export async function changedPlans(change: Change, isPlan: PlanMatcher): Promise<PlanJob[]> {
  const files = await change.withMoves(isPlan);
  const wasDraft = ({ from }: FileChange) => from !== undefined && !isPlan(from);
  const due = await filterAsync(files, async (file) => wasDraft(file) || change.isEdit(file));
  const jobs: PlanJob[] = [];
  const jobOf = async (file: FileChange) => {
    const job = await jobFor(change, file);
    return { ...job, merged: job.merged && { ...job.merged, wasDraft: wasDraft(file) } };
  };
  const byPlan = groupBy(due, ({ path }) => (isPlan.isInFolder(path) ? folderOf(path) : path));
  for (const [path, own] of byPlan) {
    const edited = await Promise.all(own.map(jobOf));
    const job = edited[0]?.path === path ? edited[0] : await planInFolder(change, path, edited);
    if (job) jobs.push(job);
  }
  return jobs;
}

/** The job for a folder's documents as one plan. `known` are jobs that were already made for some of them. */
export async function planInFolder(change: Change, folder: string, known: PlanJob[] = []) {
  const head = change.store.tree(change.head);
  const paths = await documentsIn(head, folder);
  const jobs = await flatMapAsync(paths, async (path) => {
    const job = known.find((other) => other.path === path) ?? (await namedPlan(change, path));
    return job ? [job] : [];
  });
  const history = (await change.commitsFor(".md")).map(({ commit }) => commit);
  const ageOf = ({ commits }: PlanJob) => history.indexOf(commits?.at(-1) ?? "");
  const [earliest] = jobs.toSorted((a, b) => ageOf(b) - ageOf(a));
  return earliest && folderJob(folder, jobs, earliest, await namesUnder(head, folder));
}

/** Like `namedPlan`, but a folder is one plan. So is a document's whole folder, if the config says so. */
export async function namedPlanOrFolder(change: Change, path: string, isPlan: PlanMatcher) {
  if (isPlan.isInFolder(path)) return planInFolder(change, folderOf(path));
  return (await namedPlan(change, path)) ?? planInFolder(change, path.replace(/\/$/, ""));
}

/** The plan that is at `path` in the head, or that the change moved away from there. */
export async function namedPlan(change: Change, path: string): Promise<PlanJob | undefined> {
  const head = change.store.tree(change.head);
  const entry = await head.entry(path);
  if (entry) {
    const [changed] = await change.withMoves((candidate) => candidate === path);
    return jobFor(change, changed ?? { path, from: path, before: entry.id, after: entry.id });
  }
  const destination = await lastNameOf(change, await realPathIn(head, path));
  return (await head.entry(destination)) ? namedPlan(change, destination) : undefined;
}

/** Where the change's commits have moved a file. */
export async function lastNameOf(change: Change, path: string): Promise<string> {
  let name = path;
  for (const { changes } of (await change.commitsFor(posix.extname(path))).toReversed()) {
    name = changes.find((file) => file.from === name)?.path ?? name;
  }
  return name;
}
