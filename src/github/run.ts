import { context } from "@actions/github";
import { InputError, messageOf } from "../errors.ts";
import { renderMarkdown } from "../report/markdown.ts";
import { renderStatus } from "../report/status.ts";
import { type FailOn, failedResult, gateOf, resultOf } from "../verdict/decide.ts";
import type { Result } from "../verdict/result.ts";
import { type Client, createClient, explainFailure } from "./client.ts";
import { MAX_COMMENT_LENGTH, StickyComment } from "./comment.ts";
import { type Inputs, readInputs } from "./inputs.ts";
import { type PullRequest, readPullRequest, repositoryUrl, reviewPullRequest } from "./pull-request.ts";
import { fail, log, reportToRunner, setCommentUrl, warn } from "./runner.ts";
import { GateStatus } from "./status.ts";

interface Outcome {
  result: Result;
  failOn: FailOn;
  /** Set once the pull request has been read. */
  pull?: PullRequest;
}

export async function runAction(): Promise<void> {
  const inputs = readInputs();
  const client = createClient(inputs.token);
  const outcome = await review(client, inputs);
  await publish(outcome, client, inputs).catch((error: unknown) => fail(messageOf(error)));
}

const runUrl = () => `${repositoryUrl()}/actions/runs/${context.runId}`;

/** Never throws: a failure is a result too, and is published like any other. */
async function review(client: Client, inputs: Inputs): Promise<Outcome> {
  let pull: PullRequest | undefined;
  try {
    if (!inputs.token)
      throw new InputError('The "github-token" input is empty. Remove it to use the workflow\'s own token.');
    // Entering the merge queue already needed the gate.
    if (context.eventName === "merge_group") return { result: resultOf([]), failOn: "no-go" };
    const number = context.payload.pull_request?.number;
    if (context.eventName !== "pull_request" || !number) {
      throw new InputError(
        `plangate does not run on "${context.eventName}" events. Trigger the workflow on pull_request.`,
      );
    }
    pull = await readPullRequest(client, number);
    const status = new GateStatus(client, pull.head, inputs.name);
    return {
      pull,
      ...(await reviewPullRequest(pull, inputs, () => status.set("pending", "Reviewing the plan", runUrl()))),
    };
  } catch (error) {
    const failOn = inputs.overrides["fail-on"] === "never" ? "never" : "no-go";
    return { pull, result: failedResult(messageOf(error)), failOn };
  }
}

async function publish({ result, failOn, pull }: Outcome, client: Client, inputs: Inputs): Promise<void> {
  const head: string | undefined =
    pull?.head ?? context.payload.pull_request?.head?.sha ?? context.payload.merge_group?.head_sha;
  const links = head ? { repository: repositoryUrl(), head, run: runUrl() } : undefined;
  await reportToRunner(result, links).catch((error: unknown) =>
    warn(`Could not write the job's report: ${messageOf(error)}`),
  );

  let commentUrl: string | undefined;
  if (pull) {
    const comment = new StickyComment(client, pull.number, inputs.name);
    const text = renderMarkdown(result, { maxLength: MAX_COMMENT_LENGTH - comment.marker.length, links });
    try {
      // With no plan nothing is posted, but what was said of a plan that has since gone must not stay.
      if (await isOutdated(client, pull)) log("a newer commit was pushed, so its run writes the comment.");
      else commentUrl = await (result.reviews.length > 0 ? comment.write(text) : comment.update(text));
    } catch (error) {
      warn(explainFailure("write the comment", "pull-requests: write", error));
    }
  }
  if (commentUrl) setCommentUrl(commentUrl);

  const gate = gateOf(result.verdict, failOn);
  const description = renderStatus(result);
  const isPosted =
    head &&
    inputs.token &&
    (await new GateStatus(client, head, inputs.name).set(gate, description, commentUrl ?? runUrl()));
  if (result.error) fail(result.error);
  else if (gate !== "open" && !isPosted) fail(description);
}

async function isOutdated(client: Client, pull: PullRequest): Promise<boolean> {
  return (await readPullRequest(client, pull.number)).head !== pull.head;
}
