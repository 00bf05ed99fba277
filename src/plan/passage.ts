import { memoize } from "../util/collections.ts";
import type { Box } from "./boxes.ts";
import type { Range } from "./plan.ts";

/** Replaces a mention in a passage's prose, so that words in code are not read as the plan's own. */
export const SLOT = "\ufffc";
/** Separates the cells of a table row. */
export const CELL = "\u241f";

/** A code span, a link, or a path or call that is written without backticks (`isBare`). */
export interface Mention {
  text: string;
  line: number;
  /** The position of its `SLOT` in the prose. */
  offset: number;
  isBare: boolean;
}

export interface Text {
  line: number;
  prose: string;
  mentions: Mention[];
  /** The offsets in the prose at which further lines of the plan begin. */
  breaks: number[];
}

/** One statement of the plan: a heading, list item, table row, paragraph or labelled line. */
export interface Passage extends Text {
  headings: Passage[];
  /** For a list item, the passage that introduces its list. */
  leadIn?: Passage;
  headingLevel?: number;
  listDepth?: number;
  /** The number of an item in a numbered list. */
  ordinal?: string;
  box?: Box;
  /** The XML tag or front-matter key that contains the passage. */
  field?: string;
  /** For a table row, the column headings. */
  columns?: string[];
}

export interface Fence extends Range {
  language: string;
  code: string[];
  /** The passage just above the block, unless another block is in between. */
  leadIn?: Passage;
  next?: Passage;
}

export interface Markup {
  passages: Passage[];
  fences: Fence[];
}

export function wordsOf({ prose, mentions }: Text): string {
  let index = 0;
  return prose
    .replaceAll(SLOT, () => mentions[index++]?.text ?? "")
    .replaceAll(CELL, " | ")
    .trim();
}

export function lineAt({ line, breaks }: Text, offset: number): number {
  return line + 1 + breaks.findLastIndex((at) => at <= offset);
}

/** A mention's sentence, split at the mention. */
export interface Sentence {
  before: string;
  after: string;
  /** The text after the mention up to the next mention, even across sentences and cells. */
  rest: string;
}

/** How far a sentence is read on each side of a mention. The limit keeps an endless sentence linear in time. */
const REACH = 240;
/** Matches the end of a sentence or a cell, but not the dot of "e.g.". */
const SENTENCE_END = new RegExp(String.raw`(?<!\b(?:e\.g|i\.e|vs|etc|cf))[.!?](?=\s)|[;。${CELL}]`, "gi");

/** Cached, because several functions ask for the same mention's sentence. */
export const sentenceAt = (passage: Passage, offset: number) => sentencesOf(passage)(offset);

const sentencesOf = memoize(({ prose }: Passage) => {
  const split = (text: string) => text.replace(/\s{2,}|[^\S ]/g, " ").split(SENTENCE_END);
  return memoize(
    (offset: number): Sentence => ({
      before: split(prose.slice(Math.max(0, offset - REACH), offset)).at(-1) ?? "",
      after: split(prose.slice(offset + 1, offset + 1 + REACH))[0] ?? "",
      rest: prose.slice(offset + 1, offset + 1 + REACH).split(SLOT)[0] ?? "",
    }),
  );
});
