import type { ImplementationJob } from "./change/implementation/job.ts";
import type { PlanJob } from "./change/job.ts";
import type { ImplementationResult } from "./jobs/implementation.ts";
import { planNotReviewed, reviewPlan } from "./jobs/plan.ts";
import { closeAvoidedByCode } from "./ledger/lifecycle.ts";
import type { Ledger } from "./ledger/schema.ts";
import { MAX_MODEL_REVIEWS, type ReviewOptions } from "./review/options.ts";
import { messageOf } from "./util/errors.ts";
import { openFirst } from "./verdict/finding.ts";
import type { Result, Review } from "./verdict/schema.ts";
import { resultOf, verdictOf } from "./verdict/verdict.ts";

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
  options: ReviewOptions,
): Promise<{ result: Result; ledger?: Ledger }> {
  const reviews: Review[] = [];
  let { ledger } = options;
  const optionsAt = (index: number) => ({ ...options, ledger, isOverLimit: index >= MAX_MODEL_REVIEWS });
  for (const [index, job] of plans.entries()) {
    const done = await reviewPlan(job, optionsAt(index)).catch((error) =>
      planNotReviewed(job, messageOf(error)),
    );
    reviews.push(done.review);
    ledger = done.ledger ?? ledger;
  }
  for (const [index, job] of implementations.entries()) {
    const { implementationNotReviewed, reviewImplementation } = await import("./jobs/implementation.ts");
    const position = plans.findIndex(({ path }) => path === job.latest?.path);
    const ofPlan = reviews[position];
    const others = { implementations, hasPlanReview: ofPlan !== undefined };
    const done = await reviewImplementation(job, optionsAt(index), others).catch((error) =>
      implementationNotReviewed(job, options, messageOf(error)),
    );
    if (ofPlan && !done.review.advisory) reviews[position] = afterImplementation(ofPlan, done);
    reviews.push(done.review);
    ledger = done.ledger ?? ledger;
  }
  return { result: resultOf(reviews), ledger };
}

/** A plan's review, without the findings that its implementation avoids. */
function afterImplementation(ofPlan: Review, { review, planRechecks = [] }: ImplementationResult): Review {
  const findings = closeAvoidedByCode(ofPlan.findings, planRechecks, review.steps ?? []).sort(openFirst);
  const verdict = verdictOf({ ...ofPlan, findings });
  return { ...ofPlan, verdict, findings, stuckAfter: verdict === "NO-GO" ? ofPlan.stuckAfter : undefined };
}
