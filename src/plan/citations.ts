import { LINES_IN_PROSE, rangesIn } from "./mentions.ts";
import { lineAt, type Passage, SLOT, sentenceAt } from "./passage.ts";
import type { LinesReference, Range } from "./plan.ts";
import { VERB_WORDS, wordsIn } from "./vocabulary.ts";

/** Matches " of `a.ts`" after line numbers. */
const FILE_FOLLOWS = new RegExp(String.raw`^\)?\s*(?:of|in|from)\s+${SLOT}`);
/** Matches "`a.ts` (around " before line numbers. */
const FILE_PRECEDES = new RegExp(
  String.raw`${SLOT}[\s(,:~—–的-]*(?:(?:at|on|around|near|about|currently|approx\.?)\s+)*~?$`,
);

export function citation(paths: string[], ranges: Range[], line: number): LinesReference[] {
  if (paths.length === 0 || ranges.length === 0) return [];
  const spelled = ranges.map(({ start, end }) => (start === end ? `${start}` : `${start}-${end}`)).join(",");
  return [{ kind: "lines", subject: `${paths[0]}:${spelled}`, paths, ranges, line, intent: "reads" }];
}

/**
 * Finds citations such as "lines 20-31" next to a file. With no file next to them, they count only in an instruction or
 * a label, as lines of the one file that the step works on. `files` is keyed by offset in the prose.
 */
export function citationsInProse(
  passage: Passage,
  files: Map<number, string | undefined>,
  currentFiles: string[],
): LinesReference[] {
  const { prose } = passage;
  return [...prose.matchAll(LINES_IN_PROSE)].flatMap(({ 0: text, index }) => {
    const end = index + text.length;
    const following = FILE_FOLLOWS.exec(prose.slice(end, end + 12));
    const preceding = FILE_PRECEDES.exec(prose.slice(Math.max(0, index - 24), index));
    const adjacent =
      (following && files.get(end + following[0].length - 1)) ||
      (preceding && files.get(index - preceding[0].length));
    const { before } = sentenceAt(passage, index);
    const [first = "in"] = wordsIn(before);
    // If the passage first mentions something other than a file, the lines may belong to that, in any file.
    const isAfterOther = prose.includes(SLOT) && !files.get(prose.indexOf(SLOT));
    const isInInstruction =
      (first === "in" || VERB_WORDS.has(first)) && !isAfterOther && !prose.startsWith(" in ", end);
    if (!following && /^ of /.test(prose.slice(end, end + 4))) return [];
    return citation(
      adjacent ? [adjacent] : isInInstruction && currentFiles.length === 1 ? currentFiles : [],
      rangesIn(text),
      lineAt(passage, index),
    );
  });
}
