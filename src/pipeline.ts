import type { ImplementationJob } from "./change/implementation/job.ts";
import type { PlanJob } from "./change/job.ts";
import { messageOf } from "./util/errors.ts";
import type { Options } from "./jobs/job.ts";
import { planNotReviewed, reviewPlan } from "./jobs/plan.ts";
import { againstCode, withFindings } from "./jobs/plan-findings.ts";
import { MAX_MODEL_REVIEWS } from "./review/cap.ts";
import { resultOf } from "./verdict/decide.ts";
import type { Ledger } from "./ledger/ledger.ts";
import type { Result, Review } from "./verdict/result.ts";

export interface Jobs {
  plans?: PlanJob[];
  implementations?: ImplementationJob[];
}

/**
 * The Action and the CLI both run this; they differ only in how they find jobs, keep the ledger and show the
 * result. One job's failure does not cost the others their review.
 */
export async function runJobs(
  { plans = [], implementations = [] }: Jobs,
  options: Options,
): Promise<{ result: Result; ledger?: Ledger }> {
  const reviews: Review[] = [];
  let { ledger } = options;
  for (const [index, job] of plans.entries()) {
    const done = await reviewPlan(job, { ...options, ledger }, index < MAX_MODEL_REVIEWS).catch(
      (error: unknown) => planNotReviewed(job, messageOf(error)),
    );
    reviews.push(done.review);
    ledger = done.ledger ?? ledger;
  }
  for (const [index, job] of implementations.entries()) {
    const { implementationNotReviewed, reviewImplementation } = await import("./jobs/implementation.ts");
    const place = plans.findIndex(({ path }) => path === job.latest?.path);
    const ofPlan = reviews[place];
    const company = {
      all: implementations,
      hasPlanReview: ofPlan !== undefined,
      isWithinCap: index < MAX_MODEL_REVIEWS,
    };
    const done = await reviewImplementation(job, { ...options, ledger }, company).catch((error: unknown) =>
      implementationNotReviewed(job, options, messageOf(error)),
    );
    const { steps = [], advisory } = done.review;
    if (ofPlan && !advisory)
      reviews[place] = withFindings(ofPlan, againstCode(ofPlan.findings, done.planRechecks ?? [], steps));
    reviews.push(done.review);
    ledger = done.ledger ?? ledger;
  }
  return { result: resultOf(reviews), ledger: ledger && { ...ledger, requests: [] } };
}
