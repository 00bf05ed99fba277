import { pathInHeader } from "./commands.ts";
import { LINES_IN_PROSE, rangesIn } from "./mentions.ts";
import { type Fence, SLOT } from "./passage.ts";
import type { QuoteReference } from "./plan.ts";

/** Matches a whole lead-in such as "Current code" or "Before". "Replace" is not one, as new code may follow it. */
const CURRENT =
  /^(?:current(?:ly)?|existing|before|old|original|find|当前|现有|原来|修改前|原代码) ?(?:code|text|content|implementation|version|signature|this|代码)?$/i;
/** Matches the end of a lead-in such as "It currently reads" or "Change the loop from". */
const ENDS_AS_CURRENT =
  /\b(?:currently (?:reads|is|contains|says)|current(?:ly| code) (?:is|looks like(?: this)?)|(?:change|update) (?:.{0,60} )?from)$/i;
/** Two blocks are old and new code if `REPLACING` matches before the first, and `REPLACEMENT` before the second. */
const REPLACING = /\b(?:replace|change|update|find|from|modify|edit|swap)\b|把|将|修改|替换/i;
const REPLACEMENT = /^(?:(?:(?:replace|change) (?:it )?)?(?:with|to)(?: this)?|becomes|改为|改成|替换为)$/i;
const NOT_SOURCE = new Set(["mermaid", "console", "log"]);

/** Whether the block's lead-in says that it is not exact, as with "roughly" or "for example". */
export const isSketch = ({ leadIn }: Fence) =>
  /roughly|simplified|something like|approx|for each|e\.g\.|example|pseudo|sketch/i.test(leadIn?.prose ?? "");

/** The fence as a quotation, if the plan presents it as a file's current code. */
export function quoteIn(fence: Fence, currentFiles: string[]): QuoteReference | undefined {
  const { language, start, leadIn } = fence;
  const patched =
    language === "diff" ? fence.code.flatMap((line) => /^--- a\/(\S+)/.exec(line)?.[1] ?? []) : [];
  const header = [pathInHeader(fence)].flatMap((it) => (it?.shape === "file" ? it.path : []));
  const named = currentFiles.filter((path) => leadIn?.mentions.at(-1)?.text.includes(path));
  const paths = [patched, header, named].find(({ length }) => length > 0) ?? currentFiles;
  if (paths.length === 0 || patched.length > 1 || NOT_SOURCE.has(language)) return undefined;
  const code =
    language === "diff" ? removedLines(fence.code) : isCurrent(fence) ? fence.code : beforePart(fence.code);
  const subject = code.find((line) => /\w/.test(line))?.trim();
  if (!subject) return undefined;

  const suffixes = leadIn?.mentions.flatMap(({ text }) => /:\d.*/.exec(text) ?? []);
  const cited = leadIn?.prose.match(LINES_IN_PROSE)?.[0] ?? suffixes?.at(-1) ?? "";
  const citedLine = language === "diff" ? undefined : rangesIn(cited)[0]?.start;
  // With several possible files, checking the quotation against one of them would be a guess.
  const intent = paths.length > 1 || isSketch(fence) ? "mentions" : "reads";
  return { kind: "quote", subject, line: start, intent, paths, code, language, citedLine };
}

function isCurrent({ leadIn, next, end }: Fence): boolean {
  const isReplaced = next !== undefined && next.line <= end + 2 && REPLACEMENT.test(bareWords(next.prose));
  const { prose = "" } = leadIn ?? {};
  // "Before `total()`:" says where new code goes, and after "Change it to:" comes the new code.
  if (/\b(?:(?:before|from) \ufffc|to|with)[\s:]*$/i.test(prose.slice(-20))) return false;
  const sentence = bareWords(prose).replace(/^.*\.\s+/, "");
  return (isReplaced && REPLACING.test(sentence)) || CURRENT.test(sentence) || ENDS_AS_CURRENT.test(sentence);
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

const removedLines = (diff: string[]) => diff.flatMap((line) => (/^-(?!--)/.test(line) ? line.slice(1) : []));

/** The old code of a block that has both versions, under the comments "Before" and "After". */
function beforePart(code: string[]): string[] {
  const marker = (word: string) =>
    code.findIndex((line) => new RegExp(String.raw`^\s*(?://|#) ${word}:?\s*$`, "i").test(line));
  const before = marker("before");
  return before < 0 ? [] : code.slice(before + 1, Math.max(0, marker("after")));
}
