// What the commit statuses show of a review that no comment holds.
import type { ReviewRequest } from "../ledger/schema.ts";
import { NOT_STORED } from "../report/wording.ts";
import { flatMapAsync, unique } from "../util/collections.ts";
import type { PullRequest } from "./api/pull-request.ts";
import type { ActionContext } from "./context.ts";
import type { Snapshot } from "./read.ts";

const linksToComment = ({ target_url }: { target_url: string | null }) =>
  target_url?.includes("#issuecomment-");

/** Newest first, on the head and on the one before a push. */
function recentVerdicts({ head }: PullRequest, { github, statusOn }: ActionContext) {
  const { action, before } = github.payload;
  const heads: string[] = action === "synchronize" && before ? [head, before] : [head];
  return flatMapAsync(heads, (sha) => statusOn(sha).verdicts());
}

/** A deleted comment leaves one trace: the statuses that link to it. */
export async function hadComment(pull: PullRequest, context: ActionContext): Promise<boolean> {
  return (await recentVerdicts(pull, context)).some(linksToComment);
}

/** Whether a review was not stored, or was stored in a comment that is gone. */
export async function hadLostReview({ pull, thread }: Snapshot, context: ActionContext): Promise<boolean> {
  return (await recentVerdicts(pull, context)).some(
    (status) =>
      status.description?.includes(NOT_STORED) ||
      (linksToComment(status) && status.target_url !== thread.sticky?.url),
  );
}

/** Has the models look again at what closed the gate in a review that could not be stored. */
export async function requestsForUnstored(
  pull: PullRequest,
  context: ActionContext,
): Promise<ReviewRequest[]> {
  const verdicts = await recentVerdicts(pull, context);
  const lastStored = verdicts.findIndex((status) => status.state !== "error" && linksToComment(status));
  const lost = verdicts
    .slice(0, lastStored < 0 ? undefined : lastStored)
    .flatMap(
      ({ state, description }) => (state === "failure" && description?.split(`${NOT_STORED}: `)[1]) || [],
    );
  return unique(lost).map((reason) => ({
    plans: [],
    focus: `An earlier review found: ${reason}`,
    full: false,
  }));
}
