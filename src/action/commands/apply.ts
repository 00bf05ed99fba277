// Carries out `/review-plan` commands, which parse.ts reads and answer.ts replies to. A dismissal or an override goes
// into the ledger, and a request for a review into the queue. A dispute is not stored, because this run's review
// answers it. An acceptance needs the plan's text, so accept.ts records it once the plans are known.
import { addDismissal } from "../../ledger/dismissals.ts";
import { knownIds } from "../../ledger/ledger.ts";
import type { ReviewRequest, StoredState } from "../../ledger/schema.ts";
import { undismiss } from "../../ledger/undismiss.ts";
import { inline } from "../../report/escape.ts";
import { unique } from "../../util/collections.ts";
import type { Result } from "../../verdict/schema.ts";
import type { ActionContext } from "../context.ts";
import type { Snapshot } from "../read.ts";
import { type Policy, whyNotWaive, withoutAuthorsWaivers } from "../waivers.ts";
import { isAfterVerdict, overrideOn } from "./authorize.ts";
import type { Command } from "./parse.ts";
import { type CommandComment, commandsAfter } from "./queue.ts";

const OVERRIDES_KEPT = 10;

/** Applies the new commands of people with write access, oldest first. */
export async function applyCommands(
  stored: StoredState,
  snapshot: Snapshot,
  policy: Policy,
  context: ActionContext,
) {
  const applied: CommandComment[] = [];
  let state = { ...stored, ledger: withoutAuthorsWaivers(stored.ledger, snapshot.pull, policy) };
  for (const written of commandsAfter(stored.queue.lastCommand, snapshot.thread, knownIds(stored.ledger))) {
    if (await context.hasWriteAccess(written.author)) {
      const comment = withWaiversRefused(
        written,
        await whyNotWaive(written.author, snapshot.pull, policy, context),
      );
      // A command that a reply refused must not take effect later. Dismissals are the exception, since a reply may
      // refuse only some of their ids.
      const hasReply = snapshot.thread.hasReplyTo(comment);
      // A stopped run may have stored this dismissal. Applying it again could extend it to a plan added since.
      const own = stored.ledger.dismissals.filter((dismissal) => dismissal.comment === comment.id);
      // An earlier `undismiss` is applied again too and removes the stored dismissal, which is then needed again.
      const isDismissed = () => own.length > 0 && own.every((one) => state.ledger.dismissals.includes(one));
      for (const command of comment.commands)
        if (command.kind === "dismiss" ? !isDismissed() : command.kind === "undismiss" || !hasReply)
          state = await apply(command, comment, state, snapshot, context);
      if (!hasReply) applied.push(comment);
    } else context.log(`${written.author} has no write access, so their command is ignored.`);
    state = { ...state, queue: { ...state.queue, lastCommand: written.id } };
  }
  return { state, applied };
}

/** Turns each waiver into an error reply, if `refusal` says why the comment's author may not waive. */
function withWaiversRefused(comment: CommandComment, refusal: string | undefined): CommandComment {
  if (!refusal) return comment;
  const text = `${inline(`Nothing was waived: ${refusal}`)} You can still fix a finding, or dispute it.`;
  const commands = comment.commands.map(
    (command): Command =>
      ["dismiss", "override", "accept"].includes(command.kind) ? { kind: "mistake", text } : command,
  );
  return { ...comment, commands };
}

async function apply(
  command: Command,
  comment: CommandComment,
  { ledger, queue }: StoredState,
  { pull }: Snapshot,
  context: ActionContext,
): Promise<StoredState> {
  const by = comment.author;
  if (command.kind === "dismiss") {
    const { ids, plan, reason } = command;
    return { ledger: addDismissal(ledger, { ids, plan, by, reason, comment: comment.id }), queue };
  }
  if (command.kind === "undismiss") return { ledger: undismiss(ledger, command.ids, command.plan), queue };
  if (command.kind === "override" && (await isAfterVerdict(comment, pull.head, ledger, context))) {
    const overrides = [...ledger.overrides, { head: pull.head, by, reason: command.reason }];
    return { ledger: { ...ledger, overrides: overrides.slice(-OVERRIDES_KEPT) }, queue };
  }
  // A review takes minutes, so the reaction comes at once.
  if (command.kind === "review" || command.kind === "revise" || command.kind === "dispute")
    await context.api.react(comment.id, "eyes").catch(() => {});

  const queued = (it: ReviewRequest) => ({ ledger, queue: { ...queue, requests: [...queue.requests, it] } });
  if (command.kind === "accept") return queued({ plans: [], focus: "", full: false });
  if (command.kind === "review") return queued(command);
  // A revision starts from a review with no focus. Only revise.ts uses the command's focus.
  if (command.kind === "revise") return queued({ ...command, focus: "" });
  return { ledger, queue };
}

/** Adds `notices` and this head's override. If only an older commit was overridden, a notice says so. */
export function withOverrideAndNotices(
  result: Result,
  { ledger }: StoredState,
  head: string,
  notices: string[],
): Result {
  const current = result.reviews.length > 0 || result.error ? overrideOn(head, ledger) : undefined;
  const last = current || result.verdict === "GO" ? undefined : ledger.overrides.at(-1);
  const expired =
    last &&
    `${last.by} overrode the verdict on ${last.head.slice(0, 7)} (${last.reason}). That does not cover this commit.`;
  const all = unique([...(result.notices ?? []), ...notices]).concat(expired ?? []);
  const override = current && { by: current.by, reason: current.reason };
  return { ...result, override, notices: all.length > 0 ? all : undefined };
}
