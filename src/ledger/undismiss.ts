import { isByModel, isStepFinding } from "../verdict/finding.ts";
import type { Finding } from "../verdict/schema.ts";
import { dismissalsFor, plansNamed } from "./dismissals.ts";
import { pathsOf, recordsIn } from "./ledger.ts";
import { reopened } from "./lifecycle.ts";
import type { ImplementationRecord, Ledger, PlanRecord, ReviewRecord } from "./schema.ts";

/**
 * Takes dismissals back, or with `by` only that person's. A model's finding is not rechecked while it is dismissed, and
 * may have been fixed since. So the stored run is discarded, which forces a recheck.
 */
export function undismiss(ledger: Ledger, ids: string[], plan?: string, by?: string): Ledger {
  const records = plansNamed(plan, recordsIn(ledger));
  const meant = plan ? dismissalsFor(ledger, [plan, ...records.flatMap(pathsOf)]) : ledger.dismissals;
  const dismissals = ledger.dismissals.flatMap((one) => {
    const left = one.ids.filter((id) => !ids.includes(id));
    if (!meant.includes(one) || (by && one.by !== by) || left.length === one.ids.length) return [one];
    return left.length > 0 ? [{ ...one, ids: left }] : [];
  });

  const withReopened = <R extends ReviewRecord>(
    record: R,
    outdate: (record: R, findings: Finding[]) => R,
  ): R => {
    // Fact findings are recomputed on each run, so only the models' findings need reopening.
    const own = record.findings.filter(
      (finding) =>
        (ids.includes(finding.id) || ids.includes(finding.sameAs ?? "")) &&
        finding.status === "dismissed" &&
        isByModel(finding),
    );
    if (own.length === 0 || !records.includes(record)) return record;
    const findings = record.findings.map((finding) => (own.includes(finding) ? reopened(finding) : finding));
    return outdate({ ...record, findings }, own);
  };
  return {
    ...ledger,
    dismissals,
    plans: ledger.plans.map((record) => withReopened(record, withoutRun)),
    implementations: ledger.implementations?.map((record) => withReopened(record, withoutRecheck)),
  };
}

const withoutRun = (record: PlanRecord): PlanRecord => ({
  ...record,
  lastRun: undefined,
  revised: undefined,
});

function withoutRecheck(record: ImplementationRecord, findings: Finding[]): ImplementationRecord {
  const { progress } = record;
  if (!progress) return record;
  // A finding on a step follows the verifier's ruling, so the steps must be verified again.
  const steps = findings.some(isStepFinding) ? [] : progress.steps;
  return { ...record, progress: { ...progress, rechecked: undefined, steps } };
}
