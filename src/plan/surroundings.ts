import { CELL, type Passage } from "./passage.ts";

/** A mention's sentence, up to it and after it. */
export interface Surroundings {
  before: string;
  after: string;
}

/** Bounded, so that a plan of one endless sentence is still read in linear time. */
const REACH = 240;
const SENTENCE_END = new RegExp(String.raw`(?<!\b(?:e\.g|i\.e|vs|etc|cf))[.!?](?=\s)|[;。${CELL}]`, "gi");

export function surroundingsOf({ prose }: Passage, offset: number): Surroundings {
  const sentences = (from: number, to: number) =>
    prose.slice(Math.max(0, from), to).replace(/\s+/g, " ").split(SENTENCE_END);
  return {
    before: sentences(offset - REACH, offset).at(-1) ?? "",
    after: sentences(offset + 1, offset + 1 + REACH)[0] ?? "",
  };
}
