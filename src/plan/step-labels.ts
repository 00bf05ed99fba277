import { type Passage, wordsOf } from "./passage.ts";
import { OTHER_LETTERS, STEP_NAMES } from "./vocabulary.ts";

/** How a passage numbers itself: "Task 2: Totals", "2.1 Totals". */
export interface Label {
  /** The word before the number, in lower case. Empty if the number comes first. */
  word: string;
  number: string;
  title: string;
}

/** Matches "2", "2.1", "2a" or "B1". */
const NUMBER = String.raw`(?:[A-Z]\.?)?\d+(?:[.-]\d+)*[a-z]?`;
const LETTERS = `a-zA-Z${OTHER_LETTERS}`;
const HAN_NUMBER = "[一二三四五六七八九十]";

/** Builds a pattern that matches "Task 2", "Phase B" or "阶段一", but not "Steps". */
export const titled = (name: string) =>
  new RegExp(
    String.raw`^[^a-z\u4e00-\u9fff]{0,8}(${name})(?![a-z])\s*(${NUMBER}|[A-Z]\b|${HAN_NUMBER})`,
    "i",
  );
const NAMED = titled(STEP_NAMES.join("|"));
/** Matches a leading "2.1 " or "3) ". Kiro puts a star before the number of an optional task. */
const LEADING = new RegExp(String.raw`^(?:\* )?()(${NUMBER})[.):]?\s+`);
/** Matches "Tarea 1", "Nhiệm vụ 1", "Задача №1", "タスク1" or "第一步". A single Latin letter is part of the number. */
const ANY_WORDS = new RegExp(
  String.raw`^[^\d${LETTERS}]{0,8}([${LETTERS}]{2,20}?(?: [${LETTERS}]{2,20}?)?|[\u4e00-\u9fff])(?: ?(?:[#№]|n[°º]))?\s*(${NUMBER}|${HAN_NUMBER}+(?=.?[\s:：、]))(?![a-zA-Z\d])`,
);

function labelBy(pattern: RegExp, words: string): Label | undefined {
  const [whole, word = "", number = ""] = pattern.exec(words) ?? [];
  if (!whole) return undefined;
  const title = words
    .slice(whole.length)
    .replace(LEADING, "")
    .replace(/^[\s:.|—–-]+/, "");
  return { word: word.toLowerCase(), number, title };
}

/** Reads a label that is a number alone, or a number after a word that is known to mean a step. */
export function labelOf(passage: Passage): Label | undefined {
  const words = wordsOf(passage);
  return labelBy(NAMED, words) ?? labelBy(LEADING, words);
}

/** Also reads a number after any other word. Only its place in the plan can show whether it numbers a step. */
export const looseLabelOf = (passage: Passage) => labelOf(passage) ?? labelBy(ANY_WORDS, wordsOf(passage));

export const leadingNumber = (words: string) => LEADING.exec(words.trimStart())?.[2];

/** The "2" of "Task 2: Totals". */
export const namedNumber = (words: string) => NAMED.exec(words)?.[2];

/** "2.3" is third in the group "2", "B1" first in "B", and "4" fourth in "". */
export function placeOf(number: string): { group: string; position: number } {
  const [last = "", digits] = /[.-]?(\d+)[a-z]?$/.exec(number.slice(-12)) ?? [];
  const position = digits ? Number(digits) : HAN_NUMBER.indexOf(number);
  return { group: digits ? number.slice(0, -last.length) : "", position };
}
