import { type Intent, type Reference, saysItExists } from "../plan/plan.ts";
import { groupBy } from "../util/collections.ts";
import { clip } from "../util/text.ts";
import type { Explanation } from "../verdict/schema.ts";
import type { Facts } from "./check.ts";
import { type RuleResult, unchecked, wrongAmong } from "./rule.ts";

const INTENTS: Partial<Record<Intent, string>> = {
  creates: "said to be new",
  writes: "either old or new",
  deletes: "said to be removed",
};
const PLAIN_WORD = "A plain word, which may be a value. Add parentheses to have it looked up.";
const NO_REFERENCE = "Not spelled as one path, name or script, so it was not looked up.";

/** Explains for each reference how it was read, from which words, and what the lookup found. */
export function explain({ results, tree: { planIndex }, checked }: Facts): Explanation[] {
  const [byReference, isChecked] = [groupBy(results, ({ reference }) => reference), new Set(checked)];
  return planIndex.documents.flatMap(({ file, plan }) => {
    const read = plan.references.map((reference) => {
      const { line, subject } = reference;
      const ignored = plan.ignoredLines.has(line)
        ? "its line has a plangate-ignore comment"
        : "the config's `ignore` covers it";
      const { state, why } = isChecked.has(reference)
        ? outcomeOf(reference, byReference.get(reference))
        : unchecked(ignored);
      const intent = INTENTS[reference.intent] ?? (saysItExists(reference) ? "said to exist" : "");
      const words = reference.words && intent ? ` (from "${reference.words}")` : "";
      const reading = `${nounFor(reference)}, ${intent || "not plainly said to be in this repository"}${words}`;
      return { line, subject, state, why: `${reading}: ${why}.` };
    });
    const whyUnread = (text: string) => unchecked(/^\w+$/.test(text) ? PLAIN_WORD : NO_REFERENCE);
    const unread = plan.unread.map(({ line, text }) => ({ line, subject: text, ...whyUnread(text) }));
    const rows = [...read, ...unread].sort((a, b) => a.line - b.line);
    return rows.map((row) => ({ ...(file && { file }), ...row, subject: clip(row.subject, 200) }));
  });
}

function nounFor(it: Reference): string {
  if (it.kind === "path")
    return { file: "A file", folder: "A folder", unknown: "A path or an import" }[it.shape];
  if (it.kind === "symbol") return `A name${it.path ? ` in ${it.path}` : ""}`;
  if (it.kind === "import") return `An import from ${it.module}`;
  if (it.kind === "script") return `A script for ${it.runner}`;
  return it.kind === "lines" ? "Cited lines" : `A quotation of ${it.paths[0]}`;
}

function outcomeOf(reference: Reference, results: RuleResult[] = []): Pick<Explanation, "state" | "why"> {
  const [problem] = wrongAmong(results);
  if (problem) return { state: "refuted", why: `${problem.outcome.title} (${problem.rule.id})` };
  const { outcome } = results.find((it) => it.outcome.state === "confirmed") ?? results[0] ?? {};
  if (outcome && "why" in outcome) return outcome;
  if (reference.intent === "creates" || reference.intent === "mentions")
    return unchecked("nothing to look up");
  if (reference.kind === "import") return unchecked("that is not one of the repository's modules");
  if ("paths" in reference) return unchecked("the file is not known, cannot be read, or is new");
  return unchecked("its rule is off");
}
