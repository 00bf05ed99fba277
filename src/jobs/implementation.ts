import { fingerprint } from "../plan/edits.ts";
import { claimsOf, isClaimed } from "../change/implementation/claims.ts";
import type { ImplementationJob } from "../change/implementation/job.ts";
import { lineDigests } from "../ledger/lines.ts";
import { changesBetweenOutlines, outlineOf } from "../change/outline.ts";
import { recordFor } from "../change/record.ts";
import { planMatcher } from "../config/globs.ts";
import { checkDiff } from "../facts/diff/check.ts";
import { sortFiles } from "../facts/diff/unplanned.ts";
import type { Plan } from "../plan/plan.ts";
import { planIn } from "../plan/read.ts";
import { isFinished } from "../review/options.ts";
import { briefOn } from "../review/targets/diff/brief.ts";
import { consultOnDiff } from "../review/targets/diff/target.ts";
import { count, digest } from "../util/text.ts";
import { decide } from "../verdict/decide.ts";
import { distinct, isOpen, TESTS_FAILED } from "../verdict/finding.ts";
import {
  type PlanRecord,
  type Reading,
  type ReviewRecord,
  settle,
  withDismissals,
  withImplementation,
} from "../ledger/ledger.ts";
import { FACTS, type PlanChange, type Review, type StepReport } from "../verdict/result.ts";
import { NO_REFERENCES, type Options, type Reviewed, unreviewed } from "./job.ts";
import { againstCode } from "./plan-findings.ts";
import { testGate } from "./test-gate.ts";

const GONE_NOTE =
  "The plan is gone from this change but its code is not, so what was found in it still counts. To correct it, restore it.";
const GONE_FIX = "Restore the plan and correct it, or have a maintainer dismiss this.";

export interface Company {
  /** All the plans that the change implements. */
  all: ImplementationJob[];
  /** Whether this run has reviewed the plan itself, so that its findings are shown there. */
  hasPlanReview: boolean;
  isWithinCap: boolean;
}

export interface Verified extends Reviewed {
  planRechecks?: Reading["planFindings"];
}

export async function reviewImplementation(
  job: ImplementationJob,
  options: Options,
  company: Company,
): Promise<Verified> {
  const { settings, ledger } = options;
  const { yardstick } = job;
  if (!yardstick) return withoutPlan(job, options);
  if ("refusal" in yardstick) return implementationNotReviewed(job, options, yardstick.refusal);
  const { plan } = yardstick;
  const claims = claimsOf(job, plan, settings["require-all-steps"]);
  if ("refusal" in claims) return implementationNotReviewed(job, options, claims.refusal);

  const head = job.change.store.tree(job.change.head);
  const text = digest(fingerprint(yardstick.bytes));
  const dismissals = ledger?.dismissals ?? [];
  // A merged plan keeps its name on the base branch, and no plan takes over the record of another in this change.
  const isFree = ({ path }: ReviewRecord) =>
    !company.all.some((other) => other !== job && other.path === path);
  const record = await recordFor(
    (ledger?.implementations ?? []).filter(isFree),
    job.path,
    plan.lines,
    job.merged ? undefined : head,
  );
  const planRecord = ledger?.plans.find(({ path }) => path === (job.latest?.path ?? job.path));
  const isCurrent = company.hasPlanReview || planRecord?.text === text;
  const ofPlan = withDismissals(isCurrent ? (planRecord?.findings ?? []) : [], dismissals).filter(
    (finding) => isOpen(finding) && finding.reviewer !== FACTS,
  );

  const facts = await checkDiff(job, plan, claims, settings);
  const { unplanned, toRead, aside } = await sortFiles(job, company.all, facts, planMatcher(settings.plans));
  const gate = await testGate(options.tests, head);
  const subject = {
    ...{ job, plan, text, facts, unplanned, record, files: toRead, isWithinCap: company.isWithinCap },
    planFindings: ofPlan,
    isBarred: !isFinished(gate.coverage) || withDismissals(gate.findings, dismissals).some(isOpen),
  };
  const { work, rulings, planRechecks, ...opinion } = await consultOnDiff(subject, options);

  const steps = facts.steps.map((traced): StepReport => {
    const { step, claim, status, reason } = traced;
    const byFacts = { status, reviewer: FACTS, reason, evidence: [] };
    const ruling = (status !== "not-in-this-change" && rulings.get(traced)) || byFacts;
    return { id: step.id, title: step.title, line: step.start, claimed: isClaimed(claim), ...ruling };
  });
  const found = distinct([...gate.findings, ...facts.findings, ...opinion.findings]);
  // Only a run that passes has fixed one that failed.
  const earlier = record && {
    ...record,
    findings: record.findings.filter(
      ({ rule }) => rule !== TESTS_FAILED || options.tests?.outcome === "passed",
    ),
  };
  const findings = ledger ? settle(found, earlier, text, dismissals) : found;
  const review = reviewOf(job, options, {
    ...opinion,
    coverage: [...gate.coverage, ...opinion.coverage],
    findings: [...(company.hasPlanReview ? [] : againstCode(ofPlan, planRechecks, steps)), ...findings],
    references: facts.references,
    notes: [
      ...(job.isDeleted ? [GONE_NOTE] : []),
      ...gate.notes,
      ...(aside > 0
        ? [`Set aside unread: ${count(aside, "file")}, such as lockfiles, generated files and plans.`]
        : []),
      ...opinion.notes,
    ],
    steps,
    unplanned,
    planChanges: planChangesOf(job, plan, planRecord),
    brief: options.withBrief ? briefOn(subject) : undefined,
    spent: ledger && work.spent,
  });
  const kept = {
    ...work,
    path: job.path,
    text,
    lines: lineDigests(plan.lines),
    findings,
    refuted: review.refuted,
  };
  return { review, planRechecks, ledger: ledger && withImplementation(ledger, record, kept) };
}

/** A force-push has taken the plan out of the history too. What was found stands until a person decides. */
async function withoutPlan(job: ImplementationJob, options: Options): Promise<Verified> {
  const gate = await testGate(options.tests, job.change.store.tree(job.change.head));
  const { plans = [], implementations = [], dismissals = [] } = options.ledger ?? {};
  const storedIn = (records: ReviewRecord[]) => records.find(({ path }) => path === job.path)?.findings ?? [];
  const stored = [
    ...storedIn(plans),
    ...storedIn(implementations).filter(({ reviewer }) => reviewer !== FACTS),
  ];
  const findings = withDismissals(
    [...gate.findings, ...stored.map((finding) => ({ ...finding, new: undefined, fix: GONE_FIX }))],
    dismissals,
  );

  return {
    review: reviewOf(job, options, {
      coverage: gate.coverage,
      findings,
      dropped: [],
      refuted: [],
      references: NO_REFERENCES,
      notes: [GONE_NOTE, "Without it, the code is no longer reviewed."],
    }),
  };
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
  options: Options,
  reason: string,
): Verified {
  return { review: reviewOf(job, options, unreviewed(reason)) };
}

function reviewOf(
  { path, change, yardstick }: ImplementationJob,
  { settings }: Options,
  parts: Omit<Review, "kind" | "plan" | "verdict">,
): Review {
  const commit = yardstick && "commit" in yardstick ? yardstick.commit : undefined;
  return {
    kind: "implementation",
    plan: path,
    verdict: decide(parts),
    baseline: change.store.tree(change.head).workTree ? undefined : change.head,
    planCommit: commit === change.head ? undefined : commit,
    advisory: settings.implementation === "advisory" || undefined,
    steps: [],
    unplanned: [],
    ...parts,
  };
}
