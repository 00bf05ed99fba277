import { hasKnownExtension, isTest } from "../util/file-kinds.ts";
import { type Instruction, instructionOn, labelIn } from "./instructions.ts";
import { parsePath } from "./mentions.ts";
import { CELL, type Mention, type Passage, SLOT, sentenceAt } from "./passage.ts";
import { FIELDS, type Verb, wordsIn } from "./vocabulary.ts";

/** Matches what separates two mentions in a list, such as ", " or " (new) and ". */
const LIST_GAP = /^\s*(?:\([^()]{0,80}\))?\s*(?:[,、/+&]|,?\s*(?:and|or|和|与|及|或))\s*$/i;
/**
 * Matches "(new)" or "— new file" after a mention. It must be the whole note, since "(new tests)" describes an edit.
 */
const NOTE = /^ ?(?:\(([^()]{2,20})\)|[—–:-]+ ?(new(?: file\b| module\b| ?(?=[.,:(]|$))))/i;

/** For each mention, the indexes of all the mentions in the same list, as in "`a.ts`, `b.ts` and `c.ts`". */
export function listsIn({ prose, mentions }: Passage): number[][] {
  let list: number[] = [];
  return mentions.map(({ offset }, index) => {
    if (!LIST_GAP.test(prose.slice((mentions[index - 1]?.offset ?? offset) + 1, offset))) list = [];
    list.push(index);
    return list;
  });
}

/** The instruction on each mention of a passage, read from its sentence or from the label above it. */
export function instructionsIn(passage: Passage, lists: number[][]): (Instruction | undefined)[] {
  const { leadIn, field = "" } = passage;
  const isUnderFile = !leadIn?.headingLevel && leadIn?.mentions.some(({ text }) => hasKnownExtension(text));
  // "Modify:" applies to every path of its list, and "(new)" only to one.
  const listed = FIELDS.writes.test(field) ? asLabel(field, "write") : undefined;
  let shared: Instruction | undefined;
  return passage.mentions.map((mention, index) => {
    const sentence = sentenceAt(passage, mention.offset);
    if (lists[index]?.[0] === index)
      shared = listed ?? instructionOn(sentence) ?? fromPosition(passage, mention, sentence.before);
    // The items under "Update `package.json`:" are edits of its text, and delete no file.
    if (shared?.verb === "delete" && !shared.isLabel && isUnderFile && parsePath(mention.text))
      shared = undefined;
    const [, ...notes] = NOTE.exec(sentence.after) ?? [];
    const noted = asLabel(notes.find(Boolean));
    return noted && /create|edit|delete/.test(noted.verb) ? noted : shared;
  });
}

function asLabel(text = "", verb: Verb | undefined = labelIn(wordsIn(text))): Instruction | undefined {
  return verb && { verb, role: "object", isLabel: true, words: text.trim().slice(0, 60) };
}

/** A mention at the start of its line or cell takes the label of its table row, its list or its section. */
function fromPosition(passage: Passage, { offset, text }: Mention, before: string): Instruction | undefined {
  const { field = "", columns, leadIn, headings, prose } = passage;
  const tag = /\[(\w+)\] ?$/.exec(before)?.[1];
  if (wordsIn(before).length > 0) return undefined;
  if (FIELDS.reads.test(field)) return asLabel(field, "read");
  if (prose.indexOf(SLOT) !== offset) return undefined;
  if (passage.headingLevel) return asLabel(tag) ?? asLabel("", "write");
  const above = asLabel((leadIn ?? headings.at(-1))?.prose);
  // A list of files to modify often includes new tests, and files that a note calls new.
  const mayBeNew = isTest(text) || /^\W*(?:create|new)\b/i.test(prose.slice(offset + 1));
  const title = above?.verb === "edit" && mayBeNew ? asLabel(above.words, "write") : above;
  if (!columns) return passage.listDepth ? (asLabel(tag) ?? title) : undefined;

  const column = prose.slice(0, offset).split(CELL).length - 1;
  const cells = prose.split(CELL).map((cell) => /^new (?:file|module)\b/i.exec(cell)?.[0] ?? cell);
  const labels = [...cells, columns[column]].map((cell = "") =>
    /\d/.test(cell) ? undefined : asLabel(cell),
  );
  // A column that is headed "File" says less than a section that is headed "Files to modify".
  return [...labels, title].find((label) => label && label.verb !== "write") ?? labels.find(Boolean);
}
