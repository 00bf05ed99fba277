import { encodeLedger } from "../ledger/encoding.ts";
import { renderMarkdown } from "../report/markdown.ts";
import { answerTo } from "./answers.ts";
import { explainFailure } from "./client.ts";
import type { Posts } from "./publish.ts";
import { linksOn } from "./pull-request.ts";
import type { Outcome } from "./reconcile.ts";
import { warn } from "./runner.ts";
import type { Thread } from "./thread.ts";

/** The ledger is given its room first. This leaves enough for the verdict and the worst findings. */
const MAX_LEDGER_LENGTH = 45_000;

const warnThatCannot = (doing: string) => (error: unknown) =>
  warn(explainFailure(doing, "pull-requests: write", error));

/** The comment, and the answers to commands. */
export function postsFor(outcome: Outcome, thread: Thread, head: string): Posts {
  const answers = outcome.orders.map((order) => ({ ...order, ...answerTo(order, outcome, thread) }));
  return {
    async write() {
      // Replies come first: once the ledger is stored, no run looks at these commands again.
      for (const { comment, reply } of answers)
        if (reply) await thread.reply(comment, reply).catch(warnThatCannot("answer a command"));
      return writeComment(outcome, thread, head).catch(warnThatCannot("write the comment"));
    },
    async acknowledge(isStored) {
      // A decision is acknowledged only once it is stored.
      for (const { comment, reaction, reply } of answers)
        if (isStored || reply)
          await thread.react(comment, reaction).catch(warnThatCannot("react to a command"));
    },
  };
}

async function writeComment(
  { result, ledger, queue, orders }: Outcome,
  thread: Thread,
  head: string,
): Promise<string | undefined> {
  // With no plan nothing is posted, but what was said of a plan that has since gone must not stay.
  const isNews = result.reviews.length > 0 || result.skipped || (result.error && orders.length > 0);
  if (!ledger || !(isNews || thread.sticky)) return undefined;
  const reported = ledger.reported?.head === head ? ledger.reported : { head, lastComment: thread.lastId };
  const block = encodeLedger({ ledger: { ...ledger, reported }, queue }, MAX_LEDGER_LENGTH);
  const maxLength = thread.room - block.length - 1;
  return thread.write(`${renderMarkdown(result, { maxLength, links: linksOn(head) })}\n${block}`);
}
