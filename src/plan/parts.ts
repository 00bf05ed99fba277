import type { Range } from "./plan.ts";

// The documents of a folder are read as one text. The first has no marker, so its lines keep their numbers.

const MARKER = /^<!-- plangate-document: .* -->$/;

export const markerFor = (path: string) => `<!-- plangate-document: ${path.replace(/[\r\n]/g, " ")} -->`;

/** The lines, from 1, of each document in the text. */
export function partsOf(lines: string[]): Range[] {
  const starts = [1, ...lines.flatMap((line, index) => (MARKER.test(line) ? index + 2 : []))];
  return starts.map((start, index) => ({ start, end: (starts[index + 1] ?? lines.length + 2) - 2 }));
}

/** The lines of one document. `isFirst` if it is the one with no marker. */
export function linesOfPart(lines: string[], path: string, isFirst: boolean): string[] | undefined {
  const start = isFirst ? 1 : lines.indexOf(markerFor(path)) + 2;
  const part = (isFirst || start > 1) && partsOf(lines).find((other) => other.start === start);
  return part ? lines.slice(part.start - 1, part.end) : undefined;
}

/** Whether there is no text but the markers. */
export const isBlank = (text: string) => text.split("\n").every((line) => !line.trim() || MARKER.test(line));
