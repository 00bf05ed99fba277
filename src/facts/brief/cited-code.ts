import type { LinesReference, QuoteReference, Range } from "../../plan/plan.ts";
import { flatMapAsync, groupBy } from "../../util/collections.ts";
import { QuotationFinder } from "../../util/quotation.ts";
import { clip, numbered } from "../../util/text.ts";
import { citedFiles } from "../cited-files.ts";
import type { RuleContext } from "../context.ts";
import { widened } from "../syntax.ts";

const MAX_LINES = 90;

interface Excerpt extends Range {
  path: string;
  lines: string[];
}

/** Each cited or quoted range, widened to its function. Adjacent ranges are joined. */
export async function citedCode(context: RuleContext): Promise<string[]> {
  const excerpts = await flatMapAsync(context.plan.references, async (reference) => {
    if (reference.kind !== "lines" && reference.kind !== "quote") return [];
    const [file, other] = (await citedFiles(reference, context)) ?? [];
    // If it is unclear which file is cited, show none: the wrong one would mislead.
    if (!file || (other && reference.kind === "lines" && reference.certainty !== "stated")) return [];
    return rangesOf(reference, file.lines)
      .filter(({ start }) => start >= 1 && start <= file.lines.length)
      .map((range) => ({ ...file, ...widened(file.lines, range) }));
  });
  return [...groupBy(excerpts, ({ path }) => path).values()].flatMap(joined).map(render);
}

function rangesOf(reference: LinesReference | QuoteReference, lines: string[]): Range[] {
  if (reference.kind === "lines") return reference.ranges;
  const found = new QuotationFinder(lines).locate(reference.code.join("\n"), reference.citedLine ?? 1);
  return found ? [found] : [];
}

function joined(excerpts: Excerpt[]): Excerpt[] {
  const result: Excerpt[] = [];
  for (const excerpt of excerpts.toSorted((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    const shownEnd = last ? Math.min(last.end, last.start + MAX_LINES - 1) : 0;
    if (last && excerpt.end <= shownEnd) continue;
    if (last && excerpt.start <= shownEnd + 1 && excerpt.end - last.start < MAX_LINES) last.end = excerpt.end;
    else result.push({ ...excerpt, start: Math.max(excerpt.start, shownEnd + 1) });
  }
  return result;
}

function render({ path, lines, start, end }: Excerpt): string {
  const shown = lines.slice(start - 1, Math.min(end, start + MAX_LINES - 1)).map((line) => clip(line, 200));
  return `### ${path}:${start}-${start + shown.length - 1}\n${numbered(shown, start)}`;
}
