import { posix } from "node:path";
import { type CommitChanges, changesBetween, commitBeforeAdding, type FileChange } from "../repo/history.ts";
import { unique } from "../util/collections.ts";
import { isProse } from "../util/file-kinds.ts";
import { decode } from "../util/text.ts";
import type { Change } from "./change.ts";
import type { PlanJob } from "./job.ts";

/**
 * A plan describes the code before its implementation, so its baseline is the tree just before its first
 * commit. The tree of its last edit and the base branch can still confirm a reference, so that an author
 * who rebases or commits late is not blamed.
 */
export async function jobFor(change: Change, file: FileChange): Promise<PlanJob> {
  const { store } = change;
  const head = store.tree(change.head);
  const [edits, source] = await Promise.all([editsOf(change, file.path), head.bytes(file.path)]);
  const first = edits.at(-1);
  const baseline = first ? await treeBefore(change, first) : change.mergeBase;
  // A plan that was written while resolving a merge has no ordinary commit that edits it.
  const lastEdit = edits[0]?.commit ?? (file.before ? change.mergeBase : change.head);
  return {
    path: file.path,
    source,
    baseline: store.tree(baseline),
    laterTrees: unique([lastEdit, change.base])
      .filter((commit) => commit !== baseline)
      .map(store.tree),
    base: store.tree(change.base),
    isOnBase: first?.parent === change.base,
    head,
    commits: edits.map(({ commit }) => commit),
    firstVersion: first?.file.after ? await store.blob(first.file.after) : undefined,
    mergeBase: change.mergeBase,
    newDocuments: change.files.filter(({ path, before }) => !before && isProse(path)).map(({ path }) => path),
    merged: await mergedVersion(change, file),
  };
}

type Edit = CommitChanges & { file: FileChange };

/** The commits that edit the plan, newest first, followed through moves. */
export async function editsOf(change: Change, path: string): Promise<Edit[]> {
  const edits: Edit[] = [];
  let name = path;
  for (const commit of await change.commitsFor(posix.extname(path))) {
    const file = commit.changes.find((candidate) => candidate.path === name && candidate.after);
    if (!file) continue;
    if (await change.isEdit(file)) edits.push({ ...commit, file });
    name = file.from ?? name;
  }
  return edits;
}

/** A commit with only documents is its own baseline: it may add the spec that the plan cites. */
async function treeBefore({ store }: Change, { commit, parent }: CommitChanges): Promise<string> {
  if (!parent) return commit;
  const files = await changesBetween(store, parent, commit);
  return files.every(({ path }) => isProse(path)) ? commit : parent;
}

async function mergedVersion(change: Change, { from, before }: FileChange): Promise<PlanJob["merged"]> {
  const bytes = before && (await change.store.blob(before));
  if (!bytes || !from) return undefined;
  const origin = await commitBeforeAdding(change.store, change.mergeBase, from);
  return { text: decode(bytes), origin: origin ? change.store.tree(origin) : undefined };
}
