import { cpSync, existsSync, mkdtempSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { Change } from "../change/change.ts";
import type { Checkout } from "../repo/checkout.ts";
import { FALLBACK_IDENTITY, Git } from "../repo/git.ts";
import type { Store } from "../repo/store.ts";
import { unique } from "../util/collections.ts";
import { InputError } from "../util/errors.ts";
import { digest, splitLines } from "../util/text.ts";
import { makePrivateFolder } from "./state-folder.ts";

const MAX_COMMITS = 100;
/** Fixed dates give the start the same commit id in every run, so that a model's work can be reused. */
const FIXED_DATES = { GIT_AUTHOR_DATE: "@1 +0000", GIT_COMMITTER_DATE: "@1 +0000" };

/** A work tree as it was before the work on a plan. */
export interface Start {
  workTree: string;
  time: number;
  /** HEAD, and then its ancestors in case git prunes HEAD after an amend or a rebase. Empty before the first commit. */
  commits: string[];
  /** The tips of the local branches. */
  branches: string[];
  /** The id of the working files' tree, if they differed from HEAD. Its new objects are packed in the state folder. */
  dirtyTree?: string;
}

/** A repository, and its working tree as the commit `head`. */
interface Opened {
  checkout: Checkout;
  store: Store;
  head: string;
}

export interface WorkSinceStart {
  change: Change;
  /** The commit that was HEAD at the start. If git has pruned it, this is an ancestor, and `notices` says so. */
  commit: string;
  /** The commits with versions of the code that existed before the work. */
  before: string[];
  notices: string[];
}

const packOf = (folder: string, { commits, dirtyTree }: Start) =>
  join(folder, `${digest(`${commits[0]} ${dirtyTree}`)}.start`);

/** Takes a snapshot of the work tree. Uncommitted files are kept in `folder`, never in the repository. */
export async function snapshotStart({ checkout, store, head }: Opened, folder: string): Promise<Start> {
  const { workTree } = checkout;
  if (!workTree) throw new InputError("The repository has no work tree.");
  const log = ["log", "--first-parent", `-${MAX_COMMITS}`, "--format=%H %T", head, "--"];
  const tips = ["rev-list", "--no-walk", "--branches"];
  const [rows, branches] = await Promise.all([store.git.text(log), new Git(workTree).text(tips)]);
  const [[, tree] = [], ...history] = splitLines(rows).map((row) => row.split(" "));
  const committed = history[0]?.[1];
  const start = {
    workTree,
    time: Date.now(),
    commits: history.map(([commit = ""]) => commit),
    branches: splitLines(branches).slice(0, MAX_COMMITS),
  };
  if (tree === committed) return start;

  const dirty = { ...start, dirtyTree: tree };
  // The pack is written in the scratch repository and then copied, because git cannot write one to another disk.
  const packed = mkdtempSync(join(store.folder, "start-"));
  const input = committed ? `${tree}\n^${committed}\n` : `${tree}\n`;
  await store.git.text(["pack-objects", "--revs", "--quiet", "--window=0", join(packed, "pack")], { input });
  makePrivateFolder(folder);
  cpSync(packed, packOf(folder, dirty), { recursive: true, force: false });
  // The time is refreshed, because an older session may have written the same pack, which would then expire early.
  utimesSync(packOf(folder, dirty), new Date(), new Date());
  return dirty;
}

/**
 * The work since a start, whether or not it is committed, and on any branch. Undefined if git has pruned the start and
 * all its stored ancestors.
 */
export async function changeSince(
  start: Start,
  opened: Opened,
  folder: string,
): Promise<WorkSinceStart | undefined> {
  const { checkout, store, head } = opened;
  const { commits, dirtyTree } = start;
  const [surviving] = await existingCommits(commits, checkout);
  const pack = packOf(folder, start);
  const isIntact = surviving === commits[0] && (!dirtyTree || existsSync(pack));
  let base = surviving;
  if (isIntact && dirtyTree) {
    cpSync(pack, join(store.folder, "objects/pack"), { recursive: true });
    const parents = surviving ? ["-p", surviving] : [];
    const args = [...FALLBACK_IDENTITY, "commit-tree", ...parents, "-m", "Start", dirtyTree];
    base = await store.git.text(args, { env: FIXED_DATES });
  }
  if (!base) return undefined;
  const commit = surviving ?? base;
  const forks = await forksFromOlder(start, commit, opened);
  // After a pull or a switch of branch, the work is counted from where the head forks, rather than from the start.
  const moved = forks.length === 1 ? forks.find((fork) => !commits.includes(fork)) : undefined;
  const change = await Change.from(store, moved ?? base, head);
  const inexact = `The code as it was at approval is gone, so the work is counted from commit ${change.base.slice(0, 7)}.`;
  return { change, commit, before: unique([base, commit, ...forks]), notices: isIntact ? [] : [inexact] };
}

/** The merge bases of the head with the local and remote commits that existed before the start. */
async function forksFromOlder(start: Start, commit: string, { checkout, store, head }: Opened) {
  const before = `--min-age=${Math.floor(start.time / 1000) - 1}`;
  const [local, remote] = await Promise.all([
    existingCommits(start.branches, checkout),
    new Git(checkout.workTree ?? start.workTree).text(["rev-list", `-${MAX_COMMITS}`, before, "--remotes"]),
  ]);
  const older = [commit, ...local, ...splitLines(remote)];
  return splitLines((await store.git.textIfAny(["merge-base", "--all", head, ...older])) ?? "");
}

async function existingCommits(commits: string[], checkout: Checkout): Promise<string[]> {
  return (await Promise.all(commits.map((commit) => checkout.commitOf(commit)))).flatMap((it) => it ?? []);
}
