import { documentsOf, mergedVersionOf } from "../change/documents.ts";
import type { PlanJob } from "../change/job.ts";
import { outlineOf } from "../change/outline.ts";
import type { Settings } from "../config/schema.ts";
import { unmentionedCallers } from "../facts/callers.ts";
import type { Facts } from "../facts/check.ts";
import { checkFacts } from "../facts/check.ts";
import { dismissalsFor } from "../ledger/dismissals.ts";
import { pathsOf, recordFor, replaceRecord } from "../ledger/ledger.ts";
import { withHistory, withoutCleared } from "../ledger/lifecycle.ts";
import type { Ledger } from "../ledger/schema.ts";
import { unchangedLines } from "../plan/edits.ts";
import { otherPassagesOn } from "../plan/introductions.ts";
import { type Place, stepIdAt } from "../plan/plan.ts";
import { planIn } from "../plan/read.ts";
import { FETCH_ALL } from "../repo/git.ts";
import type { ReviewOptions } from "../review/options.ts";
import type { PlanInput } from "../review/targets/plan.ts";
import { once } from "../util/collections.ts";
import { clip, count, truncated } from "../util/text.ts";
import { FACTS } from "../verdict/constants.ts";
import { findingId, isByModel, isSerious, worstPerId } from "../verdict/finding.ts";
import type { Coverage, Finding, Review } from "../verdict/schema.ts";
import { capSeverity } from "../verdict/severity.ts";
import { verdictOf } from "../verdict/verdict.ts";
import { EMPTY_REVIEW, type JobResult, recordOf, unreviewed } from "./reviewed.ts";

const MERGED_NOTE =
  "The base branch already has this plan, so a fault that it has there too is at most MINOR.";

const MAX_LISTED = 10;
const NOT_RUN = { ...EMPTY_REVIEW, lastRun: undefined, lastReviewed: undefined };

export async function reviewPlan(given: PlanJob, options: ReviewOptions): Promise<JobResult> {
  const { settings, ledger } = options;
  const read = documentsOf(given);
  if ("refusal" in read) return planNotReviewed(given, read.refusal);
  const { documents, plan, planDigest } = read;
  const withMentions = Boolean(options.teamFor || ledger || options.withBrief || options.withExplanations);
  const checked = await checkFacts(given, documents, settings, { withMentions });
  const { job, isLanded, tree } = checked;
  // A file that git does not know is no renamed plan.
  const mayBeRenamed = ledger && (job.commits || (await job.head.entry(job.path)));
  const record = ledger && (await recordFor(ledger.plans, job.path, plan.lines, mayBeRenamed && job.head));
  const dismissals = dismissalsFor(ledger, [job.path, ...pathsOf(record)]);

  const withStepAndCap = await stepAndCapFor(checked, settings);
  const capped = checked.findings.map(withStepAndCap);
  const facts = settings.inline && capped.length > 0 ? await withSuggestions(capped, checked) : capped;
  const brief = once(async () =>
    (await import("../review/brief/brief.ts")).writeBrief(checked, settings.budget["brief-tokens"]),
  );
  const checklist = async () => (await import("../review/brief/checklist.ts")).checklistOf(tree);
  const input = {
    job,
    documents,
    planDigest,
    record,
    dismissals,
    facts,
    brief,
    checklist,
    isLanded,
    passagesOn: (finding: Finding) => passagesOn(finding, checked),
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
    landed: isLanded || undefined,
    notes: [
      ...notesOn(checked, byModels.coverage),
      ...(options.teamFor ? [] : await unmentionedCallers(tree)),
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

async function withSuggestions(findings: Finding[], { tree }: Facts): Promise<Finding[]> {
  const { withSuggestion } = await import("../facts/corrections.ts");
  // A suggestion changes no verdict, so neither does its failure.
  return Promise.all(findings.map((finding) => withSuggestion(finding, tree).catch(() => finding)));
}

function passagesOn({ id }: Finding, { results, tree }: Facts) {
  const found = results.find(({ rule, reference }) => findingId(rule.id, reference.subject) === id);
  return found ? otherPassagesOn(found.reference, tree.claims) : [];
}

const listed = (paths: string[]) =>
  truncated(
    paths.map((path) => `\`${path}\``),
    MAX_LISTED,
    (more) => `and ${more} more`,
  ).join(", ");

function notesOn({ job, isLanded, alreadyThere, otherRepository, tree }: Facts, coverage: Coverage[]) {
  const critics = coverage.filter(({ role, finished }) => role === "critic" && finished);
  const unexamined = critics[0]?.unexamined?.filter((id) =>
    critics.every((critic) => critic.unexamined?.includes(id)),
  );
  const leftOut = job.folder?.leftOut ?? [];
  return [
    isLanded &&
      "Its work seems to have landed, and may have removed what it names, so no missing name blocks.",
    alreadyThere.length > 0 &&
      `${count(alreadyThere.length, "file")} that it creates are already there: ${listed(alreadyThere)}.`,
    otherRepository &&
      `It seems to be about another repository too, as it names \`${otherRepository}\`. What may belong there was left unchecked.`,
    leftOut.length > 0 &&
      `Not read as part of this plan: ${listed(leftOut)}. Name a file to have it reviewed.`,
    tree.code.words.isPartial &&
      `This partial clone lacks some source files, so a missing name is not reported. ${FETCH_ALL}.`,
    job.merged && !job.merged.wasDraft && MERGED_NOTE,
    !!unexamined?.length && `No reviewer examined all of step ${clip(unexamined.join(", "), 200)}.`,
  ].filter((note) => typeof note === "string");
}

/** Names a finding's step, and caps it if the base branch's version of the plan has the same fault. */
async function stepAndCapFor(facts: Facts, settings: Settings): Promise<PlanInput["withStepAndCap"]> {
  const { job, isLanded } = facts;
  const { documents } = facts.tree.claims;
  const versions = documents.flatMap(({ file, plan }) => {
    const merged = mergedVersionOf(job, file);
    return merged && !merged.wasDraft
      ? [{ file, text: merged.text, unchanged: unchangedLines(plan.lines.join("\n"), merged.text) }]
      : [];
  });
  const isUnchanged = ({ file, line }: Place) =>
    versions.some((own) => own.file === file && own.unchanged.has(line));
  // Taking out the step that creates a file breaks the lines that use it, though they are as they were.
  const isInDoubt = facts.findings.some((finding) => isSerious(finding) && isUnchanged(finding));
  const merged = isInDoubt
    ? versions.flatMap(({ file, text }) => {
        const plan = planIn(Buffer.from(text));
        return plan ? [{ file, plan }] : [];
      })
    : [];
  const before = isInDoubt ? (await checkFacts(job, merged, settings)).findings : facts.findings;
  // A model's line number is not checked, but its quotations are.
  const isMerged = (finding: Finding) =>
    isUnchanged(finding) &&
    finding.evidence.every((item) => item.kind !== "plan" || isUnchanged(item)) &&
    (isByModel(finding) || before.some(({ id }) => id === finding.id));
  return (finding) => ({
    ...finding,
    step: stepIdAt(documents, finding),
    severity: capSeverity(finding.severity, {
      alreadyMerged: isMerged(finding),
      landed: isLanded && finding.rule === "phantom-reference",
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
