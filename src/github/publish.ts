import type { StoredState } from "../ledger/schema.ts";
import type { Links } from "../report/finding-blocks.ts";
import { renderMarkdown } from "../report/markdown.ts";
import { renderStatus } from "../report/status.ts";
import { messageOf } from "../util/errors.ts";
import { type FailOn, gateOf } from "../verdict/decide.ts";
import { explainFailure } from "./api/client.ts";
import type { Thread } from "./api/comments.ts";
import type { CommandResults } from "./commands/answer.ts";
import type { ActionContext } from "./context.ts";
import { reportToRunner } from "./runner.ts";

/** The ledger is given its room first. This leaves enough for the verdict and the worst findings. */
const MAX_LEDGER_LENGTH = 45_000;

export interface Decision extends CommandResults {
  failOn: FailOn;
  /** Absent if the comment's ledger was not opened, and so must not be overwritten. */
  state?: StoredState;
  isLedgerLost?: boolean;
}

/** Reports to the runner, and to the commit and the thread if they are given. It never throws. */
export async function publish(decision: Decision, context: ActionContext, head?: string, thread?: Thread) {
  const { result, failOn } = decision;
  const { warn, fail } = context;
  const cannot = (doing: string) => (error: unknown) => warn(explainFailure(error, doing));
  const links = head ? { repository: context.repositoryUrl, head, run: context.runUrl } : undefined;
  await reportToRunner(context, result, links).catch((error) =>
    warn(`Could not write the job's report: ${messageOf(error)}`),
  );

  // Replies come first: once the ledger is stored, no run looks at these commands again.
  const answers = thread ? (await import("./commands/answer.ts")).answersTo(decision, thread) : [];
  for (const { comment, reply } of answers)
    if (reply) await thread?.reply(comment, reply).catch(cannot("answer a command"));
  const url =
    thread && links && (await writeSticky(decision, thread, links).catch(cannot("write the comment")));
  if (url) context.core.setOutput("comment-url", url);
  const hasStatus = head && (await publishStatus(decision, context, head, url));
  // A command that worked is acknowledged only once it is stored.
  for (const { comment, reaction, reply } of answers)
    if (url || reply) await thread?.react(comment, reaction).catch(cannot("react to a command"));

  if (result.error) fail(result.error);
  else if (head && context.statusOn(head).isPending)
    fail("The commit status is still pending. Run the job again.");
  else if (gateOf(result, failOn) !== "open" && !hasStatus) fail(renderStatus(result));
}

export function publishStatus(
  { result, failOn }: Decision,
  context: ActionContext,
  head: string,
  url?: string,
) {
  return context.statusOn(head).finish(gateOf(result, failOn), renderStatus(result), url);
}

async function writeSticky({ result, state, toAnswer }: Decision, thread: Thread, links: Links) {
  // With no plan nothing is posted, but what was said of a plan that has since gone must not stay.
  const hasContent = result.reviews.length > 0 || result.skipped || (result.error && toAnswer?.length);
  if (!state || !(hasContent || thread.sticky)) return undefined;
  const { encodeLedger } = await import("../ledger/encoding.ts");
  const { ledger } = state;
  const { head } = links;
  const reported = ledger.reported?.head === head ? ledger.reported : { head, lastComment: thread.lastId };
  const block = encodeLedger({ ...state, ledger: { ...ledger, reported } }, MAX_LEDGER_LENGTH);
  const maxLength = thread.maxStickyLength - block.length - 1;
  return thread.writeSticky(`${renderMarkdown(result, { maxLength, links })}\n${block}`);
}
