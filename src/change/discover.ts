import { posix } from "node:path";
import type { FileChange } from "../repo/history.ts";
import { flatMapAsync } from "../util/collections.ts";
import { jobFor } from "./baseline.ts";
import type { Change } from "./change.ts";
import type { PlanJob } from "./job.ts";
import { realPathIn } from "./plan-folders.ts";

/** The plans that a change adds, edits or moves into a plan folder. Other moves, ticks and deletions do not count. */
export async function changedPlans(change: Change, isPlan: (path: string) => boolean): Promise<PlanJob[]> {
  const files = await change.withMoves(isPlan);
  const wasDraft = ({ from }: FileChange) => from !== undefined && !isPlan(from);
  const due = await flatMapAsync(files, async (file) =>
    wasDraft(file) || (await change.isEdit(file)) ? [file] : [],
  );
  const jobs: PlanJob[] = [];
  for (const file of due) {
    const job = await jobFor(change, file);
    jobs.push({ ...job, merged: job.merged && { ...job.merged, wasDraft: wasDraft(file) } });
  }
  return jobs;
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
