import { posix } from "node:path";
import DataLoader from "dataloader";
import { type Plan, type Reference, type SymbolReference, stepAt } from "../plan/plan.ts";
import { changesBetween } from "../repo/history.ts";
import { ignoredAmong } from "../repo/ignored.ts";
import type { Hit } from "../repo/search.ts";
import type { Tree } from "../repo/tree.ts";
import { groupBy, memoize, once, unique } from "../util/collections.ts";
import { isProse, isSource } from "../util/file-kinds.ts";
import { eitherEndsWith, nameOf } from "../util/paths.ts";
import { CreatedByPlan } from "./created.ts";
import { packagesIn } from "./manifests.ts";
import { PathIndex } from "./path-index.ts";
import type { Siblings } from "./siblings.ts";
import { namesDefinedIn } from "./syntax.ts";
import { WordSearch } from "./word-search.ts";

const MAX_LINES_READ = 200;

/** A plan and one tree: everything that a rule can look up. */
export class RuleContext {
  readonly created: CreatedByPlan;

  private constructor(
    readonly plan: Plan,
    readonly planPath: string,
    readonly siblings: Siblings,
    readonly tree: Tree,
    readonly index: PathIndex,
    readonly words: WordSearch,
    /** The folders of the repository's scoped npm packages, by name without the `@`. */
    private readonly packages: Map<string, string>,
  ) {
    this.created = CreatedByPlan.of(plan);
  }

  /** Looks up the symbols among `references` in one search, before the rules ask for them one by one. */
  static async open(
    { plan, planPath, siblings }: Pick<RuleContext, "plan" | "planPath" | "siblings">,
    tree: Tree,
    references: Reference[],
    words = new WordSearch(tree),
  ): Promise<RuleContext> {
    const names = references.flatMap((reference) =>
      reference.kind === "symbol" && (reference.intent !== "creates" || reference.certainty === "hedged")
        ? [reference.name, ...(reference.owner?.match(/^[A-Z]\w+/) ?? [])]
        : [],
    );
    // Started early, so that git searches while paths are checked. A failure surfaces when a rule awaits it.
    for (const name of names) words.occurrences(name).catch(() => {});
    const isScoped = plan.lines.some((text) => /@[\w-]+\/[\w.-]+\//.test(text));
    const packages = (isScoped ? await packagesIn(tree) : []).filter(({ name }) => name.startsWith("@"));
    const folders = new Map(packages.map(({ name, path }) => [name.slice(1), posix.dirname(path)]));
    return new RuleContext(plan, planPath, siblings, tree, await PathIndex.of(tree), words, folders);
  }

  /** The same plan against another tree. Only the files that differ are searched again. */
  async at(tree: Tree, references: Reference[]): Promise<RuleContext> {
    const changes = await changesBetween(tree.store, this.tree.commit, tree.commit);
    return RuleContext.open(this, tree, references, new WordSearch(tree, { words: this.words, changes }));
  }

  readonly resolve = memoize((written: string) => {
    const inPackage = written.replace(/^[^/]+\/[^/]+/, (name) => this.packages.get(name) ?? name);
    const found = this.index.resolve(inPackage, posix.dirname(this.planPath));
    // If the plan creates `evals/`, then `evals/README.md` is not the root's README.
    const [first = "", ...rest] = written.split("/");
    return found[0] === rest.join("/") && this.created.creationsOfPath(first).length > 0 ? [] : found;
  });

  readonly lines = memoize((path: string) => this.tree.lines(path));

  readonly namedPaths = once(() => this.plan.references.filter((reference) => reference.kind === "path"));
  readonly namedFiles = once(() => unique(this.namedPaths().flatMap(({ subject }) => this.filesAt(subject))));

  /** The source files that the plan names and the tree lacks, and those of them that it means to edit. */
  readonly missingSources = once(() =>
    this.namedPaths().filter(({ subject }) => isSource(subject) && this.resolve(subject).length === 0),
  );
  readonly missingEditedSources = once(() =>
    this.missingSources().filter(({ edits, intent }) => edits && intent === "exists"),
  );

  private readonly pathsByName = once(() => groupBy(this.namedPaths(), ({ subject }) => nameOf(subject)));

  readonly namedFolders = once(() =>
    unique(this.namedPaths().flatMap(({ shape, subject }) => (shape === "folder" ? subject : []))),
  );

  /** The longer spellings of a path: plans often give one in full once, and then only its last part. */
  readonly fullerSpellings = memoize((written: string) =>
    unique(this.mentionsOf(written).map(({ subject }) => subject)).filter(
      (other) => other.length > written.length,
    ),
  );

  /** Everywhere that the plan names this path, in full or by its last part. */
  readonly mentionsOf = memoize((path: string) =>
    (this.pathsByName().get(nameOf(path)) ?? []).filter(({ subject }) => eitherEndsWith(subject, path)),
  );

  /** The steps that change a file, in order. */
  readonly stepsEditing = memoize((path: string) =>
    unique(this.mentionsOf(path).flatMap(({ edits, line }) => (edits && stepAt(this.plan, line)) || [])),
  );

  /** The files that a path can mean; none if it may also mean one that the tree lacks. */
  readonly filesAt = memoize((written: string): string[] => {
    const fuller = this.fullerSpellings(written).map(this.resolve);
    const own = this.resolve(written);
    const isExact = own[0] === written;
    if (isExact && written.includes("/")) return this.index.files.has(written) ? [written] : [];
    if (fuller.some((found) => found.length === 0)) return [];
    return unique([...(isExact ? [written] : []), ...fuller.flat(), ...own]).filter((path) =>
      this.index.files.has(path),
    );
  });

  private readonly symbolsByName = once(() =>
    groupBy(
      this.plan.references.filter((reference) => reference.kind === "symbol"),
      ({ name }) => name,
    ),
  );

  mentionsOfName(name: string): SymbolReference[] {
    return this.symbolsByName().get(name) ?? [];
  }

  /** Whether the `cart` of `cart.total` is one of the repository's modules or types. */
  async owns(owner: string): Promise<boolean> {
    return this.hasModule(owner) || (/^[A-Z]/.test(owner) && (await this.definitionOf(owner)) !== undefined);
  }

  /** Components and classes are often known by their file's name alone. */
  hasModule(name: string): boolean {
    return this.index.withStem(name).some((path) => !isProse(path));
  }

  readonly definitionOf = memoize(async (name: string): Promise<Hit | undefined> => {
    const hits = (await this.words.occurrences(name))
      .filter(({ path }) => !isProse(path))
      .slice(0, MAX_LINES_READ);
    const lines = await Promise.all(
      hits.map(async (hit) => ({ ...hit, text: (await this.lines(hit.path))?.[hit.line - 1] ?? "" })),
    );
    return lines.find(
      ({ text }) => namesDefinedIn(text).includes(name) && !/\b(?:require|import)\b/.test(text),
    );
  });

  isIgnored(path: string): Promise<boolean> {
    return this.ignored.load(path);
  }

  private readonly ignored = new DataLoader(async (paths: readonly string[]) => {
    // Git refuses the whole batch over one path that leaves the tree or enters a submodule.
    const inTree = paths.filter(
      (path) => !/^(?:\/|\.\.|$)/.test(posix.normalize(path)) && !this.index.opaqueParentOf(path),
    );
    const ignored = await ignoredAmong(this.tree, inTree);
    return paths.map((path) => ignored.has(path));
  });

  /** How many files `plan` says it creates, and how many of them are there already. */
  readonly progressOf = memoize((plan: Plan) => {
    const files = CreatedByPlan.of(plan).paths.filter(
      ({ certainty, shape, subject }) => certainty === "stated" && shape === "file" && subject.includes("/"),
    );
    const promised = unique(files.map(({ subject }) => subject));
    return {
      promised: promised.length,
      present: promised.filter((path) => this.resolve(path).length > 0).length,
    };
  });
}
