import { isRemoval, type Plan, type Reference } from "../../plan/plan.ts";
import { findingId } from "../../verdict/finding.ts";
import type { Finding } from "../../verdict/schema.ts";

/**
 * If a fact finding was refuted because the plan creates its subject, the implementation must deliver that subject.
 * This turns the references to it into promises, in the steps that create or need it.
 */
export function withPromises(plan: Plan, refuted: Finding[]): Plan {
  const promised = refuted.filter((finding) => finding.promised);
  const asPromise = (reference: Reference): Reference => {
    const { kind, line, subject, intent } = reference;
    const finding = promised.find(({ id, rule }) => findingId(rule, subject) === id);
    const isQuoted = finding?.refutation?.evidence.some((it) => it.kind === "plan" && it.line === line);
    if (!finding || isRemoval(reference) || (intent === "mentions" && !isQuoted)) return reference;
    if (kind === "path") return { ...reference, intent: "creates", isLabelled: true };
    const name = kind === "symbol" ? reference.name : subject;
    return kind === "symbol" || kind === "import"
      ? { kind: "symbol", subject, name, line, intent: "creates", isCode: true }
      : reference;
  };
  return promised.length > 0 ? { ...plan, references: plan.references.map(asPromise) } : plan;
}
