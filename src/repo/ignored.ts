import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { lstat } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import { filterAsync, memoize } from "../util/collections.ts";
import { hasKnownExtension } from "../util/file-kinds.ts";
import { Git } from "./git.ts";
import type { Tree } from "./tree.ts";

/** Git's ignore rules, except those that no tree in `before` has, so that a change cannot hide a missing file. */
export class IgnoreRules {
  /** Whether an added rule would have hidden a path that was asked about. */
  hasAddedRule = false;

  constructor(private readonly before: Tree[] = []) {}

  async ignoredAmong(tree: Tree, paths: string[]): Promise<Set<string>> {
    const ignored = await ignoredAmong(tree, paths);
    if (this.before.length === 0 || this.before.includes(tree)) return ignored;
    const { workTree } = tree;
    const mayBeOnDisk = async (path: string) =>
      workTree && (existsSync(join(workTree, path)) || (await linkOn(path, workTree)));
    const absent = await filterAsync(ignored, async (path) => !(await mayBeOnDisk(path)));
    // Only committed rules are compared, since a change cannot add to the user's global or local rules.
    const [now, ...earlier] = await Promise.all(
      [tree, ...this.before].map((one) => ignoredAmong(one, absent, { onlyByTree: true })),
    );
    const added = absent.filter((path) => now?.has(path) && !earlier.some((paths) => paths.has(path)));
    this.hasAddedRule ||= added.length > 0;
    return new Set([...ignored].filter((path) => !added.includes(path)));
  }
}

/** The paths that git would ignore, as a file or as a folder. */
export async function ignoredAmong(
  tree: Tree,
  paths: string[],
  { onlyByTree = false } = {},
): Promise<Set<string>> {
  const workTree = onlyByTree ? undefined : tree.workTree;
  if (paths.length === 0 || (!workTree && (await ignoreFilesIn(tree)).length === 0)) return new Set();
  // Git refuses a path through a symlink on disk, such as a linked `node_modules`, so the link itself is checked.
  const links = new Map(
    await Promise.all(paths.map(async (path) => [path, workTree && (await linkOn(path, workTree))] as const)),
  );
  // "./" keeps a leading colon from being read as pathspec magic. A path with a file extension is not also tried
  // as a folder, since an ignore file that starts with "*" matches every path that ends in a slash.
  const spellings = (path: string) => (hasKnownExtension(path) ? [path] : [path, `${path}/`]);
  const input = [...links]
    .flatMap(([path, link]) => (link ? link : spellings(path)))
    .map((path) => `./${path}\0`)
    .join("");
  const command = ["check-ignore", "--no-index", "-z", "--stdin"];
  // Only the working tree knows the user's global and local rules.
  const output = workTree
    ? await new Git(workTree).textIfAny(command, { input })
    : await tree.store.git.textIfAny(["-C", await writeIgnoreFiles(tree), "--work-tree=.", ...command], {
        input,
      });
  const ignored = new Set(output?.split("\0").map((path) => path.replace(/^\.\/|\/$/g, "")));
  return new Set(paths.filter((path) => ignored.has(links.get(path) || path)));
}

/** The first part of a path that is a symlink. */
async function linkOn(path: string, root: string): Promise<string | undefined> {
  let reached = "";
  for (const name of path.split("/")) {
    reached = posix.join(reached, name);
    // A path from a plan may be invalid or unreadable. It is then treated as no symlink, and git decides.
    const found = await lstat(join(root, reached)).catch(() => undefined);
    if (!found?.isDirectory()) return found?.isSymbolicLink() ? reached : undefined;
  }
  return undefined;
}

const ignoreFilesIn = memoize(async (tree: Tree) =>
  (await tree.paths()).filter(
    // A hand-made tree can hold ".." entries.
    (path) => /(?:^|\/)\.gitignore$/.test(path) && !path.split(/[\\/]/).includes(".."),
  ),
);

async function writeIgnoreFiles(tree: Tree): Promise<string> {
  const folder = mkdtempSync(join(tree.store.folder, "ignore-"));
  await Promise.all(
    (await ignoreFilesIn(tree)).map(async (path) => {
      const lines = (await tree.lines(path)) ?? [];
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), `${lines.join("\n")}\n`);
    }),
  );
  return folder;
}
