import { isDeepStrictEqual } from "node:util";
import { decodeLedger } from "../ledger/encoding.ts";
import { messageOf } from "../util/errors.ts";
import { failedResult } from "../verdict/decide.ts";
import type { Bot, Snapshot } from "./bot.ts";
import { commandsIn } from "./commands.ts";
import { postsFor } from "./comment.ts";
import { eventCommenter } from "./events.ts";
import { publish, settleGate } from "./publish.ts";
import type { PullRequest } from "./pull-request.ts";
import { type Outcome, reconcile } from "./reconcile.ts";
import { log, warn } from "./runner.ts";

const MAX_PASSES = 3;
const NOT_FOR_VISITORS =
  "This commit has its status already, and only a maintainer can have it reviewed again.";

/** The full run on an open pull request. */
export async function serve(pull: PullRequest, bot: Bot): Promise<void> {
  const snapshot = { pull, thread: await bot.readThread(pull.number) };
  if (await wouldRedoForVisitor(snapshot, bot))
    await publish({ result: failedResult(NOT_FOR_VISITORS), failOn: bot.failOn }, bot, undefined);
  else await reconcileUntilStill(snapshot, bot);
}

/** Where a verdict was given but its ledger could not be stored, a visitor's comment would buy a second opinion. */
async function wouldRedoForVisitor({ pull, thread }: Snapshot, bot: Bot): Promise<boolean> {
  const commenter = eventCommenter();
  if (!commenter || decodeLedger(thread.sticky?.body ?? "")?.ledger.reported?.head === pull.head)
    return false;
  return (await bot.statusOn(pull.head).verdicts()).length > 0 && !(await bot.trust.isMaintainer(commenter));
}

/** So that nothing is published that a later event has outdated. */
async function reconcileUntilStill(first: Snapshot, bot: Bot): Promise<void> {
  let before = first;
  let unstored: Outcome | undefined;
  for (let pass = 1; ; pass++) {
    const { head, number } = before.pull;
    const outcome = await reconcile(before, bot, unstored);
    const now = await bot.snapshot(number).catch((error: unknown) => warn(messageOf(error)));
    if (!now || now.pull.isClosed) return publish(outcome, bot, head);

    const hasMoved = !isDeepStrictEqual(now.pull, before.pull);
    // Another run's ledger may hold decisions that ours lacks. Ours can be worked out again.
    const isOvertaken =
      now.thread.sticky !== undefined && now.thread.sticky.body !== before.thread.sticky?.body;
    const hasOrders = now.thread.byPeople.some(
      ({ id, body }) => id > before.thread.lastId && commandsIn(body, new Set()).length > 0,
    );
    if (!(hasMoved || isOvertaken || hasOrders) || pass === MAX_PASSES) {
      return publish(
        outcome,
        bot,
        head,
        now.pull.head === head && !isOvertaken ? postsFor(outcome, now.thread, head) : undefined,
      );
    }
    log("the pull request changed during the review, so it is read again.");
    if (now.pull.head !== head) await settleGate(outcome, bot, head);
    unstored = isOvertaken ? undefined : outcome;
    before = now;
  }
}
