import { escapeRegExp } from "../util/text.ts";
import type { Range } from "./plan.ts";

// Replaces a reference in a line of a plan, in each way that plans spell it.

export function withPath(text: string, written: string, real: string): string {
  const spelling = escapeRegExp(written).replaceAll("/", String.raw`[/\\]`);
  return text.replace(
    new RegExp(String.raw`(?<![\w./\\-])(\.\/)?${spelling}(?![\w/-]|\.\w)`, "g"),
    (_, dot = "") => dot + real,
  );
}

/** A line that has both names may be about a renaming, and is left as it is. */
export function withName(text: string, written: string, real: string): string {
  const whole = (word: string) => new RegExp(String.raw`(?<![\w$/-])${escapeRegExp(word)}(?![\w$/-])`, "g");
  return whole(real).test(text) ? text : text.replace(whole(written), () => real);
}

/** If a line cites the same numbers twice, only those right after the file's name are replaced. */
export function withRange(text: string, cited: Range, found: Range, name: string): string {
  const after = (lead: string) =>
    new RegExp(
      String.raw`(?<=${lead})${cited.start}(?:(\s*(?:[-–—~]|\.\.|to|through)\s*L?)${cited.end})?(?!\d)`,
      "gi",
    );
  const lead = String.raw`:\s?|\bL|lines?:?\s+~?|第\s*`;
  const spelling = [after(lead), after(String.raw`${escapeRegExp(name)}[^\d.]{0,12}(?:${lead})`)].find(
    (pattern) => text.match(pattern)?.length === 1,
  );
  const renumber = (_: string, dash: string | undefined) =>
    dash && found.end > found.start ? `${found.start}${dash}${found.end}` : `${found.start}`;
  return spelling ? text.replace(spelling, renumber) : text;
}
