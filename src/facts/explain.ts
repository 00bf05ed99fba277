import type { Plan, Reference } from "../plan/plan.ts";
import { groupBy } from "../util/collections.ts";
import { clip } from "../util/text.ts";
import type { Explanation } from "../verdict/schema.ts";
import type { Facts } from "./check.ts";
import type { RuleResult } from "./rule.ts";

const INTENTS: Record<Reference["intent"], string> = {
  exists: "to exist",
  creates: "to be new",
  deletes: "to be removed",
  unclear: "to be either old or new",
};
const STATES = ["refuted", "confirmed", "unchecked"] as const;

/** For each reference: what it was taken to be and on which words, and what the lookup found. */
export function explain({ results, context: { plan }, checked }: Facts): Explanation[] {
  const byReference = groupBy(results, ({ reference }) => reference);
  const isChecked = new Set(checked);
  const read = plan.references.map((reference): Explanation => {
    const { state, why } = isChecked.has(reference)
      ? outcomeOf(reference, byReference.get(reference) ?? [])
      : { state: "unchecked" as const, why: whyIgnored(reference, plan) };
    return {
      line: reference.line,
      subject: clip(reference.subject, 200),
      state,
      why: `${readingOf(reference)}: ${why}.`,
    };
  });
  const unread = plan.unread.map(
    ({ line, text }): Explanation => ({
      line,
      subject: clip(text, 200),
      state: "unchecked",
      why: /^\w+$/.test(text)
        ? "A plain word, which may be a value. Add parentheses, or name its file, to have it checked."
        : "Not spelled as one path, name or script, so it was not looked up.",
    }),
  );
  return [...read, ...unread].sort((a, b) => a.line - b.line);
}

function readingOf(reference: Reference): string {
  const { intent, certainty, words, doubt } = reference;
  const cause = [words && `from "${words}"`, doubt && `in doubt from "${doubt}"`].filter(Boolean).join(", ");
  const verb = certainty === "stated" ? "said" : certainty === "implied" ? "taken" : "guessed";
  return `${nounFor(reference)}, ${verb} ${INTENTS[intent]}${cause && ` (${cause})`}`;
}

function nounFor(reference: Reference): string {
  switch (reference.kind) {
    case "path":
      return { file: "A file", folder: "A folder", unknown: "A path or an import" }[reference.shape];
    case "symbol":
      return `${reference.isCode ? "A name in code" : "A name"}${reference.file ? ` in ${reference.file}` : ""}`;
    case "import":
      return `An import from ${reference.module}`;
    case "lines":
      return "Cited lines";
    case "quote":
      return `A quotation of ${reference.paths[0]}`;
    case "script":
      return `A script for ${reference.runner}`;
  }
}

function outcomeOf({ intent, kind }: Reference, results: RuleResult[]): Pick<Explanation, "state" | "why"> {
  const [first] = STATES.flatMap((state) => results.filter(({ outcome }) => outcome.state === state));
  if (first?.outcome.state === "refuted")
    return { state: "refuted", why: `${first.outcome.title} (${first.rule.id})` };
  if (first) return first.outcome;
  if (intent === "creates") return { state: "unchecked", why: "nothing to look up" };
  const why = {
    import: "that is not one of the repository's modules",
    lines: "the file is not known, cannot be read, or is new in an earlier step",
    quote: "the file is not known, cannot be read, or is new in an earlier step",
    path: "it is checked where the plan spells it in full, unless its rule is off",
    symbol: "its rule is off",
    script: "it is not said to be run, or its rule is off",
  };
  return { state: "unchecked", why: why[kind] };
}

function whyIgnored({ line }: Reference, { ignoredLines }: Plan): string {
  return ignoredLines.has(line)
    ? "its line has a plangate-ignore comment"
    : "the config's `ignore` covers it";
}
