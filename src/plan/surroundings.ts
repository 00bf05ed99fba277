import { memoize } from "../util/collections.ts";
import { CELL, type Passage } from "./passage.ts";

/** A mention's sentence, split at the mention. */
export interface Surroundings {
  before: string;
  after: string;
}

/** Bounded, so that a plan of one endless sentence is still read in linear time. */
const REACH = 240;
const SENTENCE_END = new RegExp(String.raw`(?<!\b(?:e\.g|i\.e|vs|etc|cf))[.!?](?=\s)|[;。${CELL}]`, "gi");

/** Cached, because several functions ask for the same mention's sentence. */
export function surroundingsOf(passage: Passage, offset: number): Surroundings {
  return inPassage(passage)(offset);
}

const inPassage = memoize(({ prose }: Passage) => memoize((offset: number) => around(prose, offset)));

function around(prose: string, offset: number): Surroundings {
  const sentences = (from: number, to: number) =>
    prose
      .slice(Math.max(0, from), to)
      .replace(/\s{2,}|[^\S ]/g, " ")
      .split(SENTENCE_END);
  return {
    before: sentences(offset - REACH, offset).at(-1) ?? "",
    after: sentences(offset + 1, offset + 1 + REACH)[0] ?? "",
  };
}
