import { clip } from "../util/text.ts";
import { CALLED_EXISTING } from "./actions.ts";
import { MAY_EXIST, UNCLEAR } from "./claims.ts";
import { lineAt, type Passage, type Sentence, SLOT, wordsOf } from "./passage.ts";
import { type Claim, type Plan, type Step, stepAt } from "./plan.ts";
import { namedNumber } from "./steps.ts";
import { FIELDS, pattern, QUALIFIERS, TOPICS, VAGUE, VERBS } from "./vocabulary.ts";

const PARENTHESES = /\([^()]*\)/g;
const REST_OF_LIST = /^(?:,? (?:and |or )?\ufffc)+/;
const CLAUSE_END = /[:—–,]\s(?!and\b|n?or\b|\ufffc)|[—–]|\b(?:but|so|then|because)\b/i;
/** "Do not edit `a.ts`" still assumes that the file exists. */
const LEFT_ALONE = pattern(`(?:${VERBS.edit}|${VERBS.delete}) (?:the )?$`);

/** Weakens a claim that is negated, an example, out of scope or a guess. */
export function qualified(claim: Claim, passage: Passage, sentence: Sentence): Claim {
  const clause = sentence.before.replace(PARENTHESES, "").split(CLAUSE_END).at(-1) ?? "";
  const isNegated = QUALIFIERS.negation.test(clause);

  const isDiscounted = isNegated || isIllustrative(passage, sentence);
  const isGuess = isHedged(clause, sentence) || passage.headings.some(isAboutElsewhere);

  if (claim.intent === "creates") {
    const isPlain = !isDiscounted && !isGuess && !/\bif\b/i.test(sentence.before + sentence.after);
    return claim.certainty === "stated" && !isPlain ? { ...claim, certainty: "implied" } : claim;
  }
  if (QUALIFIERS.absence.test(sentence.after.replace(REST_OF_LIST, ""))) return UNCLEAR;
  if (!isDiscounted) return isGuess ? { ...claim, certainty: "hedged" } : claim;
  const isAssumed = CALLED_EXISTING.test(sentence.before) || (isNegated && LEFT_ALONE.test(clause));
  return isAssumed ? MAY_EXIST : UNCLEAR;
}

function isAboutElsewhere({ prose }: Passage): boolean {
  return QUALIFIERS.elsewhere.test(prose.slice(0, 200));
}

function isIllustrative(passage: Passage, { before }: Sentence): boolean {
  const label = /^\s*([^:]{0,20}):/.exec(passage.prose.slice(0, 80))?.[1] ?? "";
  const isExample = QUALIFIERS.example.test(before.replace(PARENTHESES, "")) && !CALLED_EXISTING.test(before);
  return (
    isExample ||
    isOutOfScope(passage) ||
    TOPICS.outcome.test(label) ||
    FIELDS.elsewhere.test(passage.field ?? "")
  );
}

function isHedged(clause: string, { before, after }: Sentence): boolean {
  // Only the next two words count: further on, "optional" or "might" is about the edit, not the name.
  const nextWords =
    /^ ?[(,—–-]? ?(?:optional(?= ?[),.:—]|$)|(?!optional)(?:\w+ ?){1,2})/i.exec(after)?.[0] ?? "";
  return (
    QUALIFIERS.hedge.test(before.replace(PARENTHESES, "")) ||
    QUALIFIERS.hedge.test(nextWords) ||
    QUALIFIERS.condition.test(before + after) ||
    QUALIFIERS.elsewhere.test(before + after) ||
    /\b(?:if|whether|unless)\b|\bor\s*$/i.test(clause) ||
    /^\s*\(?or\b/i.test(after)
  );
}

export function isOutOfScope({ headings, leadIn }: Passage): boolean {
  const label = leadIn && leadIn.prose.length < 40 ? [leadIn] : [];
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
  return passages.filter(isOutOfScope).map((passage) => clip(wordsOf(passage), 200));
}

export function vaguePhrasesIn(passages: Passage[], steps: Step[]): Plan["vaguePhrases"] {
  return passages.flatMap((passage) => {
    const match = VAGUE.exec(passage.prose);
    if (!match || isOutOfScope(passage) || !stepAt({ steps }, passage.line)) return [];
    const before = passage.prose.slice(Math.max(0, match.index - 40), match.index);
    if (QUALIFIERS.negation.test(before) || /["“']$/.test(before)) return [];
    return [{ line: lineAt(passage, match.index), phrase: match[0].replaceAll(SLOT, "…") }];
  });
}
