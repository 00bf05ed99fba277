import { posix } from "node:path";
import { unarchived } from "../../config/globs.ts";
import { editsOf } from "../baseline.ts";
import type { Change } from "../change.ts";
import { lastNameOf } from "../discover.ts";
import type { PlanVersion, Versions } from "./job.ts";

/** Maps a file's path at the merge base to its path at the head. */
export type Moves = Map<string, string>;

/** The versions of the plan that is, or was, at `path`. */
export async function versionsOf(change: Change, path: string, moves: Moves): Promise<Versions> {
  const at = async (commit: string, name: string): Promise<PlanVersion | undefined> => {
    const bytes = await change.store.tree(commit).bytesIfAny(name);
    return bytes && { path: name, commit, bytes };
  };
  const newName = (await at(change.head, path))
    ? path
    : (moves.get(path) ?? (await lastNameOf(change, path)));
  const oldName = [...moves].find(([, to]) => to === newName)?.[0] ?? path;
  const [atHead, forked, onBase] = await Promise.all([
    at(change.head, newName),
    at(change.mergeBase, oldName),
    at(change.base, oldName),
  ]);
  const edits = forked ? [] : await editsOf(change, newName);
  const oldest = edits.at(-1);
  const deletion = atHead
    ? undefined
    : (await change.commitsFor(posix.extname(newName))).find(({ changes }) =>
        changes.some((file) => file.path === newName && !file.after),
      );
  const wasArchived = forked !== undefined && unarchived(oldName) !== undefined;
  return {
    merged: onBase ?? forked,
    forked,
    latest: atHead ?? (deletion?.parent ? await at(deletion.parent, newName) : undefined),
    first: oldest && (await at(oldest.commit, oldest.file.path)),
    isDeleted: !atHead && !onBase && !forked,
    isArchived: atHead !== undefined && unarchived(newName) !== undefined && !wasArchived,
  };
}
