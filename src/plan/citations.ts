import type { Focus } from "./focus.ts";
import { LINES_IN_PROSE, rangesIn } from "./mentions.ts";
import { CELL, lineAt, type Passage, SLOT, sentenceAt } from "./passage.ts";
import type { Certainty, LinesReference, Range } from "./plan.ts";

const FILE_FOLLOWS = new RegExp(String.raw`^\)?\s*(?:of|in|from)\s+${SLOT}`);
const FILE_PRECEDES = new RegExp(
  String.raw`${SLOT}[\s(,:~—–的-]*(?:(?:at|on|around|near|about|currently|approx\.?)\s+)*~?$`,
);

export function citation(
  paths: string[],
  ranges: Range[],
  line: number,
  certainty: Certainty,
): LinesReference[] {
  if (paths.length === 0 || ranges.length === 0) return [];
  const spelled = ranges.map(({ start, end }) => (start === end ? `${start}` : `${start}-${end}`)).join(",");
  return [
    { kind: "lines", subject: `${paths[0]}:${spelled}`, paths, ranges, line, intent: "exists", certainty },
  ];
}

/** Finds "lines 20-31", of the adjacent file or else of those in focus. `files` is keyed by offset. */
export function citationsInProse(
  passage: Passage,
  files: Map<number, string>,
  focus: Focus,
): LinesReference[] {
  const inProse = [...passage.prose.matchAll(LINES_IN_PROSE)].flatMap(({ 0: text, index }) => {
    const end = index + text.length;
    const cite = (paths: string[], certainty: Certainty) =>
      citation(paths, rangesIn(text), lineAt(passage, index), certainty);
    const following = FILE_FOLLOWS.exec(passage.prose.slice(end, end + 12));
    const preceding = FILE_PRECEDES.exec(passage.prose.slice(Math.max(0, index - 24), index));
    const adjacent =
      (following && files.get(end + following[0].length - 1)) ||
      (preceding && files.get(index - preceding[0].length));
    if (adjacent) return cite([adjacent], "stated");
    if (
      /^ (?:(?:of|in) (?:the|an?)|of(?= (?!the |this )[a-z])) (?!(?:same )?file)/.test(
        passage.prose.slice(end, end + 24),
      )
    )
      return [];
    if (focus.candidates.length > 0) return cite(focus.candidates, "implied");

    // A sentence about one file and no other probably means that file.
    const [only, other] = files;
    const isInSentence =
      only && !other && only[0] < index && sentenceAt(passage, index).before.includes(SLOT);
    return isInSentence ? cite([only[1]], "hedged") : [];
  });
  return [...inProse, ...citationInColumn(passage, files)];
}

/** A table with a column for the file and one for its lines. */
function citationInColumn({ prose, columns, line }: Passage, files: Map<number, string>): LinesReference[] {
  const cell = prose.split(CELL)[columns?.findIndex((title) => /^\s*lines?\s*$/i.test(title)) ?? -1] ?? "";
  // A lone number under "Lines" may be the file's length.
  const isRange = /^\s*\d+[-–]\d+\s*$/.test(cell);
  return isRange && files.size === 1 ? citation([...files.values()], rangesIn(cell), line, "hedged") : [];
}
