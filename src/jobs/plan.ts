import { documentsOf } from "../change/documents.ts";
import type { PlanJob } from "../change/job.ts";
import { outlineOf } from "../change/outline.ts";
import { unmentionedCallers } from "../facts/callers.ts";
import type { Facts } from "../facts/check.ts";
import { summaryOf } from "../facts/summary.ts";
import { dismissalsFor } from "../ledger/dismissals.ts";
import { pathsOf, recordFor, replaceRecord } from "../ledger/ledger.ts";
import { withHistory, withoutRefuted } from "../ledger/lifecycle.ts";
import type { Ledger } from "../ledger/schema.ts";
import { otherPassagesOn } from "../plan/introductions.ts";
import { stepIdAt } from "../plan/plan.ts";
import { planIn } from "../plan/read.ts";
import { FETCH_ALL } from "../repo/git.ts";
import type { ReviewOptions } from "../review/options.ts";
import type { PlanInput } from "../review/targets/plan.ts";
import { once } from "../util/collections.ts";
import { clip, count, truncated } from "../util/text.ts";
import { FACTS } from "../verdict/constants.ts";
import { isPaidFor, unexaminedIn } from "../verdict/coverage.ts";
import { worstPerId } from "../verdict/finding.ts";
import type { Coverage, Finding, Review } from "../verdict/schema.ts";
import { verdictOf } from "../verdict/verdict.ts";
import { lastEditOf, sinceLastRound } from "./last-edit.ts";
import { capsFor, factsOf, noLongerChecked } from "./plan-facts.ts";
import { EMPTY_REVIEW, type JobResult, unreviewed, withRecord } from "./reviewed.ts";

const MERGED_NOTE =
  "The base branch already has this plan, so an old fault is at most MINOR, unless this change edits its line.";

const MAX_LISTED = 10;
const NOT_RUN = {
  ...EMPTY_REVIEW,
  lastRun: undefined,
  lastReviewed: undefined,
  summary: undefined,
  isRound: false,
};

export async function reviewPlan(given: PlanJob, runOptions: ReviewOptions): Promise<JobResult> {
  const options = given.issue ? { ...runOptions, teamFor: undefined } : runOptions;
  const { settings, ledger } = options;
  const read = documentsOf(given);
  if ("refusal" in read) return planNotReviewed(given, read.refusal);
  const { documents, plan, planDigest } = read;
  // An untracked file is never treated as a renamed plan.
  const mayBeRenamed = ledger && (given.commits || (await given.head.entry(given.path)));
  const stored =
    ledger && (await recordFor(ledger.plans, given.path, plan.lines, mayBeRenamed && given.head));
  const record =
    stored?.revised?.planDigest === planDigest
      ? { ...stored, ...stored.revised, revised: undefined }
      : stored;
  const dismissals = dismissalsFor(ledger, [given.path, ...pathsOf(record)]);

  const checked = await factsOf(given, documents, record, options);
  const { job, isImplemented, tree } = checked;
  const withCaps = await capsFor(checked, settings);
  const capped = checked.findings.map((finding) =>
    withCaps({ ...finding, step: stepIdAt(documents, finding) }),
  );
  const facts = settings.inline && capped.length > 0 ? await withSuggestions(capped, checked) : capped;
  const brief = once(async () =>
    (await import("../review/brief/brief.ts")).writeBrief(checked, settings.budget["brief-tokens"]),
  );
  const checklist = once(async () => (await import("../review/brief/checklist.ts")).checklistOf(tree));
  const input = {
    job,
    documents,
    planDigest,
    record,
    dismissals,
    facts,
    summaries: {
      byCode: summaryOf(tree),
      stored: record?.planDigest === planDigest ? record.summary : undefined,
    },
    brief,
    checklist,
    isImplemented,
    passagesOn: (finding: Finding) => passagesOn(finding, checked),
    withCaps,
  };
  const { lastRun, lastReviewed, summary, isRound, ...byModels } =
    options.teamFor || record ? await reviewWithModels(input, options) : NOT_RUN;

  const found = worstPerId([...withoutRefuted(facts, byModels.refuted), ...byModels.findings]);
  const unchecked = await noLongerChecked(record, checked, settings);
  const whyGone = ({ id }: Finding) => (unchecked.has(id) ? "exempted" : undefined);
  const otherCallers = runOptions.teamFor ? [] : await unmentionedCallers(tree);
  const findings = ledger ? withoutRefuted(withHistory(found, input, whyGone), byModels.refuted) : found;
  const lastOutline = ledger ? outlineOf(plan) : [];
  const lastEdit = lastEditOf(stored, planDigest, lastOutline);
  const review = reviewOf(job, {
    summary: { ...(summary ?? input.summaries.byCode), sinceLastRound: sinceLastRound(lastEdit, findings) },
    ...byModels,
    coverage: [{ reviewer: FACTS, finished: true }, ...byModels.coverage],
    findings,
    landed: isImplemented || undefined,
    notes: [...notesOn(checked, byModels.coverage), ...otherCallers, ...byModels.notes],
    otherCallers: otherCallers.length > 0 ? otherCallers : undefined,
    references: checked.references,
    brief: options.withBrief ? (await brief()).text : undefined,
    explanations: options.withExplanations
      ? (await import("../facts/explain.ts")).explain(checked)
      : undefined,
  });
  if (!ledger) return { review };

  const done = withRecord(review, input, isRound, settings);
  const next = {
    ...done.record,
    folder: job.folder?.path,
    lastRun,
    lastReviewed,
    summary,
    lastOutline,
    lastEdit,
    outline: record?.outline ?? outlineOf(planIn(job.firstVersion) ?? plan),
    // The stored review of an offered revision is outdated once a model has reviewed the plan again.
    revised: isPaidFor(review.coverage) ? undefined : record?.revised,
  };
  const addTo = (old: Ledger) => ({ ...old, plans: replaceRecord(old.plans, stored, next) });
  return { review: done.review, ledger: addTo(ledger), addTo, version: planDigest };
}

/** Loaded on use, so that a fact check alone starts quickly. */
async function reviewWithModels(input: PlanInput, options: ReviewOptions) {
  const { runReview } = await import("../review/run.ts");
  const { planTarget } = await import("../review/targets/plan.ts");
  return runReview(await planTarget(input, options), options);
}

async function withSuggestions(findings: Finding[], facts: Facts): Promise<Finding[]> {
  const { withSuggestion } = await import("../facts/corrections.ts");
  // A suggestion does not affect the verdict, so a failure to make one is ignored.
  return Promise.all(findings.map((finding) => withSuggestion(finding, facts).catch(() => finding)));
}

function passagesOn({ id }: Finding, { results, tree }: Facts) {
  const found = results.find((result) => result.id === id);
  return found ? otherPassagesOn(found.reference, tree.planIndex) : [];
}

const listed = (paths: string[]) =>
  truncated(
    paths.map((path) => `\`${path}\``),
    MAX_LISTED,
    (more) => `and ${more} more`,
  ).join(", ");

function notesOn({ job, isImplemented, alreadyThere, otherRepository, tree }: Facts, coverage: Coverage[]) {
  const unexamined = unexaminedIn(coverage);
  const leftOut = job.folder?.leftOut ?? [];
  return [
    isImplemented &&
      "It seems to be implemented already, and that work may have removed what it names, so no missing name blocks.",
    alreadyThere.length > 0 &&
      `${count(alreadyThere.length, "file")} that it creates are already there: ${listed(alreadyThere)}.`,
    otherRepository &&
      `It seems to be about another repository too, as it names \`${otherRepository}\`. What may belong there was left unchecked.`,
    leftOut.length > 0 &&
      `Not read as part of this plan: ${listed(leftOut)}. Name a file to have it reviewed.`,
    tree.code.words.isPartial &&
      `This partial clone lacks some source files, so a missing name is not reported. ${FETCH_ALL}.`,
    job.merged && !job.merged.wasDraft && MERGED_NOTE,
    unexamined.length > 0 && `No reviewer examined all of step ${clip(unexamined.join(", "), 200)}.`,
  ].filter((note) => typeof note === "string");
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
