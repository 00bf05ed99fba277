import DataLoader from "dataloader";
import { literal } from "../repo/git.ts";
import type { FileChange } from "../repo/history.ts";
import { type Hit, search, wordsWithEnds } from "../repo/search.ts";
import type { Tree } from "../repo/tree.ts";
import { groupBy, unique } from "../util/collections.ts";
import { isSource } from "../util/file-kinds.ts";

/** A longer list of paths would not fit on a Windows command line. */
const MAX_CHARACTERS = 24_000;

/** The search of another tree, and the files in which that tree differs. */
interface BaseSearch {
  words: WordSearch;
  changes: FileChange[];
}

/** Looks identifiers up in a tree. Lookups made together share one search. */
export class WordSearch {
  private readonly unread = new Set<string>();
  /** If set, only the changed files are searched, and the other results are reused. */
  private readonly base: { words: WordSearch; changed: Set<string>; pathspecs: string[] } | undefined;

  constructor(
    private readonly tree: Tree,
    from?: BaseSearch,
  ) {
    const paths = from?.changes.map(({ path }) => path) ?? [];
    const pathspecs = paths.map(literal);
    const joined = pathspecs.join(" ");
    // A name that is not UTF-8 cannot be given back to git.
    if (from && joined !== "" && joined.length <= MAX_CHARACTERS && !joined.includes("\ufffd"))
      this.base = { words: from.words, changed: new Set(paths), pathspecs };
  }

  /** Whether some source file is missing from a partial clone, so that absence proves nothing. */
  get isPartial(): boolean {
    const { base, unread } = this;
    return unread.size > 0 || (!!base && [...base.words.unread].some((path) => !base.changed.has(path)));
  }

  async occurrences(word: string): Promise<Hit[]> {
    const { base } = this;
    if (!base) return this.exact.load(word);
    const [fresh, reused] = await Promise.all([this.exact.load(word), base.words.occurrences(word)]);
    return [...fresh, ...reused.filter(({ path }) => !base.changed.has(path))].sort(
      (a, b) => Number(a.path > b.path) - Number(a.path < b.path),
    );
  }

  /** Identifiers in code that start or end as `word` does. One typo leaves one of the ends intact. */
  async resembling(word: string): Promise<string[]> {
    const found = await Promise.all([this.similar.load(word), this.base?.words.resembling(word) ?? []]);
    return unique(found.flat()).filter((other) => other !== word);
  }

  /** Where a piece of text occurs. */
  literal(text: string): Promise<Hit[]> {
    return this.literals.load(text);
  }

  /** The UTF-16 files that have a word. There, a NUL byte follows each of its letters. */
  inUtf16(word: string): Promise<string[]> {
    return this.wide.load(word);
  }

  private readonly wide = new DataLoader(async (words: readonly string[]) => {
    const patterns = [words.map((word) => [...word].join(String.raw`\x00`)).join("|")];
    const { hits } = await search(this.tree, { patterns, syntax: "perl", onlyMatch: true });
    return words.map((word) =>
      hits.filter(({ text }) => text.includes([...word].join("\0"))).map(({ path }) => path),
    );
  });

  private readonly literals = new DataLoader(async (texts: readonly string[]) => {
    const { hits } = await search(this.tree, { patterns: texts, syntax: "literal", onlyMatch: true });
    const byText = groupBy(hits, ({ text }) => text);
    return texts.map((text) => byText.get(text.trimEnd()) ?? []);
  });

  private readonly exact = new DataLoader(async (words: readonly string[]) => {
    const { hits, unread, failure } = await search(this.tree, {
      patterns: words,
      syntax: "literal",
      wholeWord: true,
      onlyMatch: true,
      within: this.base?.pathspecs,
    });
    if (failure) throw new Error(`the search of ${this.tree.label} failed (${failure})`);
    for (const path of unread.filter(isSource)) this.unread.add(path);
    const byWord = groupBy(hits, ({ text }) => text);
    return words.map((word) => byWord.get(word) ?? []);
  });

  private readonly similar = new DataLoader(async (words: readonly string[]) => {
    const ends = words.map((word) => {
      const length = Math.min(8, Math.max(3, Math.floor(word.length / 2) - 1));
      return { head: word.slice(0, length), tail: word.slice(-length) };
    });
    const [heads, tails] = [ends.map(({ head }) => head), ends.map(({ tail }) => tail)];
    const names = await wordsWithEnds(this.tree, { heads, tails }, this.base?.pathspecs);
    return ends.map(({ head, tail }) => names.filter((name) => name.startsWith(head) || name.endsWith(tail)));
  });
}
