import { type Passage, SLOT } from "./passage.ts";
import type { Claim } from "./plan.ts";
import { isExcluded } from "./prose.ts";
import type { Surroundings } from "./surroundings.ts";
import { ADJECTIVES, DOUBT, FIELDS, TOPICS, VERBS } from "./vocabulary.ts";

export const UNCLEAR: Claim = { intent: "unclear", certainty: "hedged" };

const ASIDE = /\([^()]*\)/g;
const CLAUSE_END = /[:—–,]\s(?!and\b|n?or\b|\ufffc)|[—–]|\b(?:but|so|then|because)\b/i;
const CALLED_EXISTING = new RegExp(
  String.raw`(?<!\b(?:no|any|an?) )${ADJECTIVES.existing}[a-z ]{0,20}$`,
  "i",
);
/** "Do not edit `a.ts`" still takes the file for granted. */
const LEFT_ALONE = new RegExp(`(?:${VERBS.edit}|${VERBS.delete}) (?:the )?$`, "i");

/** Weakens a claim that is negated, an example, out of scope or a guess. */
export function withDoubts(claim: Claim, passage: Passage, around: Surroundings): Claim {
  const clause = around.before.replace(ASIDE, "").split(CLAUSE_END).at(-1) ?? "";
  const isNegated = DOUBT.negation.test(clause);
  const isAside = isNegated || isSetAside(passage, around);
  const isGuess = isHedged(clause, around);

  if (claim.intent === "creates") {
    const isPlain = !isAside && !isGuess && !/\bif\b/i.test(around.before + around.after);
    return claim.certainty === "stated" && !isPlain ? { ...claim, certainty: "implied" } : claim;
  }
  if (DOUBT.absence.test(around.after.slice(0, 60).split(SLOT)[0] ?? "")) return UNCLEAR;
  if (!isAside) return isGuess ? { ...claim, certainty: "hedged" } : claim;
  const isTakenForGranted = CALLED_EXISTING.test(around.before) || (isNegated && LEFT_ALONE.test(clause));
  return isTakenForGranted ? { intent: "exists", certainty: "hedged" } : UNCLEAR;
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
  // Further on, "optional" or "might" is about the edit, not about the name.
  const remark = /^\s*(?:\([^()]*|[,—–-]?\s*(?:\w+ ?){0,2})/.exec(after)?.[0] ?? "";
  return (
    DOUBT.hedge.test(before.replace(ASIDE, "")) ||
    DOUBT.hedge.test(remark) ||
    DOUBT.condition.test(before + after) ||
    /\b(?:if|whether|unless)\b|\bor\s*$/i.test(clause) ||
    /^\s*\(?or\b/i.test(after)
  );
}
