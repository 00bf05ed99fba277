import * as z from "zod";
import { IGNORE_MARKER } from "../../plan/read.ts";
import { clip, escapeRegExp } from "../../util/text.ts";

export const editSchema = z.object({
  findings: z.array(z.string().trim()).describe("The ids of the accepted findings that need it"),
  line: z.number().default(0).describe("Where old starts"),
  old: z.string(),
  new: z.string(),
});
type Edit = z.output<typeof editSchema>;

/** Applies a model's edits to a plan, all or none. */
export function applyEdits(lines: string[], edits: Edit[]): { lines: string[]; faults: string[] } {
  const text = lines.join("\n");
  const lineAt = (offset: number) => text.slice(0, offset).split("\n").length;
  const faults: string[] = [];
  const placed: { start: number; end: number; name: string; replacement: string }[] = [];
  for (const edit of edits) {
    const old = edit.old.replace(/\r\n?/g, "\n");
    const matches = old.trim() === "" ? [] : [...text.matchAll(new RegExp(escapeRegExp(old), "g"))];
    const start = matches.find(({ index }) => matches.length === 1 || lineAt(index) === edit.line)?.index;
    const name = JSON.stringify(clip(old, 60));
    if (matches.length === 0) faults.push(`the plan does not contain ${name}`);
    else if (start === undefined) faults.push(`${name} occurs more than once, but not at line ${edit.line}`);
    else if (IGNORE_MARKER.test(edit.new) && !IGNORE_MARKER.test(old))
      faults.push("only a person may exempt a line from the fact check");
    else placed.push({ start, end: start + old.length, name, replacement: edit.new.replace(/\r\n?/g, "\n") });
  }
  placed.sort((a, b) => a.start - b.start);
  for (const [index, { start, name }] of placed.entries())
    if (start < (placed[index - 1]?.end ?? 0)) faults.push(`${name} overlaps another edit`);
  if (faults.length > 0) return { lines, faults };
  const edited = placed.reduceRight(
    (all, { start, end, replacement }) => all.slice(0, start) + replacement + all.slice(end),
    text,
  );
  return { lines: edited.split("\n"), faults };
}
