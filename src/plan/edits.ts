import { decode, digest } from "../util/text.ts";
import { boxIn, unticked } from "./boxes.ts";

export function tickCount(bytes: Uint8Array | undefined): number {
  const lines = decode(bytes ?? new Uint8Array()).split("\n");
  return lines.filter((line) => boxIn(line) === "ticked").length;
}

/** A plan's lines, without the differences that are not edits: ticks, line ends and trailing space. */
export function meaningfulLines(text: string): string[] {
  return text.split("\n").map((line) => unticked(line).trimEnd());
}

/** Two versions of a plan have the same fingerprint if they differ only in ticks, line ends and trailing space. */
export function fingerprint(bytes: Uint8Array): string {
  return meaningfulLines(decode(bytes)).join("\n").trim();
}

/** The numbers of the lines of `text` that `earlier` already has. An extra copy of a line counts as new. */
export function unchangedLines(text: string, earlier: string): Set<number> {
  const copies = new Map<string, number>();
  for (const line of meaningfulLines(earlier)) copies.set(line, (copies.get(line) ?? 0) + 1);
  const unchanged = new Set<number>();
  meaningfulLines(text).forEach((line, index) => {
    const left = copies.get(line) ?? 0;
    if (left > 0) unchanged.add(index + 1);
    copies.set(line, left - 1);
  });
  return unchanged;
}

export const planDigestOf = (bytes: Uint8Array) => digest(fingerprint(bytes));
