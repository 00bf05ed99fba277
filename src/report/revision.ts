import { clip, count, truncated } from "../util/text.ts";
import { isOpen } from "../verdict/finding.ts";
import type { Answer, Result, Review, Revision } from "../verdict/schema.ts";
import { code, fenced, forLog, inline, oneLine, printable } from "./escape.ts";
import { FindingBlocks } from "./finding-blocks.ts";
import { type Paint, renderText } from "./terminal.ts";
import { describeAllUnfinished, describeReview, describeReviewers, isFactsOnly } from "./wording.ts";

const MAX_LISTED = 15;

function describeAnswer({ decision, severity, title, reason }: Answer): string {
  return `${decision === "rejected" ? "rejected, as advice only" : decision}: ${severity} ${clip(title, 160)} — ${clip(reason, 300)}`;
}

function describeOutcome({ patch, rounds, was }: Revision, review: Review): string {
  const unchanged =
    review.findings.some(isOpen) && isFactsOnly(review)
      ? "With no model, only file paths and line numbers can be corrected"
      : "Nothing was changed";
  return patch
    ? `Revised in ${count(rounds, "round")}, from ${was} to ${describeReview(review)}`
    : `${unchanged}, and it stays ${describeReview(review)}`;
}

/** The patch comes last, and `git apply` skips what is above it. */
export function renderRevisionText(result: Result, revision: Revision, review: Review, paint: Paint): string {
  const answers = revision.answers.map((answer) => `  ${oneLine(`${answer.id} ${describeAnswer(answer)}`)}`);
  // A carriage return at a line's end is part of the patch. Only lines that look like workflow commands are escaped.
  const patch = revision.patch.replace(/[^\r\n]+|\r(?!\n)/g, (line) =>
    (/^\s*::.*::|##\[/.test(line) ? forLog : printable)(line),
  );
  return `${renderText(result, paint)}\n${forLog([`${describeOutcome(revision, review)}.`, ...answers].join("\n"))}\n${patch ? `\n${patch}` : ""}`;
}

export function renderRevisionMarkdown(revision: Revision, review: Review, room: number): string {
  const blocks = new FindingBlocks(review, undefined);
  const listed = (rows: string[]) =>
    truncated(rows, MAX_LISTED, (amount) => `and ${amount} more`)
      .map((row) => `- ${row}`)
      .join("\n");
  const answers = revision.answers.map(
    (answer) => `${code(answer.id)} ${inline(describeAnswer(answer))}${blocks.quotedSources(answer, 1)}`,
  );
  const open = review.findings
    .filter(isOpen)
    .map(({ severity, title }) => `${severity}: ${inline(clip(title, 160))}`);
  const unfinished = describeAllUnfinished(review.coverage).map(
    (text) => `**Not finished:** ${inline(text)}`,
  );
  const head = [
    `**${code(clip(revision.plan, 200))}: ${inline(describeOutcome(revision, review))}.**`,
    ...unfinished.slice(0, 2),
    listed(answers),
    open.length > 0 ? `Still open:\n\n${listed(open)}` : "",
    `<sub>${inline(clip(describeReviewers(review).join("; "), 1000))}</sub>`,
  ]
    .filter(Boolean)
    .join("\n\n");
  if (!revision.patch) return head;

  // Copying from a page loses carriage returns.
  const flag = revision.patch.includes("\r") ? " --ignore-whitespace" : "";
  const patch = `Nothing was pushed. To take it, give this to \`git apply${flag}\`:\n\n${fenced(revision.patch.replaceAll("\r\n", "\n").replace(/\n$/, ""), "diff")}`;
  return `${head}\n\n${head.length + patch.length < room ? patch : "The patch is too long for a comment. Run `plangate revise` on the plan instead."}`;
}
