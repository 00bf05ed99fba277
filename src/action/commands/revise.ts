import { isDeepStrictEqual } from "node:util";
import type { PlanJob } from "../../change/job.ts";
import { revise } from "../../jobs/revision.ts";
import type { Ledger, ReviewRequest } from "../../ledger/schema.ts";
import { inline } from "../../report/escape.ts";
import { renderRevisionMarkdown } from "../../report/revision.ts";
import type { ReviewOptions } from "../../review/options.ts";
import { messageOf } from "../../util/errors.ts";
import { endsWithPath } from "../../util/paths.ts";
import { clip } from "../../util/text.ts";
import { isOpen } from "../../verdict/finding.ts";
import type { Result, Review } from "../../verdict/schema.ts";
import type { CommandComment } from "./queue.ts";

const MAX_PLANS = 3;
const REPLY_LENGTH = 60_000;

/** A revision is only shown in a reply, so it does not change the verdict. */
export interface ProposedRevision {
  path: string;
  /** The text that was revised. */
  source: PlanJob["source"];
  markdown: string;
}

export const isFor = ({ plans }: ReviewRequest, path: string) =>
  plans.length === 0 || plans.some((name) => endsWithPath(path, name));

/**
 * Revises the plans that `/review-plan revise` named and that have open findings. A revision in `earlier` is reused if
 * its plan is unchanged. The returned reviews and ledger include the cost.
 */
export async function proposeRevisions(
  comments: CommandComment[],
  jobs: PlanJob[],
  { reviews, ledger: given }: { reviews: Review[]; ledger: Ledger },
  options: ReviewOptions,
  earlier: ProposedRevision[] = [],
) {
  const requests = comments.flatMap(({ commands }) =>
    commands.filter((command) => command.kind === "revise"),
  );
  const asked = jobs.flatMap((job) => {
    const review = reviews.find(
      ({ kind, plan }) => kind === "plan" && plan === (job.folder?.path ?? job.path),
    );
    const request = requests.findLast((other) => isFor(other, job.path));
    return request && review?.findings.some(isOpen) && !job.isDeleted && !job.issue
      ? [{ job, review, request }]
      : [];
  });
  const maxLength = REPLY_LENGTH / Math.min(asked.length, MAX_PLANS);
  const revisions: ProposedRevision[] = [];
  const spentOn = new Map<Review, Review["spent"]>();
  let ledger = given;
  for (const { job, review, request } of asked.slice(0, MAX_PLANS)) {
    const { path, source } = job;
    const made = earlier.find((other) => other.path === path && isDeepStrictEqual(other.source, source));
    if (made) {
      revisions.push(made);
      continue;
    }
    try {
      const own = { ...options, ledger, disputes: [] };
      const revised = await revise(job, { review, ledger }, own, request.focus);
      const markdown = renderRevisionMarkdown(revised.revision, revised.review, maxLength);
      revisions.push({ path, source, markdown });
      spentOn.set(review, revised.review.spent);
      ledger = revised.withOffer(ledger);
    } catch (error) {
      revisions.push({ path, source, markdown: inline(clip(messageOf(error), 500)) });
    }
  }
  return {
    revisions,
    ledger,
    reviews: reviews.map((review) => ({ ...review, spent: spentOn.get(review) ?? review.spent })),
  };
}

export function replyToRevise(
  request: ReviewRequest,
  { error, reviews }: Result,
  revisions: ProposedRevision[],
) {
  if (error) return `Nothing was revised: ${inline(clip(error, 500))}`;
  const parts = revisions.filter(({ path }) => isFor(request, path)).map(({ markdown }) => markdown);
  const plans = reviews.filter(({ kind, plan }) => kind === "plan" && isFor(request, plan));
  if (parts.length === 0)
    return plans.length > 0
      ? "No finding on the plan is open, so there is nothing to revise."
      : "This pull request adds or edits no such plan.";
  if (plans.filter(({ findings }) => findings.some(isOpen)).length > MAX_PLANS)
    parts.push(
      `At most ${MAX_PLANS} plans are revised at once. Name another with \`/review-plan revise PLAN\`.`,
    );
  return parts.join("\n\n---\n\n");
}
