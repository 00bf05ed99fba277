import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { InputError } from "../util/errors.ts";
import type { Client } from "./api/client.ts";
import { Thread } from "./api/comments.ts";
import { findPullRequests, type PullRequest, readPullRequest } from "./api/pull-request.ts";
import type { ActionContext } from "./context.ts";

/** A pull request at one moment. */
export interface Snapshot {
  pull: PullRequest;
  thread: Thread;
}

const runSchema = z.object({
  head_sha: z.string(),
  head_branch: z.string().nullish(),
  head_repository: z.object({ full_name: z.string() }).nullish(),
});

/** The pull requests that this run is about. All else about them is read afresh, as the event may be old. */
export async function pullNumbers({ github, client }: ActionContext): Promise<number[]> {
  const { eventName, payload } = github;
  if (/^pull_request(?:_target)?$/.test(eventName) && payload.pull_request)
    return [payload.pull_request.number];
  if (eventName === "issue_comment") return payload.issue?.pull_request ? [payload.issue.number] : [];
  if (eventName === "workflow_run") {
    // The run's own list of pull requests is empty for a fork.
    const run = runSchema.parse(payload.workflow_run);
    return findPullRequests(client, run.head_sha, run.head_repository?.full_name, run.head_branch);
  }
  // Entering the merge queue already needed the gate.
  if (eventName === "merge_group") return [];
  throw new InputError(
    `plangate does not run on "${eventName}" events. Trigger the workflow on pull_request and issue_comment.`,
  );
}

export async function readSnapshot(client: Client, number: number): Promise<Snapshot> {
  const [pull, thread] = await Promise.all([readPullRequest(client, number), Thread.read(client, number)]);
  return { pull, thread };
}

export async function compareSnapshots(before: Snapshot, { pull, thread }: Snapshot) {
  const { commandsAfter } = await import("./commands/queue.ts");
  const hasNewLedger = thread.hasNewStickySince(before.thread);
  const hasNewCommands = commandsAfter(before.thread.lastId, thread).length > 0;
  const hasChanged = hasNewLedger || hasNewCommands || !isDeepStrictEqual(pull, before.pull);
  return { hasChanged, hasNewLedger, hasNewHead: pull.head !== before.pull.head };
}
