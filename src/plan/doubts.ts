import { CALLED_EXISTING } from "./actions.ts";
import { MAY_EXIST, UNCLEAR } from "./claims.ts";
import type { Passage, Surroundings } from "./passage.ts";
import { pattern } from "./pattern.ts";
import type { Claim } from "./plan.ts";
import { isExcluded } from "./prose.ts";
import { DOUBT, FIELDS, TOPICS, VERBS } from "./vocabulary.ts";

const ASIDE = /\([^()]*\)/g;
const REST_OF_LIST = /^(?:,? (?:and |or )?\ufffc)+/;
const CLAUSE_END = /[:—–,]\s(?!and\b|n?or\b|\ufffc)|[—–]|\b(?:but|so|then|because)\b/i;
/** "Do not edit `a.ts`" still assumes that the file exists. */
const LEFT_ALONE = pattern(`(?:${VERBS.edit}|${VERBS.delete}) (?:the )?$`);

/** Weakens a claim that is negated, an example, out of scope or a guess. */
export function withDoubts(claim: Claim, passage: Passage, around: Surroundings): Claim {
  const clause = around.before.replace(ASIDE, "").split(CLAUSE_END).at(-1) ?? "";
  const isNegated = DOUBT.negation.test(clause);

  const isAside = isNegated || isSetAside(passage, around);
  const isGuess = isHedged(clause, around) || passage.headings.some(isAboutElsewhere);

  if (claim.intent === "creates") {
    const isPlain = !isAside && !isGuess && !/\bif\b/i.test(around.before + around.after);
    return claim.certainty === "stated" && !isPlain ? { ...claim, certainty: "implied" } : claim;
  }
  if (DOUBT.absence.test(around.after.replace(REST_OF_LIST, ""))) return UNCLEAR;
  if (!isAside) return isGuess ? { ...claim, certainty: "hedged" } : claim;
  const isTakenForGranted = CALLED_EXISTING.test(around.before) || (isNegated && LEFT_ALONE.test(clause));
  return isTakenForGranted ? MAY_EXIST : UNCLEAR;
}

function isAboutElsewhere({ prose }: Passage): boolean {
  return DOUBT.elsewhere.test(prose.slice(0, 200));
}

function isSetAside(passage: Passage, { before }: Surroundings): boolean {
  const label = /^\s*([^:]{0,20}):/.exec(passage.prose.slice(0, 80))?.[1] ?? "";
  const isExample = DOUBT.example.test(before.replace(ASIDE, "")) && !CALLED_EXISTING.test(before);
  return (
    isExample ||
    isExcluded(passage) ||
    TOPICS.outcome.test(label) ||
    FIELDS.elsewhere.test(passage.field ?? "")
  );
}

function isHedged(clause: string, { before, after }: Surroundings): boolean {
  // Only the next two words count: further on, "optional" or "might" is about the edit, not the name.
  const remark =
    /^ ?[(,—–-]? ?(?:optional(?= ?[),.:—]|$)|(?!optional)(?:\w+ ?){1,2})/i.exec(after)?.[0] ?? "";
  return (
    DOUBT.hedge.test(before.replace(ASIDE, "")) ||
    DOUBT.hedge.test(remark) ||
    DOUBT.condition.test(before + after) ||
    DOUBT.elsewhere.test(before + after) ||
    /\b(?:if|whether|unless)\b|\bor\s*$/i.test(clause) ||
    /^\s*\(?or\b/i.test(after)
  );
}
