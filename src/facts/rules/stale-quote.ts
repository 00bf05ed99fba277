import { closest } from "fastest-levenshtein";
import type { QuoteReference } from "../../plan/plan.ts";
import { flatMapAsync, groupBy, memoize } from "../../util/collections.ts";
import { isProse, isSource } from "../../util/file-kinds.ts";
import { QuotationFinder } from "../../util/quotation.ts";
import { clip } from "../../util/text.ts";
import { capSeverity } from "../../verdict/severity.ts";
import { isCarriedOut } from "../carried-out.ts";
import { type CitedFile, citedFiles, earlierStepsOn } from "../cited-files.ts";
import type { RuleContext } from "../context.ts";
import { confirmed, type Rule, type RuleOutcome, refuted, searched, unchecked } from "../rule.ts";

const QUOTED = confirmed("the file has this code");
const DRIFT_ALLOWED = 10;
/** Each costs a search of the file, and the first of a long quotation tell as much as all. */
const MAX_LINES = 200;
const MAX_SEARCHED = 10;
const COMMENT = /^\s*(?:\/\/|#(?![[!#])|\/?\*|--\s|<!--)|\s(?:\/[/*]|#|<!--|←)\s/;

/** Code that the plan shows as current is not in the file, or not at the lines given. */
export const staleQuote: Rule = {
  id: "stale-quote",
  async check(reference, context) {
    if (reference.kind !== "quote") return undefined;
    const files = await citedFiles(reference, context);
    const lines = significantLines(reference.code).slice(0, MAX_LINES);
    if (!files || lines.length === 0) return undefined;

    const [best] = files
      .map((file) => {
        const finder = finderFor(file.lines);
        return { file, finder, absent: lines.filter((line) => !finder.has(line)) };
      })
      .sort((a, b) => a.absent.length - b.absent.length);
    if (!best) return undefined;
    const { file, finder, absent } = best;
    if (absent.length > 0 && isSample(reference, file))
      return unchecked("it may be output or data, not the file's text");
    const isEditedEarlier = earlierStepsOn(file.path, reference.line, context).length > 0;
    if (absent.length === 0) return isEditedEarlier ? QUOTED : checkDrift(reference, file, finder);

    const unexplained = absent.filter((line) => !context.created.pastesAbove(line, reference.line));
    const [example] = unexplained;
    if (!example || (await isCarriedOut(reference.line, context)))
      return unchecked("the plan itself changes this code");
    if (await isElsewhere(unexplained.slice(0, MAX_SEARCHED), file, context))
      return unchecked("the code is in another file than those named nearby");

    const trimmed = file.lines.map((line) => clip(line.trim(), 300));
    const nearest = trimmed.length > 0 ? closest(example, trimmed) : "";
    const nearestLine = trimmed.indexOf(nearest) + 1;
    return refuted({
      severity: capSeverity(unexplained.length >= lines.length / 2 ? "MAJOR" : "MINOR", {
        explainedByPlan: isEditedEarlier,
      }),
      subject: file.path,
      title: `Code quoted as current is not in \`${file.path}\``,
      fix: "Copy the code from the file again, and check that the change still fits it.",
      evidence: [
        searched(
          `${unexplained.length} of ${lines.length} quoted lines are not in ${file.path} in ${context.tree.label}, such as: ${clip(example, 160)}`,
        ),
        ...(nearest ? [{ kind: "quote" as const, path: file.path, line: nearestLine, text: nearest }] : []),
      ],
    });
  },
};

const finderFor = memoize((lines: string[]) => new QuotationFinder(lines));

/** "Before:" also introduces a response or a log. */
function isSample({ language, code }: QuoteReference, { path }: CitedFile): boolean {
  if (language === "") return !isProse(path) && !/[;{}()=]/.test(code.join(""));
  return /^(?:json|text|txt|http|bash|sh)$/.test(language) && isSource(path) && !path.endsWith("sh");
}

/** Authors shorten and annotate what they quote, so comments, ellipses and bare punctuation are left out. */
function significantLines(code: string[]): string[] {
  return code
    .map((line) => (line.split(COMMENT)[0] ?? "").trim().replace(/[,;{]$/, ""))
    .filter((line) => /\w{2}.*\w/.test(line) && line.length >= 6 && !/\.\.\.(?!\w)|…/.test(line));
}

function checkDrift(
  { code, citedLine }: QuoteReference,
  file: CitedFile,
  finder: QuotationFinder,
): RuleOutcome {
  if (!citedLine) return QUOTED;
  const found = finder.locate(code.join("\n"), citedLine);
  if (!found || (citedLine >= found.start - DRIFT_ALLOWED && citedLine <= found.end + DRIFT_ALLOWED))
    return QUOTED;
  return refuted({
    severity: "MINOR",
    subject: file.path,
    title: `The code quoted from \`${file.path}\` is at line ${found.start}, not ${citedLine}`,
    fix: `Cite lines ${found.start}-${found.end}.`,
    evidence: [
      { kind: "quote", path: file.path, line: found.start, text: file.lines[found.start - 1] ?? "" },
    ],
  });
}

/** Which file a quotation belongs to is a guess, so there is no finding if another file has it. */
async function isElsewhere(lines: string[], file: CitedFile, context: RuleContext): Promise<boolean> {
  const hits = await flatMapAsync(lines, (line) => context.words.literal(line));
  const byFile = groupBy(
    hits.filter(({ path }) => path !== context.planPath && isProse(path) === isProse(file.path)),
    ({ path }) => path,
  );
  return [...byFile.values()].some(
    (found) => new Set(found.map(({ text }) => text)).size >= new Set(lines).size,
  );
}
