import DataLoader from "dataloader";
import { memoize } from "../util/collections.ts";
import { decode, escapeRegExp, splitLines } from "../util/text.ts";
import { lacksObject, literal } from "./git.ts";
import type { ObjectStore } from "./tree.ts";

export interface FileChange {
  path: string;
  /** Where the file was before; absent if it was added. */
  from?: string;
  /** Blob ids; absent on the side where the file does not exist. */
  before?: string;
  after?: string;
}

export interface CommitChanges {
  commit: string;
  parent?: string;
  changes: FileChange[];
}

const RAW = ["-r", "-z", "--raw", "--no-abbrev"];
/** Use only with a pathspec: on a whole tree, finding moves is slow, and aborts in a partial clone. */
const PAIR_MOVES = ["-M", "-l0"];
/** Makes a git command give no answer, and not an error, if a partial clone lacks an object that it needs. */
const UNLESS_PARTIAL = { isNone: lacksObject };

export function mergeBase(store: ObjectStore, a: string, b: string): Promise<string | undefined> {
  return store.git.textIfAny(["merge-base", a, b]);
}

/** The files that differ between two commit ids. A moved file shows as a deletion and an addition. */
export async function changesBetween(store: ObjectStore, from: string, to: string): Promise<FileChange[]> {
  return from === to ? [] : comparisonsIn(store)(from)(to);
}

const comparisonsIn = memoize((store: ObjectStore) =>
  memoize((from: string) =>
    memoize(async (to: string) =>
      parseChanges(await store.git.text(["diff-tree", ...RAW, "--no-renames", from, to])),
    ),
  ),
);

export async function movesBetween(store: ObjectStore, from: string, to: string, pathspecs: string[]) {
  const args = ["diff-tree", ...RAW, ...PAIR_MOVES, "--diff-filter=R", from, to, "--", ...pathspecs];
  return parseChanges(await store.git.text(args));
}

/** Like `changesBetween`, but a moved file is one change. Git may miss moves in a huge diff or a partial clone. */
export async function netChanges(store: ObjectStore, from: string, to: string): Promise<FileChange[]> {
  const paired = await store.git.textIfAny(["diff-tree", ...RAW, "-M", from, to], UNLESS_PARTIAL);
  return paired === undefined ? changesBetween(store, from, to) : parseChanges(paired);
}

/** The lines of a unified diff between two blobs. Calls made at the same time share their git processes. */
export function hunksBetween(store: ObjectStore, before: string, after: string): Promise<string[]> {
  return hunksIn(store).load([before, after]);
}

const hunksIn = memoize(
  ({ git }: ObjectStore) =>
    new DataLoader(async (pairs: readonly [string, string][]) => {
      // Git compares two blobs or two trees, so each side becomes a tree whose files are named by number.
      const listing = (side: number) =>
        pairs.map((pair, index) => `100644 blob ${pair[side]}\t${index}\n`).join("");
      const trees = await git.text(["mktree", "--batch"], { input: `${listing(0)}\n${listing(1)}` });
      const options = ["--text", "--ignore-cr-at-eol", "--histogram", "-U6", "--no-renames"];
      const patch = decode(await git.bytes(["diff", ...options, ...trees.split("\n")]));
      const byIndex = new Map(
        patch.split(/(?<=^|\n)diff --git a\//).map((part) => [Number.parseInt(part, 10), splitLines(part)]),
      );
      return pairs.map((_, index) => {
        const lines = byIndex.get(index) ?? [];
        const first = lines.findIndex((line) => line.startsWith("@@"));
        return first < 0 ? [] : lines.slice(first);
      });
    }),
);

export async function messagesIn(store: ObjectStore, range: string): Promise<string[]> {
  return (await store.git.text(["log", "-z", "--format=%B", range, "--"])).split("\0");
}

/** The commits of a range that touch the paths, newest first, without merge commits. */
export function commitsTouching(store: ObjectStore, range: string, pathspecs: string[]) {
  const options = [...PAIR_MOVES, "--topo-order", "--full-history", "--no-merges"];
  return logChanges(store, [...options, range, "--", ...pathspecs]);
}

/** Like `commitsTouching`, but a merged branch counts as one commit. */
export function mergesTouching(
  store: ObjectStore,
  range: string,
  pathspecs: string[],
  { pairMoves = false, most = -1 } = {},
) {
  const options = [...(pairMoves ? PAIR_MOVES : ["--no-renames"]), "--first-parent", "-m"];
  return logChanges(store, [...options, `--max-count=${most}`, range, "--", ...pathspecs]);
}

async function logChanges(store: ObjectStore, args: string[]): Promise<CommitChanges[]> {
  const log = await store.git.text(["log", ...RAW, "--format=%x00%x00%H %P", ...args]);
  return [...log.matchAll(/\0\0(\w+) (\w*)[\w ]*\0(.*?)(?=\0\0\w|$)/gs)].map(
    ([, commit = "", parent, raw = ""]) => ({
      commit,
      parent: parent || undefined,
      changes: parseChanges(raw),
    }),
  );
}

/** The arguments that print the last commit which added or deleted `path`, and its parents. */
function lastCommitThat(did: "A" | "D", tip: string, path: string): string[] {
  return ["log", "-1", "--no-renames", `--diff-filter=${did}`, "--format=%H %P", tip, "--", literal(path)];
}

/**
 * The parent of the commit that last added `path`, or undefined if a shallow history ends before that commit.
 * With `followMoves`, a renamed file is followed back to the commit that added it under its first name.
 */
export async function commitBeforeAdding(
  store: ObjectStore,
  tip: string,
  path: string,
  { followMoves = false } = {},
): Promise<string | undefined> {
  const [commit = "", parent] = (await store.git.text(lastCommitThat("A", tip, path))).split(" ");
  if (store.shallowCommits().has(commit)) return undefined;
  if (!parent || !followMoves) return parent || commit || undefined;
  const from = (await netChanges(store, parent, commit)).find((file) => file.path === path)?.from;
  return from ? commitBeforeAdding(store, parent, from, { followMoves }) : parent;
}

/** The commit that the branch was on at that time. If all fetched commits are later, it is the oldest of them. */
export async function commitAsOf(store: ObjectStore, tip: string, time: Date): Promise<string> {
  const first = (filter: string) => store.git.text(["rev-list", "-1", "--first-parent", filter, tip, "--"]);
  return (await first(`--min-age=${Math.floor(time.getTime() / 1000)}`)) || first("--max-parents=0");
}

/** Where the last commit that removed `path` moved it to, if git can tell. */
export async function lastMoveOf(store: ObjectStore, tip: string, path: string): Promise<string | undefined> {
  const [commit, parent] =
    (await store.git.textIfAny(lastCommitThat("D", tip, path), UNLESS_PARTIAL))?.split(" ") ?? [];
  const changes = commit && parent ? await netChanges(store, parent, commit) : [];
  return changes.find((file) => file.from === path && file.after)?.path;
}

/** The trailers, such as "Co-authored-by: …", of `revisions`; with `path`, only of commits that touch it. */
export async function trailersOf(store: ObjectStore, revisions: string[], path?: string): Promise<string[]> {
  const pathspecs = path ? [literal(path)] : [];
  const log = await store.git.textIfAny(
    ["log", "--format=%(trailers:only,unfold)", ...revisions, "--", ...pathspecs],
    UNLESS_PARTIAL,
  );
  return (log ?? "").split("\n").filter(Boolean);
}

/** When each commit was made, in seconds. */
export async function timesOf(store: ObjectStore, commits: string[]): Promise<Map<string, number>> {
  if (commits.length === 0) return new Map();
  const input = `${commits.join("\n")}\n`;
  const log = await store.git.text(["log", "--no-walk", "--stdin", "--format=%H %ct"], { input });
  return new Map(splitLines(log).map((row) => [row.split(" ")[0] ?? "", Number(row.split(" ")[1])]));
}

/** The commits that touch `path`, oldest first; with `lines`, only those that add or remove one of them. */
export async function commitsChanging(store: ObjectStore, range: string, path: string, lines: string[] = []) {
  const pickaxe = lines.length > 0 ? [`-G${lines.map(escapeRegExp).join("|")}`] : [];
  const options = ["--reverse", "--no-merges", "--no-renames", "-z", "--format=%H %s", ...pickaxe];
  const log = await store.git.text(["log", ...options, range, "--", literal(path)]);
  return [...log.matchAll(/(\w+) ([^\0]*)\0/g)].map(([, commit = "", subject = ""]) => ({ commit, subject }));
}

function parseChanges(raw: string): FileChange[] {
  const entry = /:\d+ \d+ (\w+) (\w+) (?:R\d+\0([^\0]+)|\w)\0([^\0]+)\0/g;
  const blob = (id = "") => (/^0+$/.test(id) ? undefined : id);
  return [...raw.matchAll(entry)].map(([, before, after, movedFrom, path = ""]) => ({
    path,
    from: blob(before) && (movedFrom ?? path),
    before: blob(before),
    after: blob(after),
  }));
}
