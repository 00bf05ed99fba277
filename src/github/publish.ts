import { renderStatus } from "../report/status.ts";
import { messageOf } from "../util/errors.ts";
import { type FailOn, gateOf } from "../verdict/decide.ts";
import type { Result } from "../verdict/schema.ts";
import type { Bot } from "./bot.ts";
import { linksOn } from "./pull-request.ts";
import { fail, reportToRunner, setCommentUrl, warn } from "./runner.ts";

export interface Decision {
  result: Result;
  failOn: FailOn;
}

/** What a run has to say in the pull request's thread. Neither throws. */
export interface Posts {
  /** Returns the comment's address, if there is one. */
  write(): Promise<string | undefined>;
  acknowledge(isStored: boolean): Promise<void>;
}

/** Reports to the runner, to the commit if there is one, and to the thread if it may be written to. It never throws. */
export async function publish(
  decision: Decision,
  bot: Bot,
  head: string | undefined,
  posts?: Posts,
): Promise<void> {
  const { result, failOn } = decision;
  await reportToRunner(result, head ? linksOn(head) : undefined).catch((error: unknown) =>
    warn(`Could not write the job's report: ${messageOf(error)}`),
  );
  const url = await posts?.write();
  if (url) setCommentUrl(url);
  const isPosted = head !== undefined && (await settleGate(decision, bot, head, url));
  await posts?.acknowledge(url !== undefined);

  if (result.error) fail(result.error);
  else if (head && bot.statusOn(head).isUnsettled)
    fail("The commit status is still pending. Run the job again.");
  else if (gateOf(result, failOn) !== "open" && !isPosted) fail(renderStatus(result));
}

export function settleGate(
  { result, failOn }: Decision,
  bot: Bot,
  head: string,
  url?: string,
): Promise<boolean> {
  return bot.statusOn(head).settle(gateOf(result, failOn), renderStatus(result), url);
}
