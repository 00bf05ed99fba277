// The findings that were open when a plan was merged, as the review of its code treats them.
import { closeAvoidedByCode, withDismissals } from "../ledger/lifecycle.ts";
import type { Dismissal, InheritedRecord, Recheck } from "../ledger/schema.ts";
import { count } from "../util/text.ts";
import type { Finding, StepReport } from "../verdict/schema.ts";
import { capSeverity } from "../verdict/severity.ts";

const isElsewhere = ({ status }: Pick<StepReport, "status">) => status === "not-in-this-change";

/** One on a step that is left to another change is that change's to answer. */
export function inheritedFindings(
  record: InheritedRecord | undefined,
  steps: { step: { id: string }; status: StepReport["status"] }[],
  dismissals: Dismissal[],
): Finding[] {
  const elsewhere = new Set(steps.filter(isElsewhere).map(({ step }) => step.id));
  return withDismissals(record?.findings ?? [], dismissals).filter(
    ({ step }) => !step || !elsewhere.has(step),
  );
}

/** Maintainers merged the plan as it was, so one blocks only if a recheck finds it in the code of this change. */
export function afterRechecks(findings: Finding[], rechecks: Recheck[], steps: StepReport[]): Finding[] {
  const isInCode = ({ id, step }: Finding) =>
    rechecks.some((recheck) => recheck.id === id && !recheck.isFixed) && (step || !steps.some(isElsewhere));
  return closeAvoidedByCode(findings, rechecks, steps).map((finding) => ({
    ...finding,
    severity: capSeverity(finding.severity, { inherited: !isInCode(finding) }),
  }));
}

export function notesOnInherited(record: InheritedRecord | undefined, findings: Finding[]): string[] {
  return findings.length > 0
    ? [`The plan was merged with ${count(findings.length, "finding")} open, in pull request ${record?.pull}.`]
    : [];
}
