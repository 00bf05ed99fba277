import { asAccepted, withAccepted } from "../../change/implementation/amendment.ts";
import type { ImplementationJob } from "../../change/implementation/job.ts";
import { plansNamed } from "../../ledger/dismissals.ts";
import type { Ledger } from "../../ledger/schema.ts";
import { code, inline } from "../../report/escape.ts";
import { unique } from "../../util/collections.ts";
import { issueIn } from "../../util/issue-path.ts";
import { clip } from "../../util/text.ts";
import type { Result } from "../../verdict/schema.ts";
import type { ActionContext } from "../context.ts";
import { isAfterVerdict } from "./authorize.ts";
import type { CommandComment } from "./queue.ts";

/** Records the `accept` commands in `comments`, and gives each job the accepted text of its plan. */
export async function applyAcceptances(
  comments: CommandComment[],
  { jobs, ledger, head }: { jobs: ImplementationJob[]; ledger: Ledger; head: string },
  context: ActionContext,
) {
  let { acceptances } = ledger;
  for (const comment of comments)
    for (const command of comment.commands)
      if (command.kind === "accept" && (await isAfterVerdict(comment, head, ledger, context)))
        acceptances = withAccepted(acceptances, namedAmong(jobs, command.plans), comment.author);
  const implementations = await Promise.all(jobs.map((job) => asAccepted(job, acceptances)));
  return { implementations, acceptances };
}

const namedAmong = <Plan extends { path: string }>(plans: Plan[], names: string[]) =>
  names.length > 0 ? unique(names.flatMap((name) => plansNamed(name, plans))) : plans;

/** Explains why an `accept` command did not work. Undefined if it did. */
export function replyToAccept(names: string[], { reviews, error }: Result): string | undefined {
  if (error) return `Nothing was accepted, so comment again: ${inline(clip(error, 500))}`;
  const amended = reviews.flatMap(({ plan, amendment }) => (amendment ? [{ path: plan, ...amendment }] : []));
  if (namedAmong(amended, names).some(({ pending }) => pending))
    return "The latest commit had no verdict yet when you wrote this, so its text of the plan is not accepted. Read the amendment, then comment again.";
  if (names.length === 0 && reviews.some(({ plan }) => issueIn(plan))) return undefined;
  if (amended.length === 0)
    return "There is nothing to accept: this pull request edits no merged document that its code is checked against.";
  const unknown = names.find((name) => plansNamed(name, amended).length === 0);
  const choices = amended.map(({ path }) => code(clip(path, 200))).join(", ");
  return (
    unknown &&
    `No amended plan is named ${code(clip(unknown, 200))}. The amended ones were merged as ${choices}.`
  );
}
