import { distance } from "fastest-levenshtein";
import { decodeLedger } from "../../ledger/encoding.ts";
import { EMPTY_STATE, knownIds } from "../../ledger/ledger.ts";
import { code, inline } from "../../report/escape.ts";
import type { Links } from "../../report/finding-blocks.ts";
import { unique } from "../../util/collections.ts";
import { clip } from "../../util/text.ts";
import { isOpen } from "../../verdict/finding.ts";
import type { Result, Review } from "../../verdict/schema.ts";
import type { Thread } from "../comments.ts";
import { replyToAccept } from "./accept.ts";
import { disputesIn, replyToDispute, reviewsNamed } from "./dispute.ts";
import type { Command } from "./parse.ts";
import type { CommandComment } from "./queue.ts";
import { isFor, type ProposedRevision, replyToRevise } from "./revise.ts";

const MAX_LISTED = 10;

export interface CommandResults {
  result: Result;
  /** The comments whose commands this run has applied. */
  toAnswer?: CommandComment[];
  /** The plan names in those commands that match no file. */
  missingPlans?: string[];
  revisions?: ProposedRevision[];
  /** The reviews that answered a dispute, from every pass of this run. */
  disputeReviews?: Review[];
}

/** Each comment gets a reaction, and a reply in Markdown if a command asked for one or did not work. */
export function answersTo(results: CommandResults, thread: Thread, links?: Links) {
  const { result, toAnswer = [], revisions = [], disputeReviews } = results;
  const wantsReply = (command: Command) =>
    command.kind === "help" ||
    (command.kind === "dispute" && replyToDispute(command, [], disputeReviews) !== "") ||
    (command.kind === "revise" && !result.error && revisions.some(({ path }) => isFor(command, path)));
  return toAnswer.map((comment) => {
    const { commands } = comment;
    const replies = commands.flatMap((command) => replyTo(command, results, thread, links) ?? []);
    const reply = unique(replies).join("\n\n");
    const success = commands.every(({ kind }) => kind === "review") ? "eyes" : "+1";
    const reaction = reply && !commands.every(wantsReply) ? "confused" : success;
    // The answer to a dispute takes effect only once the ledger is stored, so its reply waits for that.
    const needsLedger = disputesIn([comment]).length > disputesIn([comment], disputeReviews).length;
    return { comment, reply, reaction, needsLedger } as const;
  });
}

function replyTo(command: Command, results: CommandResults, thread: Thread, links?: Links) {
  const { result, missingPlans, revisions = [], disputeReviews } = results;
  const { reviews, error, skipped, override } = result;
  if ("text" in command) return command.text;
  if (reviews.length === 0 && !error && thread.ofOtherJobs.length > 0) return undefined;
  if (skipped)
    return command.kind === "dismiss" || command.kind === "undismiss"
      ? undefined
      : `The review is skipped, and the gate passes, while the label ${code(skipped.label)} is set.`;
  if (command.kind === "override") {
    if (reviews.length === 0 && !error) return "There is no plan here, so the gate already passes.";
    return override
      ? undefined
      : "The latest commit had no verdict yet when you wrote this, so the override does not cover it. Read the review, then comment again.";
  }
  if (command.kind === "accept") return replyToAccept(command.plans, result);
  if (command.kind === "revise") return replyToRevise(command, result, revisions);
  if (command.kind === "dispute") {
    const reply = replyToDispute(command, reviews, disputeReviews, links);
    if (reply) return reply;
    if (error) return `The dispute was not answered, so comment again: ${inline(clip(error, 500))}`;
  }
  // The command stays in the stored state, and a later run carries it out.
  if (error) return undefined;

  const plans = choices("The plans here are", unique(reviews.map(({ plan }) => plan)));
  if (command.kind === "review") {
    const missing = command.plans.filter((name) => missingPlans?.includes(name));
    if (missing.length > 0) return `No file at this commit is named ${listed(missing)}.${plans}`;
    return reviews.length > 0
      ? undefined
      : "This pull request adds or edits no plan, and implements none. To review another file, write `/review-plan PATH`.";
  }
  const meant = reviewsNamed(command.plan, reviews);
  const findings = meant.flatMap((review) => review.findings);
  const elsewhere = thread.ofOtherJobs.flatMap(({ body }) => [...idsStoredIn(body)]);
  const unknown = command.ids.filter(
    (id) => !findings.some((finding) => finding.id === id) && !elsewhere.includes(id),
  );
  if (unknown.length === 0) return undefined;
  if (command.plan && meant.length === 0) return `No plan here is named ${listed([command.plan])}.${plans}`;
  const where = command.plan ? ` in ${listed([command.plan])}` : "";
  const open = unique(findings.filter(isOpen).map(({ id }) => id));
  const near = open.filter((id) => unknown.some((other) => distance(id, other) <= 2));
  const hint = near.length > 0 ? ` Did you mean ${listed(near)}?` : choices("The open ones are", open);
  return `No finding${where} has the id ${listed(unknown)}.${hint}${unknown.length < command.ids.length ? ` The others are ${command.kind}ed.` : ""}`;
}

function idsStoredIn(comment: string): Set<string> {
  try {
    return knownIds((decodeLedger(comment) ?? EMPTY_STATE).ledger);
  } catch {
    // The other job may run a later release, whose ledger this one cannot read.
    return new Set();
  }
}

const choices = (lead: string, names: string[]) => (names.length > 0 ? ` ${lead} ${listed(names)}.` : "");

function listed(names: string[]): string {
  const shown = names.slice(0, MAX_LISTED).map((name) => code(clip(name, 200)));
  return shown.join(", ") + (names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : "");
}
