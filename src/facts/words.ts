import DataLoader from "dataloader";
import { groupBy, unique } from "../collections.ts";
import { isSource } from "../file-kinds.ts";
import { type Hit, search, wordsMatching } from "../repo/search.ts";
import type { Tree } from "../repo/tree.ts";

/** Looks identifiers up in a tree. Lookups made together share one search. */
export class Words {
  /** Whether some source file is missing from a partial clone, so that absence proves nothing. */
  isPartial = false;

  constructor(private readonly tree: Tree) {}

  occurrences(word: string): Promise<Hit[]> {
    return this.exact.load(word);
  }

  /** Identifiers in code that start or end as `word` does. One slip leaves one of its ends whole. */
  resembling(word: string): Promise<string[]> {
    return this.alike.load(word);
  }

  /** Where a piece of text occurs. */
  literal(text: string): Promise<Hit[]> {
    return this.literals.load(text);
  }

  private readonly literals = new DataLoader(async (texts: readonly string[]) => {
    const { hits } = await search(this.tree, { patterns: texts, syntax: "literal", onlyMatch: true });
    const byText = groupBy(hits, ({ text }) => text);
    return texts.map((text) => byText.get(text.trimEnd()) ?? []);
  });

  private readonly exact = new DataLoader(async (words: readonly string[]) => {
    const { hits, unread, failure } = await search(this.tree, {
      patterns: [words.join("|")],
      syntax: "extended",
      wholeWord: true,
      onlyMatch: true,
    });
    if (failure) throw new Error(`the search of ${this.tree.label} failed (${failure})`);
    if (unread.some(isSource)) this.isPartial = true;
    const byWord = groupBy(hits, ({ text }) => text);
    return words.map((word) => byWord.get(word) ?? []);
  });

  private readonly alike = new DataLoader(async (words: readonly string[]) => {
    const ends = words.map((word) => {
      const length = Math.min(8, Math.max(3, Math.floor(word.length / 2) - 1));
      return { head: word.slice(0, length), tail: word.slice(-length) };
    });
    const any = (parts: string[]) => `(${unique(parts).join("|")})`;
    const pattern = `${any(ends.map(({ head }) => head))}[A-Za-z0-9_]*|[A-Za-z0-9_]*${any(ends.map(({ tail }) => tail))}`;
    const names = await wordsMatching(this.tree, pattern);
    return ends.map(({ head, tail }) => names.filter((name) => name.startsWith(head) || name.endsWith(tail)));
  });
}
