import type { Plan, Reference } from "../../plan/plan.ts";
import { findingId } from "../../verdict/finding.ts";
import type { Finding } from "../../verdict/schema.ts";

/** A fact finding that was withdrawn because the plan creates its subject makes that a promise of the step that needs it. */
export function withPromises(plan: Plan, withdrawn: Finding[]): Plan {
  const promised = withdrawn.filter((finding) => finding.promised);
  const asPromise = (reference: Reference): Reference => {
    const { kind, line, subject, claim } = reference;
    if (claim === "mentions" || !promised.some(({ id, rule }) => findingId(rule, subject) === id))
      return reference;
    if (kind === "path") return { ...reference, claim: "creates", isLabelled: true };
    const name = kind === "symbol" ? reference.name : subject;
    return kind === "symbol" || kind === "import"
      ? { kind: "symbol", subject, name, line, claim: "creates", isCode: true }
      : reference;
  };
  return promised.length > 0 ? { ...plan, references: plan.references.map(asPromise) } : plan;
}
