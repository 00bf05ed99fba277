import type { PlanInTree } from "../../code/plan-in-tree.ts";
import { widened } from "../../code/syntax.ts";
import type { LinesReference, QuoteReference, Range, Reference } from "../../plan/plan.ts";
import { flatMapAsync, groupBy } from "../../util/collections.ts";
import { isGeneratedPath } from "../../util/file-kinds.ts";
import { QuotationFinder } from "../../util/quotation.ts";
import { clip, numbered } from "../../util/text.ts";

/** Longer lines are data or minified code. */
const MAX_LINE_LENGTH = 1000;
/** Adjacent excerpts are joined only up to this length, so that each still fits in the brief. */
const MAX_JOINED_LINES = 120;

interface Excerpt extends Range {
  path: string;
  lines: string[];
}

/** Renders the code that the plan cites or quotes. Returns a map from each excerpt's text to its path. */
export async function citedCode(
  tree: PlanInTree,
  isWanted: (reference: Reference) => boolean,
): Promise<Map<string, string>> {
  const excerpts = await flatMapAsync(tree.planIndex.all.filter(isWanted), async (reference) => {
    if (reference.kind !== "lines" && reference.kind !== "quote") return [];
    const [file, other] = (await tree.citedFiles(reference)) ?? [];
    // If it is unclear which file is cited, show none: the wrong one would mislead.
    const isUnclear = other && reference.kind === "lines" && reference.paths.length > 1;
    if (!file || isGeneratedPath(file.path) || isUnclear) return [];
    return rangesOf(reference, file.lines)
      .filter(({ start }) => start >= 1 && start <= file.lines.length)
      .map((range) => ({ ...file, ...range }));
  });
  return renderExcerpts(excerpts);
}

/** Widens each excerpt to its function, and shows no line twice. Returns a map from each text to its path. */
export function renderExcerpts(excerpts: Excerpt[]): Map<string, string> {
  const whole = excerpts.map((excerpt) => ({ ...excerpt, ...widened(excerpt.lines, excerpt) }));
  const shown = [...groupBy(whole, ({ path }) => path).values()].flatMap(joined);
  return new Map(shown.map((excerpt) => [render(excerpt), excerpt.path]));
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
    const shownEnd = last?.end ?? 0;
    if (excerpt.end <= shownEnd) continue;
    if (last && excerpt.start <= shownEnd + 2 && excerpt.end - last.start < MAX_JOINED_LINES)
      last.end = excerpt.end;
    else result.push({ ...excerpt, start: Math.max(excerpt.start, shownEnd + 1) });
  }
  return result;
}

function render({ path, lines, start, end }: Excerpt): string {
  const shown = lines.slice(start - 1, end).map((line) => clip(line, MAX_LINE_LENGTH));
  return `### ${path}:${start}-${end}\n${numbered(shown, start)}`;
}
