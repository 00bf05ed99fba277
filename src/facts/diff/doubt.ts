import type { PathReference, Plan } from "../../plan/plan.ts";
import { DOUBT } from "../../plan/vocabulary.ts";

const GUESSES = [DOUBT.hedge, DOUBT.condition, DOUBT.example, DOUBT.negation, DOUBT.elsewhere];
const PASSING = /\b(?:temporar|throwaway|scratch\b|then (?:delete|remove) it)/i;
const OF_A_LIST = /\b(?:list|entry|entries|array|exclude|include|imports?|references?)\b|中的/i;
const LABELLED = /^\W*(?:delete|remove)d?\W*:/i;
const LINES_ABOVE = 8;

/** Whether the plan's words about a file are too tentative to hold the diff to. */
export function isDoubtful(reference: PathReference, plan: Plan): boolean {
  const { subject, line, intent, certainty } = reference;
  const text = (plan.lines[line - 1] ?? "").slice(0, 500);
  const [before = "", after = ""] = text.split(subject);
  if (/`,? or (?:in )?`$/.test(before) || /^`,? or (?:in )?`/.test(after)) return true;
  if (intent === "creates" && PASSING.test(text)) return true;
  if (
    intent === "deletes" &&
    !LABELLED.test(text) &&
    (OF_A_LIST.test(before + after.slice(0, 12)) || isWithinAnEdit(reference, plan))
  )
    return true;
  return (
    certainty !== "stated" &&
    (GUESSES.some((guess) => guess.test(text)) || plan.nonGoals.some((goal) => goal.includes(subject)))
  );
}

/** "Update `.gitignore`: remove `out.js`", on one line or as a list below it. */
function isWithinAnEdit({ line, subject }: PathReference, { lines, references }: Plan): boolean {
  const indentOf = (number: number) => lines[number - 1]?.search(/[^\s]/) ?? 0;
  const isItem = (number: number) => /^\s*(?:[-*+]|$)/.test(lines[number - 1] ?? "");
  let lead = line - 1;
  while (
    lead > Math.max(1, line - LINES_ABOVE) &&
    isItem(lead) &&
    (indentOf(lead) < 0 || indentOf(lead) >= indentOf(line))
  )
    lead--;
  return references.some((other) => {
    if (other.kind !== "path" || other.intent !== "exists" || !(other.edits || other.receives)) return false;
    const rest = lines[other.line - 1]?.split(other.subject)[1] ?? "";
    return other.line === line
      ? /^\W*(?::|to\b)/.test(rest) && rest.includes(subject)
      : other.line === lead && isItem(line) && /:\W*$/.test(rest);
  });
}
