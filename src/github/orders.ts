import { dismissing, knownIds, type Ledger } from "../ledger/ledger.ts";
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
  stored: Ledger,
  snapshot: Snapshot,
  bot: Bot,
): Promise<{ ledger: Ledger; orders: Order[] }> {
  const { thread } = snapshot;
  const orders: Order[] = [];
  const ids = knownIds(stored);
  let ledger = stored;
  for (const comment of thread.byPeople.filter(({ id }) => id > stored.lastCommand)) {
    const commands = commandsIn(comment.body, ids);
    if (commands.length === 0) continue;
    if (await bot.trust.isMaintainer(comment.author)) {
      // An answer says that the command failed, and it must not take effect later. A dismissal can fail in part.
      const isAnswered = thread.isAnswered(comment);
      for (const command of commands)
        if (!isAnswered || command.kind === "dismiss")
          ledger = await entered(command, comment, ledger, snapshot, bot);
      if (!isAnswered) orders.push({ comment, commands });
    } else log(`${comment.author} has no write access, so their command is ignored.`);
    ledger = { ...ledger, lastCommand: comment.id };
  }
  return { ledger, orders };
}

async function entered(
  command: Command,
  comment: Comment,
  ledger: Ledger,
  { pull, thread }: Snapshot,
  bot: Bot,
): Promise<Ledger> {
  const by = comment.author;
  switch (command.kind) {
    case "review":
    case "revise":
      // A review takes minutes, so this is said at once.
      await thread.react(comment, "eyes").catch(() => {});
      return {
        ...ledger,
        requests: [...ledger.requests, command.kind === "revise" ? { ...command, focus: "" } : command],
      };
    case "dismiss":
      return dismissing(ledger, { ids: command.ids, by, reason: command.reason });
    case "override": {
      if (!(await wasReportedBefore(comment, pull.head, ledger, bot))) return ledger;
      return {
        ...ledger,
        overrides: [...ledger.overrides, { head: pull.head, by, reason: command.reason }].slice(
          -OVERRIDES_KEPT,
        ),
      };
    }
    default:
      return ledger;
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
