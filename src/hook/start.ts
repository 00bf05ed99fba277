import { cpSync, existsSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { Change } from "../change/change.ts";
import type { Checkout } from "../repo/checkout.ts";
import { FALLBACK_IDENTITY } from "../repo/git.ts";
import type { Store } from "../repo/store.ts";
import { InputError } from "../util/errors.ts";
import { digest, splitLines } from "../util/text.ts";
import { makePrivateFolder } from "./state-folder.ts";

const MAX_ANCESTORS = 50;
/** A start is the same commit in every run, so that a model's work can be reused. */
const FIXED_DATES = { GIT_AUTHOR_DATE: "@1 +0000", GIT_COMMITTER_DATE: "@1 +0000" };

/** A work tree as it was before the work on a plan. */
export interface Start {
  workTree: string;
  time: number;
  /** HEAD and its ancestors, in case git prunes it after an amend or a rebase. Empty before the first commit. */
  commits: string[];
  /** Set if the files differed from HEAD. The objects that HEAD lacks are packed in the state folder. */
  dirtyTree?: string;
}

/** A repository, and its working tree as the commit `head`. */
interface Opened {
  checkout: Checkout;
  store: Store;
  head: string;
}

/** The work since a start. `commit` is the one under it, and `notices` say if that is not the start's own. */
export interface Since {
  change: Change;
  commit: string;
  notices: string[];
}

const packOf = (folder: string, { commits, dirtyTree }: Start) =>
  join(folder, `${digest(`${commits[0]} ${dirtyTree}`)}.start`);

/** Nothing is written to the repository. */
export async function keepStart({ checkout, store, head }: Opened, folder: string): Promise<Start> {
  const { workTree } = checkout;
  if (!workTree) throw new InputError("The repository has no work tree.");
  const log = ["log", "--first-parent", `-${MAX_ANCESTORS}`, "--format=%H %T", head, "--"];
  const [[, tree] = [], ...history] = splitLines(await store.git.text(log)).map((row) => row.split(" "));
  const committed = history[0]?.[1];
  const start = { workTree, time: Date.now(), commits: history.map(([commit = ""]) => commit) };
  if (tree === committed) return start;

  const dirty = { ...start, dirtyTree: tree };
  // Git cannot write a pack to another disk than its repository's.
  const packed = mkdtempSync(join(store.folder, "start-"));
  const input = committed ? `${tree}\n^${committed}\n` : `${tree}\n`;
  await store.git.text(["pack-objects", "--revs", "--quiet", "--window=0", join(packed, "pack")], { input });
  makePrivateFolder(folder);
  cpSync(packed, packOf(folder, dirty), { recursive: true, force: false });
  return dirty;
}

/** Whatever has been committed, and on whichever branch. Undefined if git has lost the start and all before it. */
export async function changeSince(
  start: Start,
  { checkout, store, head }: Opened,
  folder: string,
): Promise<Since | undefined> {
  const { commits, dirtyTree } = start;
  const left = (await Promise.all(commits.map((commit) => checkout.commitOf(commit)))).find(Boolean);
  const pack = packOf(folder, start);
  const isWhole = left === commits[0] && (!dirtyTree || existsSync(pack));
  let base = left;
  if (isWhole && dirtyTree) {
    cpSync(pack, join(store.folder, "objects/pack"), { recursive: true });
    const args = [
      ...FALLBACK_IDENTITY,
      "commit-tree",
      ...(left ? ["-p", left] : []),
      "-m",
      "Start",
      dirtyTree,
    ];
    base = await store.git.text(args, { env: FIXED_DATES });
  }
  if (!base) return undefined;
  const inexact = `The code as it was at approval is gone, so the work is counted from commit ${base.slice(0, 7)}.`;
  const change = await Change.from(store, base, head);
  return { change, commit: left ?? base, notices: isWhole ? [] : [inexact] };
}
