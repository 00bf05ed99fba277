import * as z from "zod";
import { IGNORE_MARKER } from "../../plan/read.ts";
import { clip, escapeRegExp } from "../../util/text.ts";

export const editSchema = z.object({
  findings: z.array(z.string().trim()).describe("The ids of the accepted findings that need it"),
  line: z.number().default(0).describe("Where old starts"),
  old: z.string(),
  new: z.string(),
});
export type Edit = z.output<typeof editSchema>;

/** Applies a model's edits to a plan, all or none. */
export function applyEdits(lines: string[], edits: Edit[]): { lines: string[] } | { faults: string[] } {
  const text = lines.join("\n");
  const faults: string[] = [];
  const placed = edits
    .flatMap((edit) => {
      const old = edit.old.replace(/\r\n?/g, "\n");
      const lineAt = (offset: number) => text.slice(0, offset).split("\n").length;
      const places =
        old.trim() === ""
          ? []
          : [...text.matchAll(new RegExp(escapeRegExp(old), "g"))].map(({ index }) => index);
      const start = places.length === 1 ? places[0] : places.find((offset) => lineAt(offset) === edit.line);
      const name = JSON.stringify(clip(old, 60));
      if (start === undefined)
        faults.push(
          places.length > 0
            ? `${name} occurs more than once, but not at line ${edit.line}`
            : `the plan does not contain ${name}`,
        );
      else if (IGNORE_MARKER.test(edit.new) && !IGNORE_MARKER.test(old))
        faults.push("only a person may exempt a line from the fact check");
      else return [{ start, end: start + old.length, name, replacement: edit.new.replace(/\r\n?/g, "\n") }];
      return [];
    })
    .sort((a, b) => a.start - b.start);
  for (const [index, { start, name }] of placed.entries())
    if (start < (placed[index - 1]?.end ?? 0)) faults.push(`${name} overlaps another edit`);
  if (faults.length > 0) return { faults };
  const edited = placed.reduceRight(
    (all, { start, end, replacement }) => all.slice(0, start) + replacement + all.slice(end),
    text,
  );
  return { lines: edited.split("\n") };
}
