import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { InputError } from "../util/errors.ts";
import { type Api, tryPlainFirst } from "./api.ts";
import { Thread } from "./comments.ts";
import type { ActionContext } from "./context.ts";
import { findPullRequests, type PullRequest, readPullRequest } from "./pull-request.ts";

/** A pull request and its comments, as they were when read. */
export interface Snapshot {
  pull: PullRequest;
  thread: Thread;
}

const WAITS_FOR_HEAD = [1000, 3000];

const runSchema = z.object({
  head_sha: z.string(),
  head_branch: z.string().nullish(),
  head_repository: z.object({ full_name: z.string() }).nullish(),
});

/** The pull requests that this run is about. Only their numbers are taken from the event, which may be old. */
export async function pullNumbers({ github, api }: ActionContext): Promise<number[]> {
  const { eventName, payload } = github;
  if (/^pull_request(?:_target)?$/.test(eventName) && payload.pull_request)
    return [payload.pull_request.number];
  if (eventName === "issue_comment") return payload.issue?.pull_request ? [payload.issue.number] : [];
  if (eventName === "workflow_run") {
    // The run's own list of pull requests is empty for a fork.
    const run = runSchema.parse(payload.workflow_run);
    return findPullRequests(api, run.head_sha, run.head_repository?.full_name, run.head_branch);
  }
  // Each pull request had to pass the gate to enter the merge queue.
  if (eventName === "merge_group") return [];
  throw new InputError(
    `plangate does not run on "${eventName}" events. Trigger the workflow on pull_request and issue_comment.`,
  );
}

/** Reads the pull request. If its head is not the event's, the API may not have seen the push yet, so this waits. */
export async function readAfterPush(number: number, context: ActionContext): Promise<PullRequest> {
  const read = () => tryPlainFirst(context, (api) => readPullRequest(api, number));
  const expected = context.github.payload.pull_request?.head?.sha;
  let pull = await read();
  for (const wait of WAITS_FOR_HEAD) {
    if (!expected || pull.head === expected || pull.isClosed) break;
    await context.clock.sleep(wait);
    pull = await read();
  }
  return pull;
}

export async function readSnapshot(api: Api, number: number): Promise<Snapshot> {
  const [pull, thread] = await Promise.all([readPullRequest(api, number), Thread.read(api, number)]);
  return { pull, thread };
}

export async function compareSnapshots(before: Snapshot, { pull, thread }: Snapshot) {
  const { commandsAfter } = await import("./commands/queue.ts");
  const hasNewLedger = thread.wasRewrittenSince(before.thread);
  const hasNewCommands = commandsAfter(before.thread.lastId, thread).length > 0;
  const isSamePull = isDeepStrictEqual({ ...pull, size: before.pull.size }, before.pull);
  const hasChanged = hasNewLedger || hasNewCommands || !isSamePull;
  return { hasChanged, hasNewLedger, hasNewHead: pull.head !== before.pull.head };
}
