import { diffArrays, formatPatch, structuredPatch } from "diff";

const BOM = "\ufeff";

/** Replaces a file's lines, keeping its byte order mark and the line ends of unchanged lines. */
export function withLines(original: string, lines: string[]): string {
  const mark = original.startsWith(BOM) ? BOM : "";
  const rows = [...original.slice(mark.length).matchAll(/([^\r\n]*)(\r\n|\r|\n)|([^\r\n]+)$/g)];
  const ends = rows.map(([, , end = ""]) => end);
  const endsInBreak = ends.at(-1) !== "";
  let end = ends[0] || "\n";
  let index = 0;
  const written = diffArrays(
    rows.map(([, text, , last]) => text ?? last ?? ""),
    lines,
  ).flatMap(({ added, removed, value }) =>
    value.flatMap((text) => {
      // A new line ends as the one before it did.
      if (!added) end = ends[index++] || end;
      return removed ? [] : [text + end];
    }),
  );
  const text = mark + written.join("");
  return endsInBreak ? text : text.replace(/(?:\r\n|\r|\n)$/, "");
}

/** A patch for `git apply`. */
export function patchOf(path: string, before: string, after: string): string {
  if (before === after) return "";
  return formatPatch(
    structuredPatch(`a/${path}`, `b/${path}`, before, after, undefined, undefined, { context: 3 }),
  ).replace(/^=+\n/, "");
}
