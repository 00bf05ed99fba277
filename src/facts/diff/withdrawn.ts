import { isRemoval, type Plan, type Reference } from "../../plan/plan.ts";
import { findingId } from "../../verdict/finding.ts";
import type { Finding } from "../../verdict/schema.ts";

/** A fact finding that was withdrawn because the plan creates its subject makes that a promise of the steps that say so or need it. */
export function withPromises(plan: Plan, withdrawn: Finding[]): Plan {
  const promised = withdrawn.filter((finding) => finding.promised);
  const asPromise = (reference: Reference): Reference => {
    const { kind, line, subject, claim } = reference;
    const finding = promised.find(({ id, rule }) => findingId(rule, subject) === id);
    const isQuoted = finding?.refutation?.evidence.some((it) => it.kind === "plan" && it.line === line);
    if (!finding || isRemoval(reference) || (claim === "mentions" && !isQuoted)) return reference;
    if (kind === "path") return { ...reference, claim: "creates", isLabelled: true };
    const name = kind === "symbol" ? reference.name : subject;
    return kind === "symbol" || kind === "import"
      ? { kind: "symbol", subject, name, line, claim: "creates", isCode: true }
      : reference;
  };
  return promised.length > 0 ? { ...plan, references: plan.references.map(asPromise) } : plan;
}
