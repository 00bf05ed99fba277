// Uses the commit statuses to detect a review that was never stored, or whose comment was deleted.
import type { ReviewRequest } from "../ledger/schema.ts";
import { flatMapAsync, unique } from "../util/collections.ts";
import type { ActionContext } from "./context.ts";
import type { PullRequest } from "./pull-request.ts";
import type { Snapshot } from "./read.ts";

/** This pull request's verdicts on the head and on the commit before a push, newest first. */
async function recentVerdicts({ head, number }: PullRequest, { github, statusOn }: ActionContext) {
  const { action, before } = github.payload;
  const heads: string[] = action === "synchronize" && before ? [head, before] : [head];
  const verdicts = await flatMapAsync(heads, (sha) => statusOn(sha).verdicts());
  return verdicts.filter(({ commentOn = number }) => commentOn === number);
}

/** Whether a status links to a comment, which is the only sign of one that has been deleted. */
export async function hadComment(pull: PullRequest, context: ActionContext): Promise<boolean> {
  return (await recentVerdicts(pull, context)).some(({ commentOn }) => commentOn);
}

/** Whether a review was not stored, or was stored in a comment that is gone. */
export async function hadLostReview({ pull, thread }: Snapshot, context: ActionContext): Promise<boolean> {
  return (await recentVerdicts(pull, context)).some(
    ({ isUnstored, commentOn, url }) => isUnstored || (commentOn && url !== thread.ownComment?.url),
  );
}

/** Requests that tell the models what failed the gate in a lost review, so that they look at it again. */
export async function requestsForUnstored(
  pull: PullRequest,
  isLedgerLost: boolean,
  context: ActionContext,
): Promise<ReviewRequest[]> {
  const verdicts = await recentVerdicts(pull, context);
  const lastStored = verdicts.findIndex(({ gate, commentOn }) => gate !== "incomplete" && commentOn);
  const lost = lastStored < 0 ? verdicts : verdicts.slice(0, lastStored + Number(isLedgerLost));
  const failures = unique(lost.flatMap(({ gate, description }) => (gate === "closed" ? description : [])));
  return failures.map((status) => ({
    plans: [],
    focus: `An earlier review ended with: ${status}`,
    full: false,
  }));
}
