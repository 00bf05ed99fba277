import { isDeepStrictEqual } from "node:util";
import type { PlanJob } from "../change/job.ts";
import { revise } from "../jobs/revision.ts";
import type { ReviewRequest } from "../ledger/schema.ts";
import { inline } from "../report/escape.ts";
import { renderRevisionMarkdown } from "../report/revision.ts";
import type { ReviewOptions } from "../review/options.ts";
import { messageOf } from "../util/errors.ts";
import { endsWithPath } from "../util/paths.ts";
import { clip } from "../util/text.ts";
import { isOpen } from "../verdict/finding.ts";
import type { Outcome } from "./reconcile.ts";

const MOST_PLANS = 3;
const REPLY_LENGTH = 60_000;

/** A plan's revision as Markdown. It is only offered, so it enters no ledger and moves no verdict. */
export interface Offer {
  path: string;
  /** The plan that it was made for. */
  source: PlanJob["source"];
  markdown: string;
}

const isFor = ({ plans }: ReviewRequest, path: string) =>
  plans.length === 0 || plans.some((name) => endsWithPath(path, name));

/** Revises the plans that `/review-plan revise` asked for, and that have open findings. */
export async function offerRevisions(
  jobs: PlanJob[],
  { orders, result, ledger, offers: earlier = [] }: Outcome,
  options: ReviewOptions,
): Promise<Offer[]> {
  const requests = orders.flatMap(({ commands }) => commands.filter((command) => command.kind === "revise"));
  const due = jobs.flatMap((job) => {
    const review = result.reviews.find(({ kind, plan }) => kind === "plan" && plan === job.path);
    const request = requests.findLast((other) => isFor(other, job.path));
    return request && review?.findings.some(isOpen) && !job.isDeleted ? [{ job, review, request }] : [];
  });
  const offers: Offer[] = [];
  for (const { job, review, request } of due.slice(0, MOST_PLANS)) {
    const { path, source } = job;
    const markdown =
      earlier.find((offer) => offer.path === path && isDeepStrictEqual(offer.source, source))?.markdown ??
      (await revise(job, { review, ledger }, options, request.focus).then(
        (revised) =>
          renderRevisionMarkdown(
            revised.revision,
            revised.review,
            REPLY_LENGTH / Math.min(due.length, MOST_PLANS),
          ),
        (error: unknown) => inline(clip(messageOf(error), 500)),
      ));
    offers.push({ path, source, markdown });
  }
  return offers;
}

export function offersFor(request: ReviewRequest, { offers = [], result }: Outcome): Offer[] {
  return result.error ? [] : offers.filter(({ path }) => isFor(request, path));
}

export function replyToRevise(request: ReviewRequest, outcome: Outcome): string {
  const { error, reviews } = outcome.result;
  if (error) return `Nothing was revised: ${inline(clip(error, 500))}`;
  const offers = offersFor(request, outcome);
  const plans = reviews.filter(({ kind, plan }) => kind === "plan" && isFor(request, plan));
  if (offers.length === 0)
    return plans.length > 0
      ? "No finding on the plan is open, so there is nothing to revise."
      : "This pull request adds or edits no such plan.";
  const isCut = plans.filter(({ findings }) => findings.some(isOpen)).length > MOST_PLANS;
  const rest = isCut
    ? [`At most ${MOST_PLANS} plans are revised at once. Name another with \`/review-plan revise PLAN\`.`]
    : [];
  return [...offers.map(({ markdown }) => markdown), ...rest].join("\n\n---\n\n");
}
