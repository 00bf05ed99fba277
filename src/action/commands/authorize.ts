import type { Comment } from "../../forge/forge.ts";
import type { Ledger } from "../../ledger/schema.ts";
import type { ActionContext } from "../context.ts";
import type { PullRequest } from "../pull-request.ts";
import type { Snapshot } from "../read.ts";
import { stateIn } from "../stored.ts";
import { commandsAfter } from "./queue.ts";

/** An override or an acceptance covers only a commit whose verdict the comment's author could have seen. */
export async function isAfterVerdict(comment: Comment, head: string, ledger: Ledger, context: ActionContext) {
  if (ledger.reported?.head === head && comment.id > ledger.reported.lastComment) return true;
  const verdicts = await context.statusOn(head).verdicts();
  return verdicts.some(({ createdAt }) => Date.parse(createdAt) < Date.parse(comment.createdAt));
}

export const overrideOn = (head: string, ledger: Ledger) =>
  ledger.overrides.findLast((one) => one.head === head);

/** Why the model review must wait until someone with write access asks for it. Undefined if it need not. */
export async function waitReasonFor(pull: PullRequest, ledger: Ledger, { hasWriteAccess }: ActionContext) {
  const { author, forkOwner } = pull;
  if (overrideOn(pull.head, ledger)) return "override";
  // Whoever owns a fork can push to it, no matter who opened the pull request.
  if (forkOwner !== undefined && forkOwner !== author) return "outsider";
  // An App has no permission level, but one that pushed a branch here was given write access.
  const isTrusted =
    author === undefined || pull.isByApp ? author !== "dependabot[bot]" : await hasWriteAccess(author);
  return isTrusted ? undefined : "outsider";
}

/**
 * Whether the comment that started this run may start a review. If the commit has a verdict but no stored ledger, that
 * takes write access. Otherwise anyone could rerun the models by commenting.
 */
export async function commenterMayStartReview(
  { pull, thread }: Snapshot,
  context: ActionContext,
): Promise<boolean> {
  const commenter = context.isCommentEvent && context.github.payload.comment?.user?.login;
  if (!commenter || stateIn(thread)?.ledger.reported?.head === pull.head) return true;
  const verdicts = await context.statusOn(pull.head).verdicts();
  // A pass with no comment means that there was no plan. The description may have linked one since, and this job may
  // have replaced that edit's job in the workflow's queue.
  const hadNoReview = verdicts.every(
    ({ gate, commentOn, isUnstored }) => gate === "open" && !commentOn && !isUnstored,
  );
  if (hadNoReview || (await context.hasWriteAccess(commenter))) return true;
  // GitHub may have cancelled a waiting job for an allowed command in favour of this one. A command counts as handled
  // only after two later verdicts, since the first may come from a job that started before the command.
  const readUntil = Date.parse(verdicts[1]?.createdAt ?? "") || 0;
  for (const comment of commandsAfter(stateIn(thread)?.queue.lastCommand ?? 0, thread))
    if (Date.parse(comment.createdAt) >= readUntil && (await context.hasWriteAccess(comment.author)))
      return true;
  return false;
}
