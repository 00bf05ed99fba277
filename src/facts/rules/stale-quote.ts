import { closest } from "fastest-levenshtein";
import type { CitedFile, PlanInTree } from "../../code/plan-in-tree.ts";
import type { Plan, QuoteReference } from "../../plan/plan.ts";
import { memoize } from "../../util/collections.ts";
import { isProse, isSource } from "../../util/file-kinds.ts";
import { QuotationFinder } from "../../util/quotation.ts";
import { clip } from "../../util/text.ts";
import { confirmed, type Rule, unchecked, wrong } from "../rule.ts";

const DRIFT_ALLOWED = 10;
/** Each quoted line costs a search of the file, and this many lines are enough to judge a quotation. */
const MAX_LINES = 200;
/** Matches the start of a comment, on its own line or after code: "// …", " # …" or " ← …". */
const COMMENT = /^\s*(?:\/\/|#(?![[!#])|\/?\*|--\s|<!--)|\s(?:\/[/*]|#|<!--|←)\s/;

const finderFor = memoize((lines: string[]) => new QuotationFinder(lines));
/** A formatter adds a comma when it wraps a line. */
const withoutCommas = memoize((lines: string[]) => finderFor(lines.map((it) => it.replaceAll(",", ""))));
const has = (lines: string[], quoted: string) => withoutCommas(lines).has(quoted.replaceAll(",", ""));

/** Code that the plan shows as current is not in the file, or not at the lines given. */
export const staleQuote: Rule = {
  id: "stale-quote",
  async check(reference, tree) {
    if (reference.kind !== "quote" || reference.intent === "mentions") return undefined;
    const lines = significantLines(reference.code).slice(0, MAX_LINES);
    const [file] = ((await tree.citedFiles(reference)) ?? [])
      .map((it) => ({ ...it, absent: lines.filter((line) => !has(it.lines, line)) }))
      .sort((a, b) => a.absent.length - b.absent.length);
    if (!file || lines.length === 0) return undefined;
    const { path, absent } = file;
    const isEditedEarlier = tree.planIndex.earlierStepsOn(path, reference).length > 0;
    if (absent.length === 0)
      return (!isEditedEarlier && driftOf(reference, file)) || confirmed("the file has this code");
    if (isSample(reference, path)) return unchecked("it may be output or data, not the file's text");
    const { plan } = tree.planIndex.documentOf(reference);
    const next = plan.blocks.find((it) => it.start >= reference.line && it.pasted.some(Boolean));
    const replacement = significantLines(next?.pasted ?? []);
    if (replacement.length > 0 && replacement.every((line) => has(file.lines, line)))
      return unchecked("the file has the code that replaces it");
    const pasted = finderFor(pastedIn(plan));
    const stale = absent.filter((line) => (pasted.locate(line, 1)?.end ?? reference.line) >= reference.line);
    if (!stale[0] || isEditedEarlier) return unchecked("the plan itself changes this code");
    if (await isElsewhere(stale, path, tree))
      return unchecked("the code is in another file than those named nearby");

    const trimmed = file.lines.map((line) => clip(line.trim(), 300));
    const text = closest(clip(stale[0], 300), trimmed) ?? "";
    const problem = wrong(
      stale.length >= lines.length / 2 ? "MAJOR" : "MINOR",
      `Code quoted as current is not in \`${path}\``,
      "Copy the code from the file again, and check that the change still fits it.",
      `${stale.length} of ${lines.length} quoted lines are not in ${path} in ${tree.code.tree.label}, such as: ${clip(stale[0], 160)}`,
      { path, line: trimmed.indexOf(text) + 1, text },
    );
    return { ...problem, subject: path };
  },
};

const pastedIn = memoize(({ lines, blocks }: Plan) => {
  const byLine = new Map(
    blocks.flatMap(({ start, pasted }) => pasted.map((text, row) => [start + row, text])),
  );
  return lines.map((_, index) => byLine.get(index) ?? "");
});

/** Whether a quotation may be sample output, since "Before:" also introduces a response or a log. */
function isSample({ language, code }: QuoteReference, path: string): boolean {
  if (language === "") return !isProse(path) && !/[;{}()=]/.test(code.join(""));
  return /^(?:json|text|txt|http|bash|sh)$/.test(language) && isSource(path) && !path.endsWith("sh");
}

/** Authors shorten and annotate what they quote, so comments, ellipses and bare punctuation are left out. */
function significantLines(code: string[]): string[] {
  return code
    .map((line) => (line.split(COMMENT)[0] ?? "").trim().replace(/[,;{]$/, ""))
    .filter((line) => /\w{2}.*\w/.test(line) && line.length >= 6 && !/\.\.\.(?!\w)|…/.test(line));
}

function driftOf({ code, citedLine }: QuoteReference, { path, lines }: CitedFile) {
  const found = citedLine && finderFor(lines).locate(code.join("\n"), citedLine);
  if (!found || (citedLine >= found.start - DRIFT_ALLOWED && citedLine <= found.end + DRIFT_ALLOWED))
    return undefined;
  const title = `The code quoted from \`${path}\` is at line ${found.start}, not ${citedLine}`;
  const shown = { path, line: found.start, text: lines[found.start - 1] ?? "" };
  const problem = wrong("MINOR", title, `Cite lines ${found.start}-${found.end}.`, undefined, shown);
  return { ...problem, subject: path };
}

/**
 * Whether another file has the quoted lines. Ten lines are enough, and each is cut because git refuses long patterns.
 */
async function isElsewhere(lines: string[], own: string, { code, planPath }: PlanInTree): Promise<boolean> {
  const found = await Promise.all(lines.slice(0, 10).map((line) => code.words.filesWith(line.slice(0, 200))));
  const others = (found[0] ?? []).filter((path) => path !== planPath && isProse(path) === isProse(own));
  return others.some((path) => found.every((paths) => paths.includes(path)));
}
