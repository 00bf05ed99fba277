import { claimsOf, isClaimed } from "../change/implementation/claims.ts";
import type { ImplementationJob } from "../change/implementation/job.ts";
import { changesBetweenOutlines, outlineOf } from "../change/outline.ts";
import { planMatcher } from "../config/globs.ts";
import { checkDiff } from "../facts/diff/check.ts";
import { groupFiles } from "../facts/diff/unplanned.ts";
import { withPromises } from "../facts/diff/withdrawn.ts";
import { dismissalsFor } from "../ledger/dismissals.ts";
import { pathsOf, recordFor, replaceRecord } from "../ledger/ledger.ts";
import { closeAvoidedByCode, withDismissals, withHistory } from "../ledger/lifecycle.ts";
import type { PlanRecord, Recheck, ReviewRecord } from "../ledger/schema.ts";
import { planDigestOf } from "../plan/edits.ts";
import type { Plan } from "../plan/plan.ts";
import { planIn } from "../plan/read.ts";
import { describeNoneVerified } from "../report/wording.ts";
import type { ReviewOptions } from "../review/options.ts";
import { runReview } from "../review/run.ts";
import { diffBrief } from "../review/targets/diff/brief.ts";
import { diffTarget } from "../review/targets/diff/target.ts";
import { count } from "../util/text.ts";
import { FACTS, TESTS_FAILED } from "../verdict/constants.ts";
import { isFinished } from "../verdict/coverage.ts";
import { isByModel, isOpen, worstPerId } from "../verdict/finding.ts";
import type { PlanChange, Review, StepReport } from "../verdict/schema.ts";
import { verdictOf } from "../verdict/verdict.ts";
import { afterRechecks, inheritedFindings, notesOnInherited } from "./inherited.ts";
import { EMPTY_REVIEW, type JobResult, recordOf, unreviewed } from "./reviewed.ts";
import { reportOnTests } from "./test-result.ts";

const GONE_NOTE =
  "The plan is gone from this change but its code is not, so what was found in it still counts. To correct it, restore it.";
const GONE_FIX = "Restore the plan and correct it, or have a maintainer dismiss this.";

/** What else the run covers. */
interface OtherJobs {
  /** All the plans that the change implements. */
  implementations: ImplementationJob[];
  /** Whether this run has reviewed the plan itself, so that its findings are shown there. */
  hasPlanReview: boolean;
}

export interface ImplementationResult extends Omit<JobResult, "ledger"> {
  planRechecks?: Recheck[];
}

export async function reviewImplementation(
  job: ImplementationJob,
  options: ReviewOptions,
  { implementations, hasPlanReview }: OtherJobs,
): Promise<ImplementationResult> {
  const { settings, ledger } = options;
  const { planToVerify } = job;
  if (!planToVerify) return reviewFromLedgerOnly(job, options);
  if ("refusal" in planToVerify) return implementationNotReviewed(job, options, planToVerify.refusal);
  const { plan } = planToVerify;
  const claims = claimsOf(job, plan, settings["require-all-steps"]);
  if ("refusal" in claims) return implementationNotReviewed(job, options, claims.refusal);

  const head = job.change.store.tree(job.change.head);
  const planDigest = planDigestOf(planToVerify.bytes);
  // A renamed plan finds its record by content, but must not take the record of another plan in this change.
  const isAvailable = ({ path }: ReviewRecord) =>
    !implementations.some((other) => other !== job && other.path === path);
  const record = await recordFor(
    (ledger?.implementations ?? []).filter(isAvailable),
    job.path,
    plan.lines,
    job.merged ? undefined : head,
  );
  const planRecord = ledger?.plans.find(({ path }) => path === (job.latest?.path ?? job.path));
  const dismissals = dismissalsFor(ledger, [job.path, ...pathsOf(record), ...pathsOf(planRecord)]);
  // Findings on another version of the plan say nothing of this code.
  const isCurrent = hasPlanReview || planRecord?.planDigest === planDigest;
  const planFindings = withDismissals(isCurrent ? (planRecord?.findings ?? []) : [], dismissals).filter(
    (finding) => isOpen(finding) && isByModel(finding),
  );

  const atMerge = ledger?.inherited?.find(
    (other) => other.path === job.path && other.planDigest === planDigest,
  );
  const withdrawn = [...((isCurrent && planRecord?.refuted) || []), ...(atMerge?.refuted ?? [])];
  const facts = await checkDiff(job, withPromises(plan, withdrawn), claims, settings);
  const { unplanned, toRead, skipped } = await groupFiles(
    job,
    implementations,
    facts,
    planMatcher(settings.plans),
  );
  const inherited = inheritedFindings(atMerge, facts.steps, dismissals).filter(
    ({ id }) => !planFindings.some((own) => own.id === id),
  );
  const tested = await reportOnTests(options.tests, head);
  const input = {
    job,
    plan,
    documents: [{ plan }],
    planDigest,
    record,
    dismissals,
    facts,
    unplanned,
    files: toRead,
    planFindings: [...planFindings, ...inherited.filter(isOpen)],
  };
  // No tokens are spent on code whose tests failed or were cancelled.
  const mayRunModels =
    isFinished(tested.coverage) && !withDismissals(tested.findings, dismissals).some(isOpen);
  const { rulings, planRechecks, progress, ...byModels } = await runReview(
    await diffTarget(input, options),
    mayRunModels ? options : { ...options, teamFor: undefined },
  );

  const steps = facts.steps.map((checked): StepReport => {
    const { step, claim, status, reason } = checked;
    const byFacts = { status, reviewer: FACTS, reason, evidence: [] };
    const ruling = (status !== "not-in-this-change" && rulings.get(checked)) || byFacts;
    return { id: step.id, title: step.title, line: step.start, claimed: isClaimed(claim), ...ruling };
  });
  const found = worstPerId([...tested.findings, ...facts.findings, ...byModels.findings]);
  // A failed test run counts as fixed only once the tests pass, not when they are skipped.
  const earlier = record && {
    ...record,
    findings: record.findings.filter(
      ({ rule }) => rule !== TESTS_FAILED || options.tests?.outcome === "passed",
    ),
  };
  const findings = ledger ? withHistory(found, earlier, planDigest, dismissals) : found;
  const next = { ...recordOf({ ...byModels, plan: job.path, findings }, input), progress };
  const review = reviewOf(job, options, {
    ...byModels,
    coverage: [...tested.coverage, ...byModels.coverage],
    findings: [
      ...(hasPlanReview ? [] : closeAvoidedByCode(planFindings, planRechecks, steps)),
      ...afterRechecks(inherited, planRechecks, steps),
      ...findings,
    ],
    references: facts.references,
    notes: [
      ...describeNoneVerified(steps),
      ...(job.isDeleted ? [GONE_NOTE] : []),
      ...tested.notes,
      ...notesOnInherited(atMerge, inherited),
      ...(skipped > 0
        ? [`Set aside unread: ${count(skipped, "file")}, such as lockfiles, generated files and plans.`]
        : []),
      ...byModels.notes,
    ],
    steps,
    unplanned,
    planChanges: planChangesOf(job, plan, planRecord),
    brief: options.withBrief ? diffBrief(input) : undefined,
    spent: ledger && next.spent,
  });
  return {
    review,
    planRechecks,
    addTo: (old) => ({ ...old, implementations: replaceRecord(old.implementations, record, next) }),
  };
}

/** A force-push has taken the plan out of the history too. What was found stands until a person decides. */
async function reviewFromLedgerOnly(
  job: ImplementationJob,
  options: ReviewOptions,
): Promise<ImplementationResult> {
  const tested = await reportOnTests(options.tests, job.change.store.tree(job.change.head));
  const { plans = [], implementations = [] } = options.ledger ?? {};
  const [ofPlan, ofCode] = [plans, implementations].map((records: ReviewRecord[]) =>
    records.find(({ path }) => path === job.path),
  );
  const dismissals = dismissalsFor(options.ledger, [job.path, ...pathsOf(ofPlan), ...pathsOf(ofCode)]);
  const stored = [...(ofPlan?.findings ?? []), ...(ofCode?.findings ?? []).filter(isByModel)];
  const findings = withDismissals(
    [...tested.findings, ...stored.map((finding) => ({ ...finding, new: undefined, fix: GONE_FIX }))],
    dismissals,
  );

  const notes = [GONE_NOTE, "Without it, the code is no longer reviewed."];
  return { review: reviewOf(job, options, { ...EMPTY_REVIEW, coverage: tested.coverage, findings, notes }) };
}

function planChangesOf(
  { merged, forked, latest, first }: ImplementationJob,
  plan: Plan,
  record: PlanRecord | undefined,
): PlanChange[] {
  // Against a merged plan, only this change's own edits count.
  const [earlier, now] = merged
    ? [planIn(forked?.bytes), planIn(latest?.bytes)]
    : [planIn(first?.bytes), plan];
  const outline = (!merged && record?.outline) || (earlier && outlineOf(earlier));
  return outline && now ? changesBetweenOutlines(outline, outlineOf(now)) : [];
}

export function implementationNotReviewed(
  job: ImplementationJob,
  options: ReviewOptions,
  reason: string,
): ImplementationResult {
  return { review: reviewOf(job, options, unreviewed(reason)) };
}

function reviewOf(
  { path, change, planToVerify }: ImplementationJob,
  { settings }: ReviewOptions,
  parts: Omit<Review, "kind" | "plan" | "verdict">,
): Review {
  const commit = planToVerify && "commit" in planToVerify ? planToVerify.commit : undefined;
  return {
    kind: "implementation",
    plan: path,
    verdict: verdictOf(parts),
    baseline: change.store.tree(change.head).workTree ? undefined : change.head,
    planCommit: commit === change.head ? undefined : commit,
    advisory: settings.implementation === "advisory" || undefined,
    steps: [],
    unplanned: [],
    ...parts,
  };
}
