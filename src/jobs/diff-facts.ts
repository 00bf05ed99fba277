import type { StepClaim } from "../change/implementation/claims.ts";
import type { ImplementationJob } from "../change/implementation/job.ts";
import { checkDiff, type DiffFacts } from "../facts/diff/check.ts";
import { checkWithCovered, exempted } from "../facts/exemptions.ts";
import type { ReviewRecord } from "../ledger/schema.ts";
import { type Plan, type PlanDocument, type Step, stepAt } from "../plan/plan.ts";
import type { IgnoreRules } from "../repo/ignored.ts";
import { authorIn, type ReviewOptions } from "../review/options.ts";
import { decode } from "../util/text.ts";
import type { EarlierSteps } from "./earlier-steps.ts";

const HALF_BUILT = "this change has half built the step. Finish it, or dismiss this.";

/**
 * The fact check of the diff. An ignore marker or rule that the change adds after a finding is a waiver, but it cannot
 * waive a half-built step.
 */
export async function diffFactsOf(
  job: ImplementationJob,
  plan: Plan,
  stated: Map<Step, StepClaim>,
  { stored, earlierSteps }: { stored: ReviewRecord | undefined; earlierSteps: EarlierSteps },
  options: ReviewOptions,
): Promise<DiffFacts> {
  const { store, base, mergeBase } = job.change;
  const claims = earlierSteps.withEarlierClaims(stated);
  const check = ([document]: PlanDocument[], ignoreRules?: IgnoreRules) =>
    checkDiff(job, document?.plan ?? plan, claims, options.settings, ignoreRules);
  if (!stored) return check([{ plan }]);
  const { withThem, covered } = await checkWithCovered(check, [{ plan }], {
    trees: [mergeBase, base].map(store.tree),
    textOf: () => job.merged && decode(job.merged.bytes),
  });
  const known = covered.filter(({ id }) => stored.findings.some((old) => old.id === id));
  const waived = known.map((finding) => {
    const author = authorIn(options);
    const isHalfBuilt = earlierSteps.isHalfBuilt(stepAt({ steps: [...claims.keys()] }, finding.line));
    const waiving = isHalfBuilt ? { ...author, whyNotWaive: async () => HALF_BUILT } : author;
    return exempted(finding, [{ plan }], waiving);
  });
  return { ...withThem, findings: [...withThem.findings, ...(await Promise.all(waived))] };
}
