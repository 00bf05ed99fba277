import { fingerprint } from "../plan/edits.ts";
import type { PlanJob } from "../change/job.ts";
import { lineDigests } from "../ledger/lines.ts";
import { outlineOf } from "../change/outline.ts";
import { placer } from "../change/place.ts";
import { recordFor } from "../change/record.ts";
import { once } from "../util/collections.ts";
import { checkFacts } from "../facts/check.ts";
import { planIn, readPlan } from "../plan/read.ts";
import type { Consultation } from "../review/targets/plan.ts";
import { digest } from "../util/text.ts";
import { decide } from "../verdict/decide.ts";
import { distinct } from "../verdict/finding.ts";
import { settle, withRecord } from "../ledger/ledger.ts";
import { FACTS, type Review } from "../verdict/result.ts";
import { type Options, type Reviewed, unreviewed } from "./job.ts";

const MERGED_NOTE =
  "The base branch already has this plan, so findings on its unchanged lines are at most MINOR.";

const NO_OPINION: Consultation = { coverage: [], findings: [], dropped: [], refuted: [], notes: [] };

export async function reviewPlan(job: PlanJob, options: Options, isWithinCap: boolean): Promise<Reviewed> {
  const { settings, ledger } = options;
  if ("unreadable" in job.source) return planNotReviewed(job, `the plan ${job.source.unreadable}`);
  const read = readPlan(job.source.bytes);
  if ("refusal" in read) return planNotReviewed(job, read.refusal);
  const { plan } = read;
  const text = digest(fingerprint(job.source.bytes));
  const record = ledger && (await recordFor(ledger.plans, job.path, plan.lines, job.commits && job.head));

  const checked = await checkFacts(job, plan, settings);
  const place = placer(plan, job);
  const facts = checked.findings.map(place);
  const brief = once(async () =>
    (await import("../facts/brief/brief.ts")).writeBrief(checked, settings.budget["brief-tokens"]),
  );
  const subject = { job, plan, text, brief, facts, place, record, isWithinCap };
  // The facts alone do not wait for the models' code to load.
  const { work, ...opinion } =
    options.casting || record
      ? await (await import("../review/targets/plan.ts")).consult(subject, options)
      : NO_OPINION;

  const found = distinct([...facts, ...opinion.findings]);
  const review = reviewOf(job, {
    ...opinion,
    coverage: [{ reviewer: FACTS, finished: true }, ...opinion.coverage],
    findings: ledger ? settle(found, record, text, ledger.dismissals) : found,
    references: checked.references,
    notes: [...(job.merged && !job.merged.wasDraft ? [MERGED_NOTE] : []), ...opinion.notes],
    brief: options.withBrief ? await brief() : undefined,
  });
  if (!ledger) return { review };

  // A round is a finished model review of changed text.
  const isRound = work?.basis?.text === text && record?.basis?.text !== text;
  const isBlocked = review.verdict === "NO-GO";
  const rounds = review.verdict.startsWith("GO") ? 0 : (record?.rounds ?? 0) + Number(isRound && isBlocked);
  const kept = {
    ...record,
    ...work,
    path: job.path,
    text,
    lines: lineDigests(plan.lines),
    findings: review.findings,
    refuted: review.refuted,
    rounds,
    outline: record?.outline ?? outlineOf(planIn(job.firstVersion) ?? plan),
  };
  return {
    review: {
      ...review,
      spent: kept.spent,
      stuckAfter: isBlocked && rounds >= settings["max-rounds"] ? rounds : undefined,
    },
    ledger: withRecord(ledger, record, kept),
  };
}

export function planNotReviewed(job: PlanJob, reason: string): Reviewed {
  return { review: reviewOf(job, unreviewed(reason)) };
}

function reviewOf(
  { path, baseline, head, isDeleted }: PlanJob,
  parts: Omit<Review, "kind" | "plan" | "verdict" | "baseline">,
): Review {
  return {
    kind: "plan",
    plan: path,
    verdict: decide(parts),
    baseline: baseline.workTree ? undefined : baseline.commit,
    planCommit: isDeleted ? head.commit : undefined,
    ...parts,
  };
}
