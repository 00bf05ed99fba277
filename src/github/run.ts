import { InputError, messageOf } from "../util/errors.ts";
import { failedResult, resultOf } from "../verdict/decide.ts";
import type { Result } from "../verdict/schema.ts";
import { Bot } from "./bot.ts";
import { inHaste } from "./client.ts";
import { eventHead, pullNumbers } from "./events.ts";
import { readInputs } from "./inputs.ts";
import { resultWithoutPlan } from "./no-plan.ts";
import { publish } from "./publish.ts";
import { readPullRequest } from "./pull-request.ts";
import { log } from "./runner.ts";

export async function runAction(): Promise<void> {
  const bot = new Bot(readInputs());
  let head = eventHead();
  const report = (result: Result, commit?: string) => publish({ result, failOn: bot.failOn }, bot, commit);
  try {
    if (!bot.inputs.token)
      throw new InputError('The "github-token" input is empty. Remove it to use the workflow\'s own token.');
    const numbers = await pullNumbers(bot.client);
    if (numbers.length === 0) await report(resultOf([]), head);
    for (const number of numbers) {
      const pull = await inHaste(bot, (client) => readPullRequest(client, number));
      head = pull.head;
      if (pull.isClosed) {
        log("the pull request is closed, so its comment and status stay as they are.");
        await report(resultOf([]));
        continue;
      }
      const passed = await resultWithoutPlan(pull, bot);
      if (passed) await report(passed, head);
      else await (await import("./serve.ts")).serve(pull, bot);
    }
  } catch (error) {
    await report(failedResult(messageOf(error)), bot.inputs.token ? head : undefined);
  }
}
