import DataLoader from "dataloader";
import { literal } from "../repo/git.ts";
import type { FileChange } from "../repo/history.ts";
import { type Hit, search, trySearch, wordsWithEnds } from "../repo/search.ts";
import type { Tree } from "../repo/tree.ts";
import { firstIndex, groupBy, unique } from "../util/collections.ts";
import { isSource } from "../util/file-kinds.ts";

/** A longer list of paths would not fit on a Windows command line. */
const MAX_CHARACTERS = 24_000;
const NEIGHBOURS = 50;

/** The search of another tree, and the files in which that tree differs. */
interface BaseSearch {
  words: WordSearch;
  changes: FileChange[];
}

/** Looks identifiers up in a tree. Lookups made together share one search. */
export class WordSearch {
  private readonly unread = new Set<string>();
  private hasUtf16 = false;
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

  /** After `resembling`: a UTF-16 file that has the word. Git compares bytes, so no other search sees it there. */
  async utf16FileWith(word: string): Promise<string | undefined> {
    return this.hasUtf16 || this.base?.words.hasUtf16 ? this.wide.load(word) : undefined;
  }

  private readonly wide = new DataLoader(async (words: readonly string[]) => {
    // Whichever the byte order, a NUL byte lies between each two letters.
    const patterns = [String.raw`(?:\w\x00){2,}\w`];
    const { hits } = await trySearch(this.tree, { patterns, syntax: "perl", onlyMatch: true });
    const paths = new Map(hits.map(({ text, path }) => [text.replaceAll("\0", ""), path]));
    return words.map((word) => paths.get(word));
  });

  private readonly literals = new DataLoader(async (texts: readonly string[]) => {
    const { hits } = await search(this.tree, { patterns: texts, syntax: "literal", onlyMatch: true });
    const byText = groupBy(hits, ({ text }) => text);
    return texts.map((text) => byText.get(text.trimEnd()) ?? []);
  });

  private readonly exact = new DataLoader(async (words: readonly string[]) => {
    const { hits, unread } = await search(this.tree, {
      patterns: words,
      syntax: "literal",
      wholeWord: true,
      onlyMatch: true,
      within: this.base?.pathspecs,
    });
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
    const { names, hasUtf16 } = await wordsWithEnds(this.tree, { heads, tails }, this.base?.pathspecs);
    this.hasUtf16 ||= hasUtf16;
    const [forwards, backwards] = [names.toSorted(), names.map(reversed).sort()];
    return words.map((word, index) => [
      ...neighboursOf(word, forwards).filter((name) => name.startsWith(heads[index] ?? "")),
      ...neighboursOf(reversed(word), backwards)
        .map(reversed)
        .filter((name) => name.endsWith(tails[index] ?? "")),
    ]);
  });
}

const reversed = (word: string) => [...word].reverse().join("");

/** The names that share the longest start with a word. Comparing it with all would be quadratic where many share one. */
function neighboursOf(word: string, sorted: string[]): string[] {
  const place = firstIndex(sorted, (name) => name >= word);
  return sorted.slice(Math.max(0, place - NEIGHBOURS), place + NEIGHBOURS);
}
