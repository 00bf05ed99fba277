import { asAccepted, withAccepted } from "../../change/implementation/amendment.ts";
import type { ImplementationJob } from "../../change/implementation/job.ts";
import { plansNamed } from "../../ledger/dismissals.ts";
import type { Ledger } from "../../ledger/schema.ts";
import { code, inline } from "../../report/escape.ts";
import { issueIn } from "../../util/issue-path.ts";
import { clip } from "../../util/text.ts";
import type { Result } from "../../verdict/schema.ts";
import type { ActionContext } from "../context.ts";
import { isAfterVerdict } from "./authorize.ts";
import type { CommandComment } from "./queue.ts";

/** Records what `comments` accept, and gives each job the text that counts now. */
export async function applyAcceptances(
  comments: CommandComment[],
  { jobs, ledger, head }: { jobs: ImplementationJob[]; ledger: Ledger; head: string },
  context: ActionContext,
) {
  let { acceptances } = ledger;
  for (const comment of comments)
    for (const command of comment.commands)
      if (command.kind === "accept" && (await isAfterVerdict(comment, head, ledger, context)))
        acceptances = withAccepted(acceptances, plansNamed(command.plan, jobs), comment.author);
  const implementations = await Promise.all(jobs.map((job) => asAccepted(job, acceptances)));
  return { implementations, acceptances };
}

/** Undefined if it worked. */
export function replyToAccept(name: string | undefined, { reviews, error }: Result): string | undefined {
  if (error) return `Nothing was accepted, so comment again: ${inline(clip(error, 500))}`;
  const ofCode = reviews.filter(({ kind }) => kind === "implementation");
  const meant = plansNamed(
    name,
    ofCode.map(({ plan, amendment }) => ({ path: plan, amendment })),
  );
  if (meant.some(({ amendment }) => amendment?.pending))
    return "The latest commit had no verdict yet when you wrote this, so its text of the plan is not accepted. Read the amendment, then comment again.";
  if (meant.some(({ path, amendment }) => amendment || (!name && issueIn(path)))) return undefined;
  const which = name ? ` named ${code(clip(name, 200))}` : "";
  return `There is nothing to accept: this pull request does not both implement and edit a merged plan${which}.`;
}
