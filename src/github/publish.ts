import { context } from "@actions/github";
import { messageOf } from "../errors.ts";
import { type MarkdownOptions, renderMarkdown } from "../report/markdown.ts";
import { renderStatus } from "../report/status.ts";
import { type FailOn, gateOf } from "../verdict/decide.ts";
import type { Result } from "../verdict/result.ts";
import { type Client, explainFailure } from "./client.ts";
import { MAX_COMMENT_LENGTH, StickyComment } from "./comment.ts";
import type { Inputs } from "./inputs.ts";
import { type PullRequest, readPullRequest, repositoryUrl, runUrl } from "./pull-request.ts";
import { fail, log, reportToRunner, setCommentUrl, warn } from "./runner.ts";
import { GateStatus } from "./status.ts";

export interface Outcome {
  result: Result;
  failOn: FailOn;
  /** Set once the pull request has been read. */
  pull?: PullRequest;
}

export async function publish(
  { result, failOn, pull }: Outcome,
  client: Client,
  inputs: Inputs,
): Promise<void> {
  const { payload } = context;
  const head: string | undefined =
    pull?.head ?? payload.pull_request?.head?.sha ?? payload.merge_group?.head_sha;
  const links = head ? { repository: repositoryUrl(), head, run: runUrl() } : undefined;
  await reportToRunner(result, links).catch((error: unknown) =>
    warn(`Could not write the job's report: ${messageOf(error)}`),
  );
  if (pull?.isClosed) return log("the pull request is closed, so its comment and status stay as they are.");

  const commentUrl = pull && (await comment(result, links, pull, client, inputs.name));
  if (commentUrl) setCommentUrl(commentUrl);

  const gate = gateOf(result.verdict, failOn);
  const description = renderStatus(result);
  const status = head && inputs.token ? new GateStatus(client, head, inputs.name) : undefined;
  const isPosted = await status?.set(gate, description, commentUrl ?? runUrl());
  if (result.error) fail(result.error);
  else if (gate !== "open" && !isPosted) fail(description);
}

async function comment(
  result: Result,
  links: MarkdownOptions["links"],
  pull: PullRequest,
  client: Client,
  name: string,
) {
  const sticky = new StickyComment(client, pull.number, name);
  const text = renderMarkdown(result, { maxLength: MAX_COMMENT_LENGTH - sticky.marker.length, links });
  try {
    if ((await readPullRequest(client, pull.number)).head === pull.head) {
      // With no plan nothing is posted, but what was said of a plan that has since gone must not stay.
      return await (result.reviews.length > 0 ? sticky.write(text) : sticky.update(text));
    }
    log("a newer commit was pushed, so its run writes the comment.");
  } catch (error) {
    warn(explainFailure("write the comment", "pull-requests: write", error));
  }
  return undefined;
}
