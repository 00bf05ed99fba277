import { LINES_IN_PROSE, rangesIn } from "./mentions.ts";
import { type Passage, type PlacedFence, SLOT } from "./passage.ts";
import type { QuoteReference } from "./plan.ts";
import { isOutOfScope } from "./qualifiers.ts";
import { QUALIFIERS, QUOTATION } from "./vocabulary.ts";

const NO_LEAD_IN: Passage = { line: 0, prose: "", mentions: [], breaks: [], headings: [] };
const APPROXIMATE = /roughly|simplified|something like|approx|for each|e\.g\./i;
const NOT_SOURCE = new Set(["mermaid", "console", "log"]);

/** The fence as a quotation, if the plan presents it as a file's current code. */
export function quoteIn(fence: PlacedFence, inFocus: string[]): QuoteReference | undefined {
  const { language, start } = fence;
  const leadIn = fence.leadIn ?? NO_LEAD_IN;
  const patched =
    language === "diff" ? fence.code.flatMap((line) => /^--- a\/(\S+)/.exec(line)?.[1] ?? []) : [];
  const paths = patched.length > 0 ? patched : inFocus;
  if (paths.length === 0 || patched.length > 1 || NOT_SOURCE.has(language) || isOutOfScope(leadIn))
    return undefined;
  const code =
    language === "diff" ? removedLines(fence.code) : isCurrent(fence) ? fence.code : beforePart(fence.code);
  const subject = code.find((line) => /\w/.test(line))?.trim();
  if (!subject) return undefined;

  const cited =
    leadIn.prose.match(LINES_IN_PROSE)?.[0] ??
    leadIn.mentions.map(({ text }) => /:\d.*/.exec(text)?.[0]).findLast(Boolean);
  return {
    kind: "quote",
    subject,
    line: start,
    paths,
    code,
    language,
    citedLine: language === "diff" ? undefined : rangesIn(cited ?? "")[0]?.start,
    intent: "exists",
    certainty: QUALIFIERS.hedge.test(leadIn.prose) || APPROXIMATE.test(leadIn.prose) ? "hedged" : "stated",
  };
}

function isCurrent({ leadIn, next, end }: PlacedFence): boolean {
  const isReplaced =
    next !== undefined && next.line <= end + 2 && QUOTATION.replacement.test(bareWords(next.prose));
  const sentences = bareWords(leadIn?.prose ?? "").split(/\.\s+/);
  const sentence = sentences.at(-1) ?? "";
  return (
    (isReplaced && QUOTATION.replacing.test(sentence)) ||
    QUOTATION.current.test(sentence) ||
    QUOTATION.currentEnding.test(sentence)
  );
}

/** A lead-in without its parentheses, locations and final colon. */
function bareWords(prose: string): string {
  return prose
    .slice(-300)
    .replace(/\([^()]*\)/g, "")
    .replace(new RegExp(String.raw`\s(?:in|at|of|on|around)\s+(?:${SLOT}|lines? [\d~–-]+)`, "g"), "")
    .replace(new RegExp(String.raw`[\s:.${SLOT}]+$`), "")
    .trim();
}

function removedLines(diff: string[]): string[] {
  return diff.filter((line) => /^-(?!--)/.test(line)).map((line) => line.slice(1));
}

/** The old code of a block that holds both versions, under the comments "Before" and "After". */
function beforePart(code: string[]): string[] {
  const marker = (word: string) =>
    code.findIndex((line) => new RegExp(String.raw`^\s*(?://|#) ${word}:?\s*$`, "i").test(line));
  const before = marker("before");
  return before < 0 ? [] : code.slice(before + 1, Math.max(0, marker("after")));
}
