import DataLoader from "dataloader";
import { literal } from "../repo/git.ts";
import type { FileChange } from "../repo/history.ts";
import { type Hit, search, wordsWithEnds } from "../repo/search.ts";
import type { Tree } from "../repo/tree.ts";
import { firstIndex, groupBy, unique } from "../util/collections.ts";
import { isSource } from "../util/file-kinds.ts";

/** A longer list of paths would not fit on a Windows command line. */
const MAX_CHARACTERS = 24_000;
const BYTE_ORDER_MARK = String.raw`^\xff\xfe|^\xfe\xff`;
const NEIGHBOURS = 50;

/** The search of another tree, and the files in which that tree differs. */
interface BaseSearch {
  words: WordSearch;
  changes: FileChange[];
}

/** Looks identifiers up in a tree. Lookups made together share one search. */
export class WordSearch {
  private readonly unread = new Set<string>();
  private readonly utf16Files = new Set<string>();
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

  /** A UTF-16 file that has a word which a search has missed. Git compares bytes, and so cannot see it there. */
  async utf16FileWith(word: string): Promise<string | undefined> {
    for (const path of [...(this.base?.words.utf16Files ?? []), ...this.utf16Files]) {
      const bytes = await this.tree.bytesIfAny(path);
      // Whichever the byte order, a NUL byte lies between each two letters.
      if (bytes?.includes([...word].join("\0"))) return path;
    }
    return undefined;
  }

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
      // Here it costs nothing, where a search of its own would read the whole tree again.
      orPattern: BYTE_ORDER_MARK,
      onlyMatch: true,
      within: this.base?.pathspecs,
    });
    for (const path of unread.filter(isSource)) this.unread.add(path);
    const byWord = groupBy(hits, ({ text }) => text);
    for (const { path, line } of byWord.get("\ufffd\ufffd") ?? []) if (line === 1) this.utf16Files.add(path);
    return words.map((word) => byWord.get(word) ?? []);
  });

  private readonly similar = new DataLoader(async (words: readonly string[]) => {
    const ends = words.map((word) => {
      const length = Math.min(8, Math.max(3, Math.floor(word.length / 2) - 1));
      return { head: word.slice(0, length), tail: word.slice(-length) };
    });
    const [heads, tails] = [ends.map(({ head }) => head), ends.map(({ tail }) => tail)];
    const names = await wordsWithEnds(this.tree, { heads, tails }, this.base?.pathspecs);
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
