import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, isAbsolute, join, posix, relative, resolve } from "node:path";
import { glob } from "tinyglobby";
import { isWithin } from "../util/paths.ts";
import { literal } from "./git.ts";
import { type Query, type SearchResult, searchFolder } from "./search.ts";
import { contentOf, type FileContent, MAX_FILE_BYTES, type ObjectStore, TOO_LARGE } from "./tree.ts";

/** Hidden files may hold secrets and caches. The exceptions are folders of packages. */
const HIDDEN = /(?:^|\/)\.(?!(?:pnpm|bun|deno|store)(?:\/|$))/;

interface InstalledFolder {
  /** The path that a model uses for it. */
  name: string;
  real: string;
}

/** Reads installed dependencies, only inside the given folders. All other files are read from git objects. */
export class Installed {
  constructor(
    private readonly store: ObjectStore,
    readonly folders: InstalledFolder[],
  ) {}

  /** Whether a path or a glob starts in one of the folders. */
  covers(path: string): boolean {
    return this.folderOf(path) !== undefined;
  }

  has(path: string): boolean {
    return this.resolve(path) !== undefined;
  }

  read(path: string): FileContent {
    const real = this.resolve(path);
    const stats = real === undefined ? undefined : statSync(real);
    if (!real || !stats?.isFile()) return { unreadable: "is not a file of a dependency" };
    return stats.size > MAX_FILE_BYTES ? TOO_LARGE : contentOf(readFileSync(real));
  }

  /** The files at or under a path. Links below it are not followed. */
  async paths(under: string): Promise<string[]> {
    const real = this.resolve(under);
    if (!real) return [];
    if (statSync(real).isFile()) return [under];
    const files = await glob("**", { cwd: real, dot: true, followSymbolicLinks: false });
    return files
      .filter((file) => !HIDDEN.test(file))
      .map((file) => `${under}/${file}`)
      .sort();
  }

  async search(under: string, query: Query): Promise<SearchResult> {
    const real = this.resolve(under);
    if (!real) return { hits: [], unread: [] };
    const isFile = statSync(real).isFile();
    const result = isFile
      ? await searchFolder(this.store, join(real, ".."), { ...query, within: [literal(basename(real))] })
      : await searchFolder(this.store, real, query);
    const hits = result.hits
      .filter(({ path }) => !HIDDEN.test(path))
      .map((hit) => ({ ...hit, path: isFile ? under : `${under}/${hit.path}` }));
    // Report as unread the linked packages, and the hidden folders that package managers generate.
    const isTop = this.folders.some(({ name }) => name === under);
    const skipped = (isFile ? [] : readdirSync(real, { withFileTypes: true })).filter(
      (entry) => entry.isSymbolicLink() || (isTop && entry.isDirectory() && HIDDEN.test(entry.name)),
    );
    return { ...result, hits, unread: skipped.map(({ name }) => `${under}/${name}`) };
  }

  private folderOf(path: string): InstalledFolder | undefined {
    return this.folders.find(({ name }) => isWithin(path, name));
  }

  /** The real path, if it is a visible file or folder inside one of the folders. */
  private resolve(path: string): string | undefined {
    const folder = this.folderOf(path);
    const real = folder && realPathOf(join(folder.real, path.slice(folder.name.length)));
    const isVisible = (root: string) => {
      const rest = relative(root, real ?? "").replaceAll("\\", "/");
      // `HIDDEN` matches ".." too, which rules out a path outside the folder.
      return !isAbsolute(rest) && !HIDDEN.test(rest);
    };
    return real && this.folders.some((other) => isVisible(other.real)) ? real : undefined;
  }
}

/**
 * The folders that `patterns` name, as paths or globs from `root`. A folder behind a symlink is left out, since a
 * repository can commit a link to anywhere. A folder outside `root` is kept only with `mayLeaveRoot`.
 */
export async function findFolders(
  root: string,
  patterns: string[],
  mayLeaveRoot: boolean,
): Promise<InstalledFolder[]> {
  const realRoot = realpathSync(root);
  const folders: InstalledFolder[] = [];
  for (const written of patterns) {
    const pattern = posix.normalize(written).replace(/(?:\/\*\*|\/)$/, "");
    const isOutside = /^(?:~\/|\.\.\/)/.test(pattern) || isAbsolute(pattern);
    if (isOutside && !mayLeaveRoot) continue;
    const inHome = pattern.startsWith("~/");
    const cwd = inHome ? homedir() : realRoot;
    const options = {
      cwd,
      absolute: isAbsolute(pattern),
      dot: true,
      onlyDirectories: true,
      expandDirectories: false,
      followSymbolicLinks: false,
    };
    const fromCwd = pattern.replace(/^~\//, "");
    const names = /[*?{]/.test(pattern) ? await glob(fromCwd, options) : [fromCwd];
    for (const name of names.map((found) => found.replace(/\/$/, "")).sort()) {
      const real = realPathOf(resolve(cwd, name));
      if (!real || !statSync(real).isDirectory() || /(?:^|\/)\.git(?:\/|$)/i.test(name)) continue;
      if (isOutside || (real === resolve(cwd, name) && real.startsWith(join(realRoot, "/"))))
        folders.push({ name: inHome ? `~/${name}` : name, real });
    }
  }
  return folders;
}

function realPathOf(path: string): string | undefined {
  try {
    return realpathSync(path);
  } catch {
    return undefined;
  }
}
