import type { PlanJob } from "../change/job.ts";
import { outlineOf } from "../change/outline.ts";
import { unmentionedCallers } from "../facts/callers.ts";
import type { Facts } from "../facts/check.ts";
import { checkFacts } from "../facts/check.ts";
import { dismissalsFor } from "../ledger/dismissals.ts";
import { pathsOf, recordFor, replaceRecord } from "../ledger/ledger.ts";
import { withHistory, withoutCleared } from "../ledger/lifecycle.ts";
import type { Ledger } from "../ledger/schema.ts";
import { planDigestOf, unchangedLines } from "../plan/edits.ts";
import { type Plan, stepAt } from "../plan/plan.ts";
import { planIn, readPlan } from "../plan/read.ts";
import { FETCH_ALL } from "../repo/git.ts";
import type { ReviewOptions } from "../review/options.ts";
import type { PlanInput } from "../review/targets/plan.ts";
import { once } from "../util/collections.ts";
import { clip } from "../util/text.ts";
import { FACTS } from "../verdict/constants.ts";
import { isByModel, worstPerId } from "../verdict/finding.ts";
import type { Coverage, Finding, Review } from "../verdict/schema.ts";
import { capSeverity } from "../verdict/severity.ts";
import { verdictOf } from "../verdict/verdict.ts";
import { EMPTY_REVIEW, type JobResult, recordOf, unreviewed } from "./reviewed.ts";

const MERGED_NOTE =
  "The base branch already has this plan, so findings on its unchanged lines are at most MINOR.";

const NOT_RUN = { ...EMPTY_REVIEW, lastRun: undefined, lastReviewed: undefined };

export async function reviewPlan(given: PlanJob, options: ReviewOptions): Promise<JobResult> {
  const { settings, ledger } = options;
  if ("unreadable" in given.source) return planNotReviewed(given, `the plan ${given.source.unreadable}`);
  const read = readPlan(given.source.bytes);
  if ("refusal" in read) return planNotReviewed(given, read.refusal);
  const { plan } = read;
  const planDigest = planDigestOf(given.source.bytes);
  const checked = await checkFacts(given, plan, settings);
  const { job, landed } = checked;
  // A file that git does not know is no renamed plan.
  const mayBeRenamed = ledger && (job.commits || (await job.head.entry(job.path)));
  const record = ledger && (await recordFor(ledger.plans, job.path, plan.lines, mayBeRenamed && job.head));
  const dismissals = dismissalsFor(ledger, [job.path, ...pathsOf(record)]);

  const withStepAndCap = stepAndCapFor(plan, checked);
  const capped = checked.findings.map(withStepAndCap);
  const facts = settings.inline && capped.length > 0 ? await withSuggestions(capped, checked) : capped;
  const brief = once(async () =>
    (await import("../facts/brief/brief.ts")).writeBrief(checked, settings.budget["brief-tokens"]),
  );
  const checklist = async () => (await import("../facts/brief/checklist.ts")).checklistOf(checked.context);
  const input = {
    job,
    plan,
    planDigest,
    record,
    dismissals,
    facts,
    brief,
    checklist,
    landed,
    withStepAndCap,
  };
  const { lastRun, lastReviewed, ...byModels } =
    options.teamFor || record ? await reviewWithModels(input, options) : NOT_RUN;

  const found = worstPerId([...withoutCleared(facts, byModels.refuted), ...byModels.findings]);
  const review = reviewOf(job, {
    ...byModels,
    coverage: [{ reviewer: FACTS, finished: true }, ...byModels.coverage],
    findings: ledger
      ? withoutCleared(withHistory(found, record, planDigest, dismissals), byModels.refuted)
      : found,
    landed: landed && true,
    notes: [
      ...notesOn(checked, byModels.coverage),
      ...(options.teamFor ? [] : await unmentionedCallers(checked.context)),
      ...byModels.notes,
    ],
    references: checked.references,
    brief: options.withBrief ? await brief() : undefined,
    explanations: options.withExplanations
      ? (await import("../facts/explain.ts")).explain(checked)
      : undefined,
  });
  if (!ledger) return { review };

  // A round is a finished model review of changed text.
  const isRound = lastReviewed?.planDigest === planDigest && record?.lastReviewed?.planDigest !== planDigest;
  const isBlocked = review.verdict === "NO-GO";
  const rounds = review.verdict.startsWith("GO") ? 0 : (record?.rounds ?? 0) + Number(isRound && isBlocked);
  const next = {
    ...recordOf(review, input),
    folder: job.folder?.path,
    lastRun,
    lastReviewed,
    rounds,
    outline: record?.outline ?? outlineOf(planIn(job.firstVersion) ?? plan),
  };
  const stuckAfter = isBlocked && rounds >= settings["max-rounds"] ? rounds : undefined;
  const addTo = (old: Ledger) => ({ ...old, plans: replaceRecord(old.plans, record, next) });
  return { review: { ...review, spent: next.spent, stuckAfter }, ledger: addTo(ledger), addTo };
}

/** Loaded on use, so that a fact check alone starts quickly. */
async function reviewWithModels(input: PlanInput, options: ReviewOptions) {
  const { runReview } = await import("../review/run.ts");
  const { planTarget } = await import("../review/targets/plan.ts");
  return runReview(await planTarget(input, options), options);
}

async function withSuggestions(findings: Finding[], { context }: Facts): Promise<Finding[]> {
  const { withSuggestion } = await import("../facts/corrections.ts");
  // A suggestion changes no verdict, so neither does its failure.
  return Promise.all(findings.map((finding) => withSuggestion(finding, context).catch(() => finding)));
}

function notesOn({ job, landed, context }: Facts, coverage: Coverage[]): string[] {
  const critics = coverage.filter(({ role, finished }) => role === "critic" && finished);
  const unexamined = critics[0]?.unexamined?.filter((id) =>
    critics.every((critic) => critic.unexamined?.includes(id)),
  );
  const tree = landed?.before ? `${landed.before.label}, from before that` : "code that has that work";
  return [
    ...(landed ? [`Its work has landed, and it was checked against ${tree}.`] : []),
    ...(context.words.isPartial
      ? [`This partial clone lacks some source files, so a missing name is not reported. ${FETCH_ALL}.`]
      : []),
    ...(job.merged && !job.merged.wasDraft ? [MERGED_NOTE] : []),
    ...(unexamined?.length ? [`No reviewer examined all of step ${clip(unexamined.join(", "), 200)}.`] : []),
  ];
}

function stepAndCapFor(plan: Plan, { job: { merged }, landed }: Facts): PlanInput["withStepAndCap"] {
  const unchanged =
    merged && !merged.wasDraft ? unchangedLines(plan.lines.join("\n"), merged.text) : undefined;
  // A model's line number is not checked, but its quotations are.
  const isMerged = ({ line, evidence }: Finding) =>
    unchanged?.has(line) && evidence.every((item) => item.kind !== "plan" || unchanged.has(item.line));
  return (finding) => ({
    ...finding,
    step: stepAt(plan, finding.line)?.id,
    severity: capSeverity(finding.severity, {
      alreadyMerged: isMerged(finding),
      mayBeRemovedByWork:
        landed &&
        !landed.before &&
        !unchanged &&
        (!isByModel(finding) || finding.rule === "phantom-reference"),
    }),
  });
}

export function planNotReviewed(job: PlanJob, reason: string): JobResult {
  return { review: reviewOf(job, unreviewed(reason)) };
}

function reviewOf(
  { path, baseline, head, isDeleted }: PlanJob,
  parts: Omit<Review, "kind" | "plan" | "verdict" | "baseline">,
): Review {
  return {
    kind: "plan",
    plan: path,
    verdict: verdictOf(parts),
    baseline: baseline.workTree ? undefined : baseline.commit,
    planCommit: isDeleted ? head.commit : undefined,
    ...parts,
  };
}
