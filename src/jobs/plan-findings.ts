import type { ImplementationJob } from "../change/implementation/job.ts";
import type { DiffFacts } from "../facts/diff/check.ts";
import type { CheckedStep } from "../facts/diff/step.ts";
import { closed, dismissalOf, fixed, reopened, withDismissals } from "../ledger/lifecycle.ts";
import type { Dismissal, InheritedRecord, PlanRecord, Recheck } from "../ledger/schema.ts";
import { filterAsync, unique } from "../util/collections.ts";
import { count } from "../util/text.ts";
import { withDuplicatesApart } from "../verdict/duplicates.ts";
import { isByModel, isOpen } from "../verdict/finding.ts";
import type { Evidence, Finding, StepReport } from "../verdict/schema.ts";
import { capSeverity } from "../verdict/severity.ts";

// Code often copies a defect from its plan. So the code is checked for the plan's open findings, and for those that
// were waived before there was code to look at.

type Steps = Pick<StepReport, "id" | "status">[];

const isBuilt = ({ status }: Steps[number]) => status === "done" || status === "deviated";
const isAbsent = ({ status }: Steps[number]) => status === "missing" || status === "not-in-this-change";

const stepsElsewhere = (steps: CheckedStep[]) =>
  steps.flatMap(({ step, status }) => (status === "not-in-this-change" ? step.id : []));

interface PlanRecords {
  /** The review of the plan in this change. */
  own: PlanRecord | undefined;
  /** The findings that the plan was merged with. */
  atMerge: InheritedRecord | undefined;
  dismissals: Dismissal[];
  /** The ids of the plan's findings that an earlier run found in this code. */
  foundInCode: string[] | undefined;
}

export class PlanFindings {
  /** The findings from this change's own review of the plan. */
  readonly own: Finding[];
  /** The findings that the plan was merged with, except those on steps that are left to another change. */
  readonly inherited: Finding[];
  readonly toRecheck: Finding[];
  private readonly foundBefore: Set<string>;
  private readonly changedPaths: Set<string>;

  constructor(
    private readonly given: PlanRecords,
    { steps, diff }: DiffFacts,
  ) {
    const { own, atMerge } = given;
    const dismissals = [...(atMerge?.waivers ?? []), ...given.dismissals];
    const elsewhere = stepsElsewhere(steps);
    const decided = (findings: Finding[] = []) => withDismissals(withDuplicatesApart(findings), dismissals);
    const isWaivedInPlan = (finding: Finding) =>
      finding.dismissal && finding.severity !== "MINOR" && dismissalOf(finding, dismissals)?.isForPlanOnly;

    this.changedPaths = new Set(diff.files.map(({ path }) => path));
    this.foundBefore = new Set(given.foundInCode);
    // Open fact findings are left out. They are recomputed on each run, and no code can fix them.
    this.own = decided(own?.findings).filter((it) => (isOpen(it) ? isByModel(it) : isWaivedInPlan(it)));
    this.inherited = decided(atMerge?.findings).filter(
      ({ id, step = "" }) =>
        !this.own.some((other) => other.id === id) && (this.foundBefore.has(id) || !elsewhere.includes(step)),
    );
    this.toRecheck = [...this.own, ...this.inherited.filter((it) => isOpen(it) || isWaivedInPlan(it))];
  }

  get notes(): string[] {
    const { length } = this.inherited;
    const pull = this.given.atMerge?.pull;
    return length > 0
      ? [`The plan was merged with ${count(length, "finding")} open or waived, in pull request ${pull}.`]
      : [];
  }

  /** The ids to store. Once a defect was found in the code, claiming fewer steps does not hide it. */
  foundInCode(rechecks: Recheck[], steps: Steps): string[] {
    const found = this.toRecheck.filter((finding) => this.isInCode(finding, rechecks, steps));
    return unique([...this.foundBefore, ...found.map(({ id }) => id)]);
  }

  /**
   * Applies the code's recheck to a finding on the plan. The result is reported but not stored, as the code can change.
   */
  afterRecheck(finding: Finding, rechecks: Recheck[], steps: Steps): Finding {
    if (!this.toRecheck.some(({ id }) => id === finding.id) || finding.status === "fixed") return finding;
    const given = rechecks.find(({ id }) => id === finding.id);
    const recheck = given && {
      reviewer: given.reviewer,
      reason: `In the code: ${given.reason}`,
      evidence: given.evidence.map(
        (it): Evidence => (it.kind === "quote" ? { ...it, from: it.from ?? "head" } : it),
      ),
    };
    if (given?.isFixed && this.isAvoided(finding, steps)) return fixed(finding, recheck);
    if (this.isInCode(finding, rechecks, steps)) {
      const { dismissal } = finding;
      const fix = `${dismissal?.by} waived this in the plan (${dismissal?.reason}). Fix it in the code, or dismiss it again.`;
      return { ...reopened(finding), recheck, ...(dismissal && { fix }) };
    }
    if (!isOpen(finding)) return finding;
    const isInherited = this.inherited.includes(finding);
    if (isInherited && given?.isUnbuilt) return closed(finding, "put-off");
    // People accepted the plan by merging it, so its finding blocks only if the code has the defect.
    const severity = capSeverity(finding.severity, { inherited: isInherited });
    return { ...finding, severity, ...(recheck && !given.isFixed && { recheck }) };
  }

  /** Code can avoid a defect only if the step is built, whatever a model says. */
  private isAvoided({ id, step }: Finding, steps: Steps): boolean {
    const isAllBuilt =
      steps.some(isBuilt) && steps.every((it) => isBuilt(it) || it.status === "unverifiable");
    return isAllBuilt || this.foundBefore.has(id) || steps.some((it) => it.id === step && isBuilt(it));
  }

  private isInCode(finding: Finding, rechecks: Recheck[], steps: Steps): boolean {
    const { id, step, dismissal } = finding;
    const given = rechecks.find((recheck) => recheck.id === id);
    const wasFound = this.foundBefore.has(id);
    if (!given) return wasFound;
    if (given.isFixed || (given.isWaived && dismissal)) return false;
    // A defect that was found earlier stays, unless the recheck shows from the code that the work is gone.
    if (given.isUnbuilt) return wasFound && given.evidence.every(({ kind }) => kind === "plan");
    if (wasFound || given.evidence.some((it) => it.kind === "quote" && this.changedPaths.has(it.path)))
      return true;
    // With no quotation from the change, only a model's finding counts, and only if its step is in the code.
    const own = steps.filter((other) => other.id === step);
    return isByModel(finding) && !(own.length > 0 ? own : steps).some(isAbsent);
  }
}

/**
 * A plan in an issue is checked in every pull request that names it. A fact finding counts only in the one that claims
 * its step or uses its subject. This returns the ids of the findings that do not count here.
 */
export async function putOffInIssue(
  job: ImplementationJob,
  record: PlanRecord | undefined,
  { steps, diff }: DiffFacts,
) {
  const elsewhere = stepsElsewhere(steps);
  const findings = await filterAsync(
    job.issue ? (record?.findings ?? []) : [],
    async ({ rule, step = "", subject = "" }) => {
      if (!job.isUnlinked && !elsewhere.includes(step)) return false;
      const name = subject.split(".").at(-1) ?? "";
      return !rule.endsWith("-symbol") || (await diff.filesWith(name)).length === 0;
    },
  );
  return new Set(findings.map(({ id }) => id));
}

/** The ledger's records for the plan that this code is checked against. Findings on another version do not apply. */
export function recordsOfPlan(
  job: ImplementationJob,
  planDigest: string,
  hasPlanReview: boolean,
  { plans = [], inherited = [] }: { plans?: PlanRecord[]; inherited?: InheritedRecord[] } = {},
) {
  const latest = plans.find(({ path }) => path === (job.latest?.path ?? job.path));
  return {
    latest,
    own: hasPlanReview || latest?.planDigest === planDigest ? latest : undefined,
    atMerge: inherited.find((other) => other.path === job.path && other.planDigest === planDigest),
  };
}
