import DataLoader from "dataloader";
import { literal } from "../repo/git.ts";
import { type Hit, search, trySearch, wordsWithEnds } from "../repo/search.ts";
import type { Tree } from "../repo/tree.ts";
import { firstIndex, groupBy } from "../util/collections.ts";
import { isSource } from "../util/file-kinds.ts";
import { nearestName } from "./similar.ts";

/** A longer list of paths would not fit on a Windows command line. */
const MAX_CHARACTERS = 24_000;
const NEIGHBOURS = 50;

/** Looks identifiers up in a tree. Concurrent lookups share one search. */
export class WordSearch {
  private readonly unread = new Set<string>();
  private hasUtf16 = false;
  /** If set, only the changed files are searched, and the other results are reused. */
  private readonly base: { words: WordSearch; changed: Set<string>; pathspecs: string[] } | undefined;

  /** `words` is the search of another tree, which differs from this one in the `changed` files. */
  constructor(
    private readonly tree: Tree,
    words?: WordSearch,
    changed: string[] = [],
  ) {
    const pathspecs = changed.map(literal);
    const joined = pathspecs.join(" ");
    // A name that is not UTF-8 cannot be given back to git.
    if (words && joined !== "" && joined.length <= MAX_CHARACTERS && !joined.includes("\ufffd"))
      this.base = { words, changed: new Set(changed), pathspecs };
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
    const hits = [...fresh, ...reused.filter(({ path }) => !base.changed.has(path))];
    return hits.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
  }

  /** The identifier that was probably meant by a word that is not in the tree. */
  async nearest(word: string): Promise<string | undefined> {
    const found = await Promise.all([this.similar.load(word), this.base?.words.similar.load(word) ?? []]);
    const others = found.flat().filter((other) => other !== word);
    return nearestName(word, others);
  }

  /** The files that have a piece of text. */
  readonly filesWith = (text: string) => this.literals.load(text);

  /**
   * Finds a UTF-16 file with the word, which other searches miss. Call `nearest` first, since it detects such files.
   */
  async utf16FileWith(word: string): Promise<string | undefined> {
    return this.hasUtf16 || this.base?.words.hasUtf16 ? this.wide.load(word) : undefined;
  }

  private readonly wide = new DataLoader(async (words: readonly string[]) => {
    // In either byte order, UTF-16 has a NUL byte between each two ASCII letters.
    const patterns = [String.raw`(?:\w\x00){2,}\w`];
    const { hits } = await trySearch(this.tree, { patterns, syntax: "perl", onlyMatch: true });
    const paths = new Map(hits.map(({ text, path }) => [text.replaceAll("\0", ""), path]));
    return words.map((word) => paths.get(word));
  });

  private readonly literals = new DataLoader(async (texts: readonly string[]) => {
    const { hits } = await search(this.tree, { patterns: texts, syntax: "literal", onlyMatch: true });
    const byText = groupBy(hits, ({ text }) => text);
    return texts.map((text) => (byText.get(text.trimEnd()) ?? []).map(({ path }) => path));
  });

  private readonly exact = new DataLoader(async (patterns: readonly string[]) => {
    const query = { patterns, wholeWord: true, onlyMatch: true, within: this.base?.pathspecs };
    const { hits, unread } = await search(this.tree, { ...query, syntax: "literal" });
    for (const path of unread.filter(isSource)) this.unread.add(path);
    const byWord = groupBy(hits, ({ text }) => text);
    return patterns.map((word) => byWord.get(word) ?? []);
  });

  /** Identifiers that start or end as a word does. One typo leaves one of the ends intact. */
  private readonly similar = new DataLoader(async (words: readonly string[]) => {
    const reach = (word: string) => Math.min(8, Math.max(3, Math.floor(word.length / 2) - 1));
    const ends = {
      heads: words.map((it) => it.slice(0, reach(it))),
      tails: words.map((it) => it.slice(-reach(it))),
    };
    const { names, hasUtf16 } = await wordsWithEnds(this.tree, ends, this.base?.pathspecs);
    this.hasUtf16 ||= hasUtf16;
    const [forwards, backwards] = [names.toSorted(), names.map(reversed).sort()];
    return words.map((it) => [
      ...neighboursOf(it, forwards),
      ...neighboursOf(reversed(it), backwards).map(reversed),
    ]);
  });
}

const reversed = (word: string) => [...word].reverse().join("");

/** The names that share the longest start with a word. Comparing each word with every name would be quadratic. */
function neighboursOf(word: string, sorted: string[]): string[] {
  const place = firstIndex(sorted, (name) => name >= word);
  return sorted.slice(Math.max(0, place - NEIGHBOURS), place + NEIGHBOURS);
}
