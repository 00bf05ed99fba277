import { unchangedLines } from "./change/edits.ts";
import type { PlanJob } from "./change/job.ts";
import type { Settings } from "./config/schema.ts";
import { messageOf } from "./errors.ts";
import { writeBrief } from "./facts/brief/brief.ts";
import { checkFacts } from "./facts/check.ts";
import type { Model } from "./models/model.ts";
import { type Plan, stepAt } from "./plan/plan.ts";
import { readPlan } from "./plan/read.ts";
import { type Critique, criticize } from "./review/critic.ts";
import { decide, resultOf } from "./verdict/decide.ts";
import { distinct, type Finding } from "./verdict/finding.ts";
import { FACTS, type Result, type Review } from "./verdict/result.ts";

const MAX_MODEL_REVIEWS = 20;

export interface Options {
  settings: Settings;
  models: Model[];
  /** Put each brief in the result. */
  withBrief?: boolean;
  progress: (message: string) => void;
}

/** The Action and the CLI both run this; they differ only in how they find jobs and show the result. */
export async function reviewPlans(jobs: PlanJob[], options: Options): Promise<Result> {
  const reviews: Review[] = [];
  for (const [index, job] of jobs.entries()) {
    const review = reviewPlan(job, options, index < MAX_MODEL_REVIEWS);
    // One plan's failure must not cost the others their review.
    reviews.push(await review.catch((error: unknown) => notReviewed(job, messageOf(error))));
  }
  return resultOf(reviews);
}

async function reviewPlan(job: PlanJob, options: Options, withinCap: boolean): Promise<Review> {
  const { settings, models, withBrief, progress } = options;
  if ("unreadable" in job.source) return notReviewed(job, `the plan ${job.source.unreadable}`);
  const read = readPlan(job.source.bytes);
  if ("refusal" in read) return notReviewed(job, read.refusal);
  const { plan } = read;

  const facts = await checkFacts(job, plan, settings);
  const brief =
    withBrief || (withinCap && models.length > 0)
      ? await writeBrief(facts, settings.budget["brief-tokens"])
      : "";
  const assignment = {
    tree: job.baseline,
    witnesses: job.witnesses,
    planPath: job.path,
    planLines: plan.lines,
    brief,
    budget: settings.budget,
  };
  const critiques = await Promise.all(
    models.map((model) =>
      withinCap
        ? criticize(model, assignment, (message) => progress(`${job.path}, ${model.label}: ${message}`))
        : pastCap(model),
    ),
  );

  return reviewOf(job, {
    coverage: [{ reviewer: FACTS, finished: true }, ...critiques.map(({ coverage }) => coverage)],
    findings: distinct(
      placed([...facts.findings, ...critiques.flatMap(({ findings }) => findings)], plan, job),
    ),
    dropped: critiques.flatMap(({ dropped }) => dropped),
    references: facts.references,
    notes:
      job.merged && !job.merged.wasDraft
        ? ["The base branch already has this plan, so findings on its unchanged lines are at most MINOR."]
        : [],
    brief: withBrief ? brief : undefined,
  });
}

/** Names each finding's step, and lowers those on lines that the base branch already has. */
function placed(findings: Finding[], plan: Plan, { merged }: PlanJob): Finding[] {
  const unchanged =
    merged && !merged.wasDraft ? unchangedLines(plan.lines.join("\n"), merged.text) : undefined;
  // A model's line number is not checked, but its quotations are.
  const isOld = ({ line, evidence }: Finding) =>
    unchanged?.has(line) && evidence.every((item) => item.kind !== "plan" || unchanged.has(item.line));
  return findings.map((finding) => ({
    ...finding,
    step: stepAt(plan, finding.line)?.id,
    severity: isOld(finding) ? "MINOR" : finding.severity,
  }));
}

function pastCap({ label }: Model): Critique {
  const reason = `a run has a model review at most ${MAX_MODEL_REVIEWS} plans. Split the change`;
  return { findings: [], dropped: [], coverage: { reviewer: label, finished: false, reason } };
}

function notReviewed(job: PlanJob, reason: string): Review {
  const coverage = [{ reviewer: FACTS, finished: false, reason }];
  return reviewOf(job, {
    coverage,
    findings: [],
    dropped: [],
    references: { confirmed: 0, refuted: 0, unchecked: 0 },
    notes: [],
  });
}

function reviewOf(
  { path, baseline }: PlanJob,
  parts: Omit<Review, "kind" | "plan" | "verdict" | "baseline">,
): Review {
  return {
    kind: "plan",
    plan: path,
    verdict: decide(parts),
    baseline: baseline.workTree ? undefined : baseline.commit,
    ...parts,
  };
}
