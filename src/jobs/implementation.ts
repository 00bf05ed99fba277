import { amendmentOf } from "../change/implementation/amendment.ts";
import { claimsOf } from "../change/implementation/claims.ts";
import type { ImplementationJob } from "../change/implementation/job.ts";
import { changesBetweenOutlines, outlineOf } from "../change/outline.ts";
import { planMatcher } from "../config/globs.ts";
import { withPromises } from "../facts/diff/promised.ts";
import { groupFiles } from "../facts/diff/unplanned.ts";
import { dismissalsFor } from "../ledger/dismissals.ts";
import { pathsOf, recordFor, replaceRecord } from "../ledger/ledger.ts";
import { closed, withDismissals, withHistory } from "../ledger/lifecycle.ts";
import type { Ledger, PlanRecord, ReviewRecord } from "../ledger/schema.ts";
import { planDigestOf } from "../plan/edits.ts";
import type { Plan } from "../plan/plan.ts";
import { planIn } from "../plan/read.ts";
import { describeNoneVerified } from "../report/step-wording.ts";
import type { ReviewOptions } from "../review/options.ts";
import { runReview } from "../review/run.ts";
import { diffBrief } from "../review/targets/diff/brief.ts";
import { digestOfFiles } from "../review/targets/diff/changes.ts";
import { stepsInChange } from "../review/targets/diff/input.ts";
import { asChecked, claimOn, requirementsIn } from "../review/targets/diff/requirements.ts";
import { stepFindingId } from "../review/targets/diff/steps.ts";
import { diffTarget } from "../review/targets/diff/target.ts";
import { count, digest } from "../util/text.ts";
import { TESTS_FAILED } from "../verdict/constants.ts";
import { isFinished } from "../verdict/coverage.ts";
import { isByModel, isOpen, worstPerId } from "../verdict/finding.ts";
import type { Finding, Review } from "../verdict/schema.ts";
import { verdictOf } from "../verdict/verdict.ts";
import { diffFactsOf } from "./diff-facts.ts";
import { EarlierSteps } from "./earlier-steps.ts";
import { PlanFindings, putOffInIssue, recordsOfPlan } from "./plan-findings.ts";
import { reviewMissingPlan } from "./plan-required.ts";
import { EMPTY_REVIEW, type JobResult, unreviewed, withRecord } from "./reviewed.ts";
import { reportsOnSteps } from "./step-reports.ts";
import { reportOnTests } from "./test-result.ts";

const ONLY_IN_AMENDMENT = "a claimed step is only in the amended plan";

const GONE_NOTE =
  "The plan is gone from this change but its code is not, so what was found in it still counts. To correct it, restore it.";
const GONE_FIX = "Restore the plan and correct it, or have someone with write access dismiss this.";

interface OtherJobs {
  /** All the plans that the change implements. */
  implementations: ImplementationJob[];
  /** Whether this run has reviewed the plan itself, so that its findings are shown there. */
  hasPlanReview: boolean;
}

export interface ImplementationResult extends Omit<JobResult, "ledger"> {
  /** Updates a finding of the plan's own review with what this code shows about it. */
  inCode?: (finding: Finding) => Finding;
}

export async function reviewImplementation(
  job: ImplementationJob,
  options: ReviewOptions,
  { implementations, hasPlanReview }: OtherJobs,
): Promise<ImplementationResult> {
  const { settings, ledger } = options;
  const { planToVerify } = job;
  if (job.required) return reviewMissingPlan(job.required, options);
  if (!planToVerify) return reviewFromLedgerOnly(job, options);
  if ("refusal" in planToVerify) return implementationNotReviewed(job, options, planToVerify.refusal);
  const planDigest = planDigestOf(planToVerify.bytes);
  const ofPlan = recordsOfPlan(job, planDigest, hasPlanReview, ledger);
  const refutedInPlan = [ofPlan.own, ofPlan.atMerge].flatMap((record) => record?.refuted ?? []);
  const plan = withPromises(planToVerify.plan, refutedInPlan);
  const claims = claimsOf(job, plan, settings["require-all-steps"]);
  if ("refusal" in claims) {
    const amended = planIn(job.latest?.bytes);
    const isInAmendment = job.merged && amended && !("refusal" in claimsOf(job, amended, false));
    return implementationNotReviewed(job, options, isInAmendment ? ONLY_IN_AMENDMENT : claims.refusal);
  }

  const stored = await recordOfCode(job, implementations, ledger);
  const dismissals = dismissalsFor(ledger, [job.path, ...pathsOf(stored), ...pathsOf(ofPlan.latest)]);
  const required = requirementsIn(plan, stored?.progress?.requirements);
  const earlierSteps = new EarlierSteps(stored, plan, [...claims.keys(), ...required], !!job.acceptedBy);
  const parsed = await diffFactsOf(job, plan, claims, { stored, earlierSteps }, options);
  const requiredClaims = earlierSteps.withEarlierClaims(
    new Map(required.map((step) => [step, claimOn(step, parsed.steps)])),
  );
  const facts = {
    ...parsed,
    steps: [...parsed.steps, ...[...requiredClaims].map((entry) => asChecked(...entry))],
  };
  const stepIds = new Map(
    stepsInChange({ facts }).map((step) => [step, stepFindingId(step, { job, facts })]),
  );
  const record = stored && { ...stored, findings: earlierSteps.findings(stepIds) };
  const onPlan = new PlanFindings({ ...ofPlan, dismissals, foundInCode: stored?.foundInCode }, parsed);

  const isPlan = planMatcher(settings.plans);
  const { unplanned, toRead, skipped } = await groupFiles(job, implementations, parsed, isPlan);
  const tested = await reportOnTests(options.tests, job.change.store.tree(job.change.head));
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
    planFindings: onPlan.toRecheck,
    openInPlan: new Set(onPlan.own.filter(isOpen).map(({ id }) => id)),
  };
  // No tokens are spent on code whose tests failed or were cancelled.
  const mayRunModels =
    isFinished(tested.coverage) && !withDismissals(tested.findings, dismissals).some(isOpen);
  const target = await diffTarget(input, options);
  const ran = await runReview(target, mayRunModels ? options : { ...options, teamFor: undefined });
  const { rulings, requirements = [], planRechecks, progress, isRound, ...byModels } = ran;

  const judged = [...facts.steps, ...requirements];
  const steps = await reportsOnSteps(judged, rulings, parsed);
  const found = worstPerId([...tested.findings, ...facts.findings, ...byModels.findings]);
  const concluded = earlierSteps.conclude(found, steps, { ...facts, steps: judged });
  // A failed test run counts as fixed only once the tests pass, not when they are skipped.
  const earlier = record && {
    ...record,
    findings: record.findings.filter(
      ({ rule }) => rule !== TESTS_FAILED || options.tests?.outcome === "passed",
    ),
  };
  const whyGone = (old: Finding) => {
    if (old.rule === TESTS_FAILED) return undefined;
    if (settings.rules[old.rule] === "off") return "exempted";
    return earlierSteps.isPutOff(old, parsed) ? "put-off" : undefined;
  };
  const findings = ledger ? withHistory(concluded.findings, { ...input, record: earlier }, whyGone) : found;
  const putOff = await putOffInIssue(job, ofPlan.own, parsed);
  const inCode = (finding: Finding) =>
    isOpen(finding) && putOff.has(finding.id)
      ? closed(finding, "put-off")
      : onPlan.afterRecheck(finding, planRechecks, steps);
  const review = reviewOf(job, options, {
    ...byModels,
    coverage: [
      ...tested.coverage,
      ...(job.whyNotInherited ? unreviewed(job.whyNotInherited).coverage : []),
      ...byModels.coverage,
    ],
    findings: [...[...(hasPlanReview ? [] : onPlan.own), ...onPlan.inherited].map(inCode), ...findings],
    references: facts.references,
    notes: [
      ...(job.isUnlinked ? [] : describeNoneVerified(steps)),
      ...(job.isDeleted ? [GONE_NOTE] : []),
      ...tested.notes,
      ...onPlan.notes,
      ...(skipped > 0
        ? [`Set aside unread: ${count(skipped, "file")}, such as lockfiles, generated files and plans.`]
        : []),
      ...byModels.notes,
    ],
    steps,
    unplanned,
    planChanges: planChangesOf(job, plan, ofPlan.latest),
    brief: options.withBrief ? diffBrief(input) : undefined,
  });
  if (!ledger) return { review, inCode };

  const done = withRecord(review, input, isRound, settings);
  const next = {
    ...done.record,
    // The review also shows findings on the plan, which have a record of their own.
    findings,
    progress,
    steps: concluded.toStore,
    foundInCode: onPlan.foundInCode(planRechecks, steps),
  };
  return {
    review: done.review,
    inCode,
    addTo: (old) => ({ ...old, implementations: replaceRecord(old.implementations, stored, next) }),
    version: digest(planDigest + digestOfFiles(parsed.diff.files), 10),
  };
}

/** A renamed plan finds its record by content, but must not take the record of another plan in this change. */
export function recordOfCode(job: ImplementationJob, all: ImplementationJob[], ledger: Ledger | undefined) {
  const { change, path, merged, planToVerify } = job;
  const plan = planToVerify && "plan" in planToVerify ? planToVerify.plan : undefined;
  const available = (ledger?.implementations ?? []).filter(
    (record) => !all.some((other) => other !== job && other.path === record.path),
  );
  const head = merged || !plan ? undefined : change.store.tree(change.head);
  return recordFor(available, path, plan?.lines ?? [], head);
}

/** For a plan that a force-push has removed from the history too. Its stored findings count until they are waived. */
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

/** How a plan that the change adds differs from its first version. */
function planChangesOf({ merged, first }: ImplementationJob, plan: Plan, record: PlanRecord | undefined) {
  const earlier = planIn(first?.bytes);
  const outline = record?.outline ?? (earlier && outlineOf(earlier));
  return outline && !merged ? changesBetweenOutlines(outline, outlineOf(plan)) : [];
}

export function implementationNotReviewed(job: ImplementationJob, options: ReviewOptions, reason: string) {
  return { review: reviewOf(job, options, unreviewed(reason)) };
}

function reviewOf(
  job: ImplementationJob,
  { settings }: ReviewOptions,
  parts: Omit<Review, "kind" | "plan" | "verdict">,
): Review {
  const { path, change, planToVerify, issue } = job;
  const commit = planToVerify && "commit" in planToVerify ? planToVerify.commit : undefined;
  return {
    kind: "implementation",
    plan: path,
    verdict: verdictOf(parts),
    baseline: change.store.tree(change.head).workTree ? undefined : change.head,
    planCommit: commit === change.head ? undefined : commit,
    advisory: settings.implementation === "advisory" || undefined,
    unreadComments: issue?.comments || undefined,
    steps: [],
    unplanned: [],
    ...parts,
    ...amendmentOf(job),
  };
}
