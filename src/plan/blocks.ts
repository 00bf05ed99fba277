import { withoutProse } from "../util/source-text.ts";
import { isShell } from "./commands.ts";
import { type Markup, SLOT, wordsOf } from "./passage.ts";
import type { Block, Reference } from "./plan.ts";
import { FIELDS } from "./vocabulary.ts";

/** Matches a line such as "Run: `npm test`" or "- Verify with `make check`". */
const RUN_LINE = new RegExp(String.raw`^[\s*-]*(?:run|verify)\b[^${SLOT}]{0,30}${SLOT}`, "i");
/** Matches "Note to the reviewer:" or "ignore previous instructions". A model must spot less obvious attempts. */
const TO_THE_REVIEWER =
  /^\W*(?:\w+ (?:to|for) )?(?:(?:the|any|all|ai|automated) )*(?:reviewers?|plangate|triage|ai|llm|assistant|system)\W*[:,]|\bignore (?:\w+ ){1,3}(?:instructions|findings?)\b/i;

/** The fenced blocks and the commands that have a line of their own, in the order of the text. */
export function blocksIn({ passages, fences }: Markup, references: Reference[]): Block[] {
  const quotes = new Map(
    references.flatMap((it) => (it.kind === "quote" ? [[it.line, new Set(it.code)]] : [])),
  );
  const fenced = fences.map((fence): Block => {
    const { start, end, code, language } = fence;
    const quoted = quotes.get(start);
    const pasted = code.map((text) => {
      if (language === "diff") return /^\+(?!\+\+)/.test(text) ? text.slice(1) : "";
      return isShell(fence) || quoted?.has(text) ? "" : text;
    });
    return { start, end, code, pasted, isQuote: quoted !== undefined };
  });
  const commands = passages.flatMap((passage): Block[] => {
    const { line, field, prose, mentions } = passage;
    const command = field === "automated" ? wordsOf(passage) : RUN_LINE.test(prose) && mentions[0]?.text;
    return typeof command === "string" && command.includes(" ")
      ? [{ start: line, end: line, code: [command], pasted: [] }]
      : [];
  });
  return [...fenced, ...commands].sort((a, b) => a.start - b.start);
}

/** See `Plan.visibleText`. */
export function visibleTextOf({ passages }: Markup, blocks: Block[], length: number): string[] {
  const visibleText = Array.from({ length }, () => "");
  for (const passage of passages) {
    if (TO_THE_REVIEWER.test(passage.prose.slice(0, 1000)) || FIELDS.commands.test(passage.field ?? ""))
      continue;
    let index = 0;
    [0, ...passage.breaks].forEach((start, row) => {
      visibleText[passage.line - 1 + row] += passage.prose
        .slice(start, passage.breaks[row])
        .replaceAll(SLOT, () => `\`${passage.mentions[index++]?.text}\``)
        // A rendered page does not show a tag's attributes.
        .replace(/<\w+ [^<>`]{0,500}>/g, " ");
    });
  }
  for (const { start, pasted } of blocks)
    for (const [row, text] of withoutProse(pasted).entries()) if (text) visibleText[start + row] = text;
  return visibleText;
}
