import * as z from "zod";
import { pathMatcher } from "../../config/globs.ts";
import { isInPackage, type PinnedPackages } from "../../dependencies/published.ts";
import { literal } from "../../repo/git.ts";
import type { Installed } from "../../repo/installed.ts";
import { type Query, type SearchResult, trySearch } from "../../repo/search.ts";
import type { FileContent, Tree } from "../../repo/tree.ts";

/** A search of up to this many files passes their paths to git, so that git reads no other files. */
const MAX_PATHSPECS = 200;
const SEARCH_LIMITS = { timeoutMs: 30_000, maxBytes: 2 ** 25 };

export const cleanPath = (path: string) => path.trim().replaceAll("\\", "/").replace(/^\.\//, "");
const cleanGlob = (glob: string) => cleanPath(glob).replace(/(?:^\.|\/)$/, "");

/** As in ripgrep, a glob with no slash matches at any depth. A literal path such as `app/[id]` also matches. */
export function globMatcher(glob: string): (path: string) => boolean {
  const clean = cleanGlob(glob);
  if (clean === "") return () => true;
  const matches = pathMatcher([clean.includes("/") ? clean : `**/${clean}`]);
  return (path) => path === clean || path.startsWith(`${clean}/`) || matches(path);
}

/** The folders before a glob's first wildcard: `src/cart` for `src/cart/*.ts`. */
export const fixedPartOf = (glob: string) => cleanGlob(glob).replace(/(?:^|\/)[^/]*[*?{].*/s, "");

const lookupSchema = z.union([
  z.tuple([z.enum(["read", "paths"]), z.string()]),
  z.tuple([
    z.literal("search"),
    z.string(),
    z.object({
      patterns: z.array(z.string()).readonly(),
      syntax: z.enum(["literal", "extended", "perl"]),
      ignoreCase: z.boolean().optional(),
      wholeWord: z.boolean().optional(),
      onlyMatch: z.boolean().optional(),
    }),
  ]),
]);
type Lookup = z.output<typeof lookupSchema>;

/** Documents that are read from a different tree than the code. */
interface Overlays {
  /** Documents that were added together with the plan, and are not part of its implementation. */
  head?: { tree: Tree; paths: string[] };
  /** The project's conventions. They come from the base branch, so that a change cannot rewrite its own rules. */
  base?: { tree: Tree; paths: string[] };
}

/** Everything that a model can read: one tree, and the dependencies. A path's first folders decide which is read. */
export class Codebase {
  /** Each read, listing and search so far, as JSON that `replay` accepts. */
  readonly lookups = new Set<string>();

  constructor(
    readonly tree: Tree,
    readonly installed?: Installed,
    readonly overlays: Overlays = {},
    readonly published?: PinnedPackages,
  ) {}

  /** Says where a path is read from. Undefined means the main tree. */
  originOf(path: string): "installed" | keyof Overlays | undefined {
    if (this.isPublished(path) || this.installed?.covers(cleanPath(path))) return "installed";
    return (["base", "head"] as const).find((name) => this.overlays[name]?.paths.includes(cleanPath(path)));
  }

  async read(path: string): Promise<FileContent> {
    this.record(["read", path]);
    const origin = this.originOf(path);
    const tree = (origin && origin !== "installed" && this.overlays[origin]?.tree) || this.tree;
    const dependency = await this.dependencyAt(path);
    return dependency && "unreadable" in dependency ? dependency : (dependency ?? tree).read(cleanPath(path));
  }

  /** If a glob points into a package that cannot be fetched, says why. */
  async whyUnavailable(glob: string): Promise<string | undefined> {
    const dependency = await this.dependencyAt(glob);
    return dependency && "unreadable" in dependency ? `${glob} ${dependency.unreadable}` : undefined;
  }

  async noteOnVersions(glob: string): Promise<string> {
    return (this.isPublished(glob) && (await this.published?.noteOnVersions(cleanPath(glob)))) || "";
  }

  /** The folder in which the source of the named dependency can be read, if there is one. */
  async sourceOf(name: string): Promise<string | undefined> {
    if (!name) return undefined;
    const paths = this.installed?.folders.map((folder) => `${folder.name}/${name}`);
    return (await this.published?.sourceOf(name)) ?? paths?.find((path) => this.installed?.has(path));
  }

  /** Adds the pinned version to a path in a fetched package, so that the path always means the same text. */
  async exactPathOf(path: string): Promise<string | undefined> {
    return this.isPublished(path) ? this.published?.exactPathOf(cleanPath(path)) : path;
  }

  async lines(path: string): Promise<string[] | undefined> {
    const content = await this.read(path);
    return "lines" in content ? content.lines : undefined;
  }

  paths(glob: string): Promise<string[]> {
    this.record(["paths", glob]);
    return this.scopeOf(glob);
  }

  /**
   * Like `paths`, for a listing that the model never sees. It is not recorded, so a new file does not prevent reuse.
   */
  async scopeOf(glob: string): Promise<string[]> {
    const dependency = await this.dependencyAt(glob);
    if (dependency && "unreadable" in dependency) return [];
    const paths = await (dependency?.paths(fixedPartOf(glob)) ?? this.tree.paths());
    return paths.filter(globMatcher(glob));
  }

  async search(query: Query, glob: string): Promise<SearchResult> {
    this.record(["search", glob, query]);
    const limited = { ...query, ...SEARCH_LIMITS };
    const dependency = await this.dependencyAt(glob);
    if (dependency && "unreadable" in dependency) return { hits: [], unread: [glob] };
    const { hits, unread, failure } = await (dependency?.search(fixedPartOf(glob), limited) ??
      this.searchTree(limited, glob));
    const inScope = globMatcher(glob);
    return {
      hits: hits.filter(({ path }) => inScope(path)),
      unread: dependency ? unread : unread.filter(inScope),
      failure,
    };
  }

  /** Repeats a recorded lookup. The plan's own file is left out, because the tree may have an old draft of it. */
  async replay(lookup: string, planPath: string): Promise<unknown> {
    const parsed = lookupSchema.safeParse(JSON.parse(lookup)).data;
    if (!parsed) return "unknown";
    // A published version never changes, so it need not be fetched again.
    if (this.isPublished(parsed[1])) return (await this.exactPathOf(parsed[1])) ?? "not pinned";
    const unrecorded = new Codebase(this.tree, this.installed, this.overlays);
    if (parsed[0] === "search") {
      const { hits, failure } = await unrecorded.search(parsed[2], parsed[1]);
      return failure ? "failed" : hits.filter(({ path }) => path !== planPath);
    }
    if (parsed[0] === "paths") return (await this.scopeOf(parsed[1])).filter((path) => path !== planPath);
    return cleanPath(parsed[1]) === planPath ? "the plan" : unrecorded.read(parsed[1]);
  }

  private record(lookup: Lookup): void {
    this.lookups.add(JSON.stringify(lookup));
  }

  private async searchTree(query: Query, glob: string): Promise<SearchResult> {
    const scope = await this.scopeOf(glob);
    const within = scope.length <= MAX_PATHSPECS ? scope.map(literal) : undefined;
    return scope.length > 0 ? trySearch(this.tree, { ...query, within }) : { hits: [], unread: [] };
  }

  private isPublished(pathOrGlob: string): boolean {
    return this.published !== undefined && isInPackage(cleanPath(pathOrGlob));
  }

  private async dependencyAt(pathOrGlob: string): Promise<Installed | { unreadable: string } | undefined> {
    const path = cleanPath(pathOrGlob);
    if (this.isPublished(path)) return this.published?.open(path);
    return this.installed?.covers(path) ? this.installed : undefined;
  }
}
