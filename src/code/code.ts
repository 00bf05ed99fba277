import { posix } from "node:path";
import DataLoader from "dataloader";
import { changesBetween } from "../repo/history.ts";
import { IgnoreRules } from "../repo/ignored.ts";
import type { Hit } from "../repo/search.ts";
import type { Tree } from "../repo/tree.ts";
import { flatMapAsync, memoize } from "../util/collections.ts";
import { namesDefinedIn } from "../util/definitions.ts";
import { isProse, isTest } from "../util/file-kinds.ts";
import { PathIndex } from "./path-index.ts";
import { isTodoComment } from "./todos.ts";
import { WordSearch } from "./word-search.ts";

const MAX_LINES_READ = 200;

/** Looks up paths, words and definitions in one tree. Concurrent lookups share one git process. */
export class Code {
  private constructor(
    readonly tree: Tree,
    readonly index: PathIndex,
    readonly words: WordSearch,
    private readonly ignoreRules: IgnoreRules,
  ) {}

  /** Starts searching for `names` while the tree is listed. A failed search throws later, when a name is looked up. */
  static async open(
    tree: Tree,
    names: string[] = [],
    ignoreRules = new IgnoreRules(),
    words = new WordSearch(tree),
  ): Promise<Code> {
    for (const name of names) words.occurrences(name).catch(() => {});
    return new Code(tree, await PathIndex.of(tree), words, ignoreRules);
  }

  /** Opens another tree. Its searches read only the files that differ from this tree's. */
  readonly at = memoize(async (tree: Tree): Promise<Code> => {
    const changes = await changesBetween(tree.store, this.tree.commit, tree.commit);
    const changed = changes.map(({ path }) => path);
    return Code.open(tree, [], this.ignoreRules, new WordSearch(tree, this.words, changed));
  });

  readonly lines = memoize((path: string) => this.tree.lines(path));
  readonly linesOf = (paths: string[]) => flatMapAsync(paths, async (path) => (await this.lines(path)) ?? []);

  /** Where a word occurs, outside prose documents. */
  readonly occurrences = memoize(async (word: string) =>
    (await this.words.occurrences(word)).filter(({ path }) => !isProse(path)),
  );

  /** Up to 200 lines of code that have a word, each with its whole text. `occurrences` has all the places. */
  async linesWith(word: string): Promise<Hit[]> {
    const whole = async (hit: Hit) => ({ ...hit, text: (await this.lines(hit.path))?.[hit.line - 1] ?? "" });
    return Promise.all((await this.occurrences(word)).slice(0, MAX_LINES_READ).map(whole));
  }

  readonly definitionOf = memoize(async (name: string): Promise<Hit | undefined> => {
    const lines = (await this.linesWith(name)).filter(({ text }) => !/\b(?:require|import)\b/.test(text));
    const found = lines.filter(({ text }) => namesDefinedIn(text).includes(name));
    return found.find(({ path }) => !isTest(path)) ?? found[0];
  });

  /** Whether the code has a name. A TODO comment that mentions the name does not count. */
  async hasName(name: string): Promise<boolean> {
    const { length } = await this.occurrences(name);
    return length > 3 || (await this.linesWith(name)).some(({ text }) => !isTodoComment(text));
  }

  /** Components and classes are often known by their file's name alone. */
  hasModule(name: string): boolean {
    return this.index.withStem(name).some((path) => !isProse(path));
  }

  /** Why the tree would not show a path even if it exists. */
  async whyHidden(path: string): Promise<string | undefined> {
    const opaque = this.index.opaqueParentOf(path);
    if (opaque) return `it may be in the submodule or symlink ${opaque}`;
    // Git refuses the whole batch if one path is outside the tree.
    const isInTree = !/^(?:\/|\.\.|$)/.test(posix.normalize(path));
    return isInTree && (await this.ignored.load(path)) ? "git ignores it" : undefined;
  }

  private readonly ignored = new DataLoader(async (paths: readonly string[]) => {
    const ignored = await this.ignoreRules.ignoredAmong(this.tree, [...paths]);
    return paths.map((path) => ignored.has(path));
  });
}
