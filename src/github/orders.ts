import { knownIds } from "../ledger/ledger.ts";
import { addDismissal } from "../ledger/lifecycle.ts";
import type { Ledger, StoredState } from "../ledger/schema.ts";
import type { Bot, Snapshot } from "./bot.ts";
import { type Command, commandsIn } from "./commands.ts";
import { log } from "./runner.ts";
import type { Comment } from "./thread.ts";

const OVERRIDES_KEPT = 10;

/** A maintainer's comment that this run acts on. */
export interface Order {
  comment: Comment;
  commands: Command[];
}

/**
 * Enters the commands that the ledger has not seen. They are read from the comments, not from the event, so
 * one whose run was dropped, or whose entry was lost, is entered by the next run.
 */
export async function takeOrders(
  stored: StoredState,
  snapshot: Snapshot,
  bot: Bot,
): Promise<StoredState & { orders: Order[] }> {
  const { thread } = snapshot;
  const orders: Order[] = [];
  const ids = knownIds(stored.ledger);
  let state = stored;
  for (const comment of thread.byPeople.filter(({ id }) => id > stored.queue.lastCommand)) {
    const commands = commandsIn(comment.body, ids);
    if (commands.length === 0) continue;
    if (await bot.trust.isMaintainer(comment.author)) {
      // An answer says that the command failed, and it must not take effect later. A dismissal can fail in part.
      const isAnswered = thread.isAnswered(comment);
      for (const command of commands)
        if (!isAnswered || command.kind === "dismiss")
          state = await entered(command, comment, state, snapshot, bot);
      if (!isAnswered) orders.push({ comment, commands });
    } else log(`${comment.author} has no write access, so their command is ignored.`);
    state = { ...state, queue: { ...state.queue, lastCommand: comment.id } };
  }
  return { ...state, orders };
}

async function entered(
  command: Command,
  comment: Comment,
  { ledger, queue }: StoredState,
  { pull, thread }: Snapshot,
  bot: Bot,
): Promise<StoredState> {
  const by = comment.author;
  switch (command.kind) {
    case "review":
    case "revise":
      // A review takes minutes, so this is said at once.
      await thread.react(comment, "eyes").catch(() => {});
      return {
        ledger,
        queue: {
          ...queue,
          requests: [...queue.requests, command.kind === "revise" ? { ...command, focus: "" } : command],
        },
      };
    case "dismiss":
      return { ledger: addDismissal(ledger, { ids: command.ids, by, reason: command.reason }), queue };
    case "override": {
      if (!(await wasReportedBefore(comment, pull.head, ledger, bot))) return { ledger, queue };
      const overrides = [...ledger.overrides, { head: pull.head, by, reason: command.reason }];
      return { ledger: { ...ledger, overrides: overrides.slice(-OVERRIDES_KEPT) }, queue };
    }
    default:
      return { ledger, queue };
  }
}

/** An override covers only a commit whose verdict its writer could have seen. */
async function wasReportedBefore(
  comment: Comment,
  head: string,
  { reported }: Ledger,
  bot: Bot,
): Promise<boolean> {
  if (reported?.head === head && comment.id > reported.lastComment) return true;
  const verdicts = await bot.statusOn(head).verdicts();
  return verdicts.some(({ created_at }) => Date.parse(created_at) < Date.parse(comment.createdAt));
}
