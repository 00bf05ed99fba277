import type { ImplementationJob } from "./change/implementation/job.ts";
import type { PlanJob } from "./change/job.ts";
import type { ImplementationResult } from "./jobs/implementation.ts";
import { planNotReviewed, reviewPlan } from "./jobs/plan.ts";
import type { JobResult } from "./jobs/reviewed.ts";
import { withCounts } from "./ledger/counts.ts";
import type { Ledger, ReviewRecord } from "./ledger/schema.ts";
import { MAX_MODEL_REVIEWS, type ReviewOptions } from "./review/options.ts";
import { hasRunCap } from "./review/spending.ts";
import { messageOf } from "./util/errors.ts";
import { isPaidFor } from "./verdict/coverage.ts";
import { openFirst } from "./verdict/finding.ts";
import type { Result, Review } from "./verdict/schema.ts";
import { resultOf, verdictOf } from "./verdict/verdict.ts";

export interface Jobs {
  plans?: PlanJob[];
  implementations?: ImplementationJob[];
}

/** Stores a ledger while the run goes on, so that a run which is stopped loses only its unfinished reviews. */
export type Keep = (ledger: Ledger) => void | Promise<void>;

/**
 * Runs the jobs for both the Action and the CLI, which differ only in how they find jobs, store the ledger and show the
 * result. If one job fails, the others still run.
 */
export async function runJobs(
  { plans = [], implementations = [] }: Jobs,
  options: ReviewOptions,
  keep?: Keep,
): Promise<{ result: Result; ledger?: Ledger }> {
  let { ledger } = options;
  let unfinished = plans.length + implementations.length;

  const { concurrency, budget } = options.settings;

  async function sideBySide<Job extends { path: string }, Done extends JobResult>(
    jobs: Job[],
    records: ReviewRecord[] | undefined,
    run: (job: Job, options: ReviewOptions) => Promise<Done>,
  ): Promise<Done[]> {
    const before = ledger;
    const finished: Done[] = [];
    const runOne = async ([index, job]: [number, Job]) => {
      const done = await run(job, { ...options, ledger: before, isOverLimit: index >= MAX_MODEL_REVIEWS });
      finished[index] = done;
      // Records are added in the jobs' order, so that the ledger does not depend on which job ended first.
      ledger = before && finished.reduce((sum, { addTo }) => addTo?.(sum) ?? sum, before);
      if (--unfinished > 0 && isPaidFor(done.review.coverage) && ledger) await keep?.(ledger);
    };
    // The job that has cost most so far may be too large for the run's cap. It goes last, so that it cannot starve the
    // others in every run.
    const spentOn = ([, { path }]: [number, Job]) =>
      hasRunCap(budget) ? (records?.find((record) => record.path === path)?.spent?.turns ?? 0) : 0;
    const queue = [...jobs.entries()].sort((a, b) => spentOn(a) - spentOn(b));
    const costliest = queue.some(spentOn) ? queue.splice(-1) : [];
    for (const batch of [queue, costliest]) await options.spending.map(batch, concurrency, budget, runOne);
    return finished;
  }

  const ofPlans = await sideBySide(plans, ledger?.plans, (job, own) =>
    reviewPlan(job, own).catch((error) => planNotReviewed(job, messageOf(error))),
  );
  const reviews = ofPlans.map(({ review }) => review);
  const positionOf = (job: ImplementationJob) => plans.findIndex(({ path }) => path === job.latest?.path);
  const ofCode = await sideBySide(implementations, ledger?.implementations, async (job, own) => {
    const { implementationNotReviewed, reviewImplementation } = await import("./jobs/implementation.ts");
    const ofPlan = reviews[positionOf(job)];
    const others = { implementations, hasPlanReview: ofPlan !== undefined };
    const done: ImplementationResult = await reviewImplementation(job, own, others).catch((error) =>
      implementationNotReviewed(job, options, messageOf(error)),
    );
    if (ofPlan && !done.review.advisory) reviews[positionOf(job)] = afterImplementation(ofPlan, done);
    return done;
  });
  // The counts come last, since the review of the code can change the verdict on its plan.
  const ended = [
    ...ofPlans.map((done, index) => ({ ...done, review: reviews[index] ?? done.review })),
    ...ofCode,
  ];
  ledger = ledger && options.ledger && withCounts(options.ledger, ledger, ended);
  const shown = reviews.map((review, index) => ({
    ...review,
    plan: plans[index]?.folder?.path ?? review.plan,
  }));
  return { result: resultOf([...shown, ...ofCode.map(({ review }) => review)]), ledger };
}

/** Updates a plan's review with what the review of its code showed about the findings. */
function afterImplementation(ofPlan: Review, { inCode }: ImplementationResult): Review {
  const findings = inCode ? ofPlan.findings.map(inCode).sort(openFirst) : ofPlan.findings;
  const verdict = verdictOf({ ...ofPlan, findings });
  return { ...ofPlan, verdict, findings, stuckAfter: verdict === "NO-GO" ? ofPlan.stuckAfter : undefined };
}
