import { context } from "@actions/github";
import * as z from "zod";
import { InputError } from "../util/errors.ts";
import { type Client, explained } from "./client.ts";

const runSchema = z.object({
  head_sha: z.string(),
  head_branch: z.string().nullish(),
  head_repository: z.object({ full_name: z.string() }).nullish(),
});

/** The pull requests that this run is about. An event says no more than that: the rest is read afresh. */
export async function pullNumbers(client: Client): Promise<number[]> {
  const { eventName, payload } = context;
  if (/^pull_request(?:_target)?$/.test(eventName) && payload.pull_request)
    return [payload.pull_request.number];
  if (eventName === "issue_comment") return payload.issue?.pull_request ? [payload.issue.number] : [];
  if (eventName === "workflow_run") return pullsOfRun(client, runSchema.parse(payload.workflow_run));
  // Entering the merge queue already needed the gate.
  if (eventName === "merge_group") return [];
  throw new InputError(
    `plangate does not run on "${eventName}" events. Trigger the workflow on pull_request and issue_comment.`,
  );
}

/** The commit to report on if the pull request cannot be read. */
export function eventHead(): string | undefined {
  return context.payload.pull_request?.head?.sha ?? context.payload.merge_group?.head_sha;
}

/** The commit that the workflow's other jobs ran on. A comment's run has the default branch. */
export function testedCommit(): string | undefined {
  return context.payload.pull_request?.head?.sha ?? context.payload.workflow_run?.head_sha;
}

export function eventCommenter(): string | undefined {
  return context.eventName === "issue_comment" ? context.payload.comment?.user?.login : undefined;
}

/** The run's own list of pull requests is empty for a fork. */
async function pullsOfRun(client: Client, run: z.output<typeof runSchema>): Promise<number[]> {
  const { head_sha: sha, head_branch: branch, head_repository: repository } = run;
  const head = repository && branch ? `${repository.full_name.split("/")[0]}:${branch}` : undefined;
  const pulls = await client
    .paginate(client.pulls.list, { ...context.repo, state: "open", head, per_page: 100 })
    .catch(explained("list the pull requests", "pull-requests: write"));
  return pulls
    .filter(
      (pull) =>
        pull.head.sha === sha ||
        (head && pull.head.ref === branch && pull.head.repo?.full_name === repository?.full_name),
    )
    .map(({ number }) => number);
}
