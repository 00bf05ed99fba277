import { InputError, messageOf } from "../util/errors.ts";
import type { Result } from "../verdict/schema.ts";
import { failedResult, resultOf } from "../verdict/verdict.ts";
import { Thread } from "./comments.ts";
import { type ActionContext, createContext } from "./context.ts";
import type { Host } from "./host.ts";
import { resultWithoutPlan } from "./no-plan.ts";
import { type Decision, publish, publishStatus } from "./publish.ts";
import type { PullRequest } from "./pull-request.ts";
import { compareSnapshots, pullNumbers, readAfterPush, readSnapshot, type Snapshot } from "./read.ts";

const MAX_PASSES = 3;
const REFUSAL =
  "This commit has its status already, and only someone with write access can have it reviewed again.";

export async function runAction(host: Host): Promise<void> {
  const context = createContext(host);
  const { token, failOn } = context.inputs;
  const report = (result: Result, commit?: string) => publish({ result, failOn }, context, commit);
  const { payload } = host.github;
  // The event's commit gets the status if the pull request cannot be read.
  let head: string | undefined =
    payload.pull_request?.head?.sha ?? payload.merge_group?.head_sha ?? payload.workflow_run?.head_sha;
  const reportError = (error: unknown) =>
    report(failedResult(messageOf(error)), token && context.isInWorkflow ? head : undefined);

  async function runOn(number: number) {
    const pull = await readAfterPush(number, context);
    head = pull.head;
    if (pull.isClosed) {
      context.log("the pull request is closed, so its comment and status stay as they are.");
      return report({
        ...resultOf([]),
        nothingToReview: "the pull request is closed, so it was not reviewed",
      });
    }
    // An error here leaves the pull request to the full run.
    const result = await resultWithoutPlan(pull, context).catch(() => undefined);
    return result ? report(result, head) : fullRun(pull, context);
  }

  try {
    if (!token)
      throw new InputError('The "github-token" input is empty. Remove it to use the workflow\'s own token.');
    if (!context.isInWorkflow) throw new InputError("GITHUB_REPOSITORY is not set. Run this in a workflow.");
    const numbers = await pullNumbers(context);
    if (numbers.length === 0) {
      const nothingToReview = payload.merge_group
        ? "a merge group is not reviewed again, as each of its pull requests passed the gate"
        : "this event is about no open pull request, so nothing was reviewed";
      await report({ ...resultOf([]), nothingToReview }, payload.merge_group?.head_sha);
    }
    for (const number of numbers) await runOn(number).catch(reportError);
  } catch (error) {
    await reportError(error);
  }
}

/** Reads, decides and publishes. If the pull request has changed meanwhile, it decides again before publishing. */
async function fullRun(pull: PullRequest, context: ActionContext): Promise<void> {
  const { api, inputs, log, warn } = context;
  // Loaded on use: most runs have no plan, and never get here.
  const { commenterMayStartReview } = await import("./commands/authorize.ts");
  const { decide } = await import("./decide.ts");
  const first = { pull, thread: await Thread.read(api, pull.number) };
  if (await commenterMayStartReview(first, context)) await pass(1, first);
  else await publish({ result: failedResult(REFUSAL), failOn: inputs.failOn }, context);

  async function pass(count: number, before: Snapshot, earlier?: Decision): Promise<void> {
    const { head } = before.pull;
    const decision = await decide(before, context, earlier);
    const now = await readSnapshot(api, pull.number).catch((error) => warn(messageOf(error)));
    if (!now) return publish(decision, context, head);
    if (now.pull.isClosed) return publish({ ...decision, isUnstored: false }, context, head);

    const { hasChanged, hasNewHead, hasNewLedger } = await compareSnapshots(before, now);
    if (!hasChanged || count === MAX_PASSES)
      return publish(decision, context, head, hasNewHead || hasNewLedger ? undefined : now.thread);
    log("the pull request changed during the review, so it is read again.");
    if (hasNewHead) await publishStatus(decision, context, head);
    // Another run's ledger may have dismissals that this run's lacks, so this run's state is dropped and recomputed.
    return pass(count + 1, now, hasNewLedger ? undefined : decision);
  }
}
