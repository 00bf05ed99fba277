import { clip } from "../util/text.ts";
import { CALLED_EXISTING } from "./actions.ts";
import { EXISTS, MAY_BE_NEW, MAY_EXIST, UNCLEAR } from "./claims.ts";
import {
  firstWords,
  lineAt,
  type Passage,
  type PlanDocument,
  type Sentence,
  SLOT,
  sentenceAt,
  wordsOf,
} from "./passage.ts";
import { type Claim, type Plan, type Step, stepAt } from "./plan.ts";
import { namedNumber } from "./step-labels.ts";
import {
  FIELDS,
  GENERATOR,
  PREPOSITION,
  pattern,
  patternWith,
  QUALIFIERS,
  TOPICS,
  VAGUE,
  VERBS,
  type Words,
} from "./vocabulary.ts";

const PARENTHESES = /\([^()]*\)/g;
const REST_OF_LIST = /^(?:(?:,? | ?[/、] ?)(?:and |or )?\ufffc)+/;
const ACTION = `(?:${VERBS.create}|${VERBS.add}|${VERBS.edit}|${VERBS.replace}|${VERBS.delete}|${VERBS.move}|${VERBS.use})`;
const HAS_ACTION = pattern(ACTION);
const CLAUSE_END = /[:—–,]\s(?!and\b|n?or\b|\ufffc)|[—–]|\b(?:but|so|then|because)\b/i;
const HAS_PREPOSITION = pattern(PREPOSITION);
const LEAVES_PHRASE = pattern(String.raw`[\w\ufffc]\W*${PREPOSITION}`);
const NEXT_ACTION = patternWith(" and ", ` and ${ACTION}`);
/** "For example, …", "Possibly modify: …" */
const SHORT_LEAD = /^\W*(?:[\w.'’-]+\W*){1,4}$/;
const EXAMPLE_LEAD = /^\W*(?:as an|for) example\b/i;
const REMINDER = /\b(?:do not|don['’]t|never) forget\b/i;
const LATER_PHASE = /^\W*(?:phase|milestone|stage) (?:[2-9]|\d\d)/i;
/** What follows a name and is still about it: a note in parentheses, or words up to the next purpose or clause. */
const OWN_WORDS_AFTER = /^(?:\s*\([^()]*\)?)?.*?(?=\b(?:to|so|and|with|for|that|which|when)\b|[:—–]|$)/i;
/** "Do not edit `a.ts`" still assumes that the file exists. */
const LEFT_ALONE = pattern(`(?:${VERBS.edit}|${VERBS.delete}|${VERBS.reuse}) (?:the )?$`);
/** "Do not log the token in `pay()`" forbids the logging, and is in no doubt about the place. */
const FORBIDDEN_THERE = /\b(?:do not|don['’]t|never|must not) \w+ \S.* (?:in|inside|within) (?:the )?$/i;

/** Weakens a claim that is negated, an example, out of scope or a guess. */
export function qualified(claim: Claim, passage: Passage, sentence: Sentence): Claim {
  const clauses = sentence.before.replace(PARENTHESES, "").replace(REMINDER, "").split(CLAUSE_END);
  const clause = clauses.at(-1) ?? "";
  const leads = clauses.slice(0, -1).filter((lead) => lead.length < 50 && SHORT_LEAD.test(lead));
  const isCalledExisting = CALLED_EXISTING.test(sentence.before);

  const isForbiddenThere = claim.intent === "exists" && FORBIDDEN_THERE.test(clause);
  const negation = isForbiddenThere ? undefined : reaching(QUALIFIERS.negation, clause);
  const example = isCalledExisting
    ? undefined
    : (EXAMPLE_LEAD.exec(sentence.before)?.[0] ?? reaching(QUALIFIERS.example, clause, leads));
  const tooling = FIELDS.tooling.test(passage.field ?? "") ? `<${passage.field}>` : undefined;
  const discount = negation ?? example ?? tooling ?? nonGoalsTitlesOf(passage)[0]?.prose.trim();
  const guess =
    outcomeIn(passage) ?? guessIn(clause, leads, sentence) ?? elsewhereIn(passage, clauses, sentence);

  if (claim.intent === "creates") {
    if (negation) return { ...MAY_BE_NEW, doubt: negation, isDenied: true };
    const doubt = discount ?? guess ?? /\bif\b/i.exec(sentence.before + sentence.after)?.[0];
    return claim.certainty === "stated" && doubt ? { ...claim, certainty: "implied", doubt } : claim;
  }
  const after = sentence.after.replace(REST_OF_LIST, "");
  if (QUALIFIERS.absence.test(after)) return { ...UNCLEAR, doubt: firstWords(after), isDenied: true };
  if (!discount) return guess ? { ...claim, certainty: "hedged", doubt: guess } : claim;
  const isAssumed = isCalledExisting || (negation && LEFT_ALONE.test(clause));
  return {
    ...(isAssumed ? MAY_EXIST : UNCLEAR),
    doubt: discount,
    isDenied: !isAssumed && !!(negation ?? tooling),
  };
}

/**
 * The doubting word that is about the name at the end of `clause`. One that describes a noun ("the missing export
 * in") or stands inside the verb's object ("fix rows that do not round in") stays in its own phrase. One that comes
 * before the verb ("maybe fix it in") covers the clause.
 */
function reaching(doubts: Words, clause: string, leads: string[] = []): string | undefined {
  const found = doubts.lastIn(clause);
  if (!found) return leads.map((lead) => reaching(doubts, lead)).find(Boolean);
  const { before, words, after } = found;
  const isOfNoun = QUALIFIERS.ofNoun.lastIn(words)?.words === words;
  const hasLeftPhrase = (isOfNoun ? HAS_PREPOSITION : LEAVES_PHRASE).test(after) || NEXT_ACTION.test(after);
  const isAboutOther = hasLeftPhrase && (isOfNoun || HAS_ACTION.test(before));
  return isAboutOther ? reaching(doubts, before + after, leads) : words;
}

/** What holds once the work is done need not hold today. */
function outcomeIn(passage: Passage): string | undefined {
  const label = /^\s*([^:]{0,20}):/.exec(passage.prose.slice(0, 80))?.[1] ?? "";
  if (TOPICS.outcome.test(label)) return `${label}:`;
  return FIELDS.outcome.test(passage.field ?? "") ? `<${passage.field}>` : undefined;
}

function guessIn(clause: string, leads: string[], { after }: Sentence): string | undefined {
  // Only the next two words count: further on, "optional" or "might" is about the edit, not the name.
  const nextWords =
    /^ ?[(,—–-]? ?(?:optional(?= ?[),.:—]|$)|(?!(?:\w+ )?optional)(?:\w+ ?){1,2})/i.exec(after)?.[0] ?? "";
  return (
    reaching(QUALIFIERS.hedge, clause, leads) ??
    reaching(QUALIFIERS.supposition, clause) ??
    reaching(QUALIFIERS.condition, clause, leads) ??
    QUALIFIERS.hedge.lastIn(nextWords)?.words ??
    QUALIFIERS.condition.lastIn(ownWordsIn(after))?.words ??
    /^ ?等/.exec(after.replace(REST_OF_LIST, ""))?.[0] ??
    QUALIFIERS.orCreate.lastIn(after)?.words ??
    (/\bor\s*$/i.test(clause) || /^\s*\(?or\b/i.test(after) ? "or" : undefined)
  );
}

function elsewhereIn({ headings }: Passage, clauses: string[], { after }: Sentence): string | undefined {
  const titles = headings.map(({ prose }) => prose.slice(0, 200));
  const texts = [...titles, clauses.join(": ") + SLOT, SLOT + ownWordsIn(after)];
  return texts.map((text) => QUALIFIERS.elsewhere.lastIn(text)?.words).find(Boolean);
}

const ownWordsIn = (after: string) => OWN_WORDS_AFTER.exec(after.replace(REST_OF_LIST, ""))?.[0] ?? "";

export function isOutOfScope(passage: Passage): boolean {
  return nonGoalsTitlesOf(passage).length > 0;
}

function nonGoalsTitlesOf({ headings, leadIn }: Passage): Passage[] {
  const label = leadIn && leadIn.prose.length < 40 ? [leadIn] : [];
  // Tasks often follow "Non-goals" with no heading of their own above them.
  const step = headings.findLastIndex(
    ({ prose }) => namedNumber(prose) !== undefined && !LATER_PHASE.test(prose),
  );
  // The title is left out: a plan may well be called "Follow-ups".
  return [...headings.slice(Math.max(0, step)), ...label].filter(
    ({ prose, headingLevel }) =>
      headingLevel !== 1 &&
      prose.length < 60 &&
      (TOPICS.excluded.test(prose) || TOPICS.postponed.test(prose)),
  );
}

export function nonGoalsIn(passages: Passage[]): string[] {
  const isNonGoal = (passage: Passage) =>
    nonGoalsTitlesOf(passage).some(
      ({ prose }) => !TOPICS.withGoals.test(prose) || TOPICS.excluded.test(passage.prose.slice(0, 40)),
    );
  return passages.filter(isNonGoal).map((passage) => clip(wordsOf(passage), 200));
}

/** The first line that says to run a code generator. */
export function generatorLineIn({ passages, fences }: PlanDocument): number | undefined {
  const inProse = passages.find((passage) => {
    const offset =
      passage.mentions.find(({ text }) => GENERATOR.test(text))?.offset ?? passage.prose.search(GENERATOR);
    return offset >= 0 && qualified(EXISTS, passage, sentenceAt(passage, offset)).intent === "exists";
  });
  const inFence = fences.find(({ code }) => code.some((text) => GENERATOR.test(text)));
  return inProse && inFence ? Math.min(inProse.line, inFence.start) : (inProse?.line ?? inFence?.start);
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
