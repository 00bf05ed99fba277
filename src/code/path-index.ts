import { posix } from "node:path";
import type { Entry, Tree } from "../repo/tree.ts";
import { groupBy, memoize, once, unique } from "../util/collections.ts";
import {
  endsWithPath,
  folded,
  folderOf,
  isWithin,
  nameOf,
  stemOf,
  withoutLeadingParents,
} from "../util/paths.ts";

/** Finds files and folders by the partial paths that plans give. */
export class PathIndex {
  static readonly of = memoize(async (tree: Tree) => new PathIndex(await tree.entries()));

  readonly folders = new Set<string>();
  readonly submodules: string[] = [];
  /** Submodules and symlinks, whose contents cannot be seen. */
  private readonly opaque: string[] = [];
  private readonly byName: Map<string, string[]>;

  private constructor(readonly files: Map<string, Entry>) {
    for (const [path, { kind }] of files) {
      if (kind !== "file") this.opaque.push(path);
      if (kind === "submodule") this.submodules.push(path);
      for (let at = folderOf(path); at !== "." && !this.folders.has(at); at = folderOf(at))
        this.folders.add(at);
    }
    this.byName = groupBy([...files.keys(), ...this.folders], (path) => nameOf(path).normalize("NFKC"));
  }

  private readonly byStem = once(() => groupBy(this.files.keys(), (path) => folded(stemOf(path))));
  private readonly byFolder = once(() => groupBy([...this.files.keys(), ...this.folders], folderOf));

  readonly withStem = (stem: string) => this.byStem().get(folded(stem)) ?? [];
  readonly withName = (name: string) => this.byName.get(name) ?? [];
  readonly childrenOf = (folder: string) => this.byFolder().get(folder) ?? [];
  readonly has = (path: string) => this.files.has(path) || this.folders.has(path);

  endingIn(tail: string): string[] {
    return this.withName(nameOf(tail)).filter((path) => endsWithPath(path.normalize("NFKC"), tail));
  }

  opaqueParentOf(path: string): string | undefined {
    return this.opaque.find((parent) => isWithin(path, parent));
  }

  /** Every path that `written` can mean in a plan in `planFolder`, likeliest first. */
  resolve(written: string, planFolder: string): string[] {
    const path = withoutLeadingParents(posix.normalize(written));
    const beside = posix.join(planFolder, written);
    const exact = (written.startsWith("../") ? [beside, path] : [path, beside]).filter(this.has);
    const found = unique([...exact, ...this.endingIn(path)]);
    if (found.length > 0) return found;
    // TypeScript imports `../cart.ts` as `../cart.js`.
    if (/^\.\.\/.*\.js$/.test(written)) return this.resolve(written.replace(/js$/, "ts"), planFolder);

    // The author's home folder, or the name of their checkout, may come first.
    const segments = path.split("/");
    const isKnownStart = this.withName(segments[0] ?? "").length > 0;
    const prefixes = written.startsWith("/") ? segments.length - 1 : isKnownStart ? 0 : 1;
    for (let dropped = 1; dropped <= prefixes; dropped++) {
      const rest = segments.slice(dropped).join("/");
      if (this.has(rest)) return [rest];
    }
    return [];
  }
}
