import { clip } from "../util/text.ts";
import { lineAt, type Passage, SLOT, wordsOf } from "./passage.ts";
import { type Plan, type Step, stepAt } from "./plan.ts";
import { namedNumber } from "./steps.ts";
import { DOUBT, TOPICS, VAGUE } from "./vocabulary.ts";

export function isExcluded({ headings, lead }: Passage): boolean {
  const label = lead && lead.prose.length < 40 ? [lead] : [];
  // Tasks often follow "Non-goals" with no heading of their own above them.
  const step = headings.findLastIndex(({ prose }) => namedNumber(prose) !== undefined);
  // The title is left out: a plan may well be called "Follow-ups".
  return [...headings.slice(Math.max(0, step)), ...label].some(
    ({ prose, headingLevel }) =>
      headingLevel !== 1 &&
      prose.length < 60 &&
      (TOPICS.excluded.test(prose) || TOPICS.postponed.test(prose)),
  );
}

export function nonGoalsIn(passages: Passage[]): string[] {
  return passages.filter(isExcluded).map((passage) => clip(wordsOf(passage), 200));
}

export function vaguenessIn(passages: Passage[], steps: Step[]): Plan["vagueness"] {
  return passages.flatMap((passage) => {
    const match = VAGUE.exec(passage.prose);
    if (!match || isExcluded(passage) || !stepAt({ steps }, passage.line)) return [];
    const before = passage.prose.slice(Math.max(0, match.index - 40), match.index);
    if (DOUBT.negation.test(before) || /["“']$/.test(before)) return [];
    return [{ line: lineAt(passage, match.index), phrase: match[0].replaceAll(SLOT, "…") }];
  });
}
