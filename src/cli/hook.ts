import { json } from "node:stream/consumers";
import { describeLimited } from "../config/limits.ts";
import { hasUntrustedBaseUrl } from "../config/load.ts";
import { agentThatSent, type HookEvent } from "../hook/agents.ts";
import { memoryFileOf, recall, remember } from "../hook/memory.ts";
import { roundAfter } from "../hook/round.ts";
import { EMPTY_STATE } from "../ledger/ledger.ts";
import { AS_REVIEWER } from "../loop/defaults.ts";
import { runJobs } from "../pipeline.ts";
import { oneLine, renderJson } from "../report/escape.ts";
import { requestForAll } from "../review/options.ts";
import { InputError, messageOf } from "../util/errors.ts";
import type { Review } from "../verdict/schema.ts";
import { jobForText } from "./jobs.ts";
import { reviewOptionsFor, type SettingFlags, UNCONFIRMED_BASE_URL } from "./options.ts";
import type { Runtime } from "./runtime.ts";
import { openScope, type Scope } from "./scope.ts";

const PLAN_NAME = "(plan)";
/** The agent that is under review must not be able to switch the fact check off. */
const AGENT = { name: "the agent", whyNotWaive: async () => "only the user can waive a finding." };

export type HookFlags = Omit<SettingFlags, "repo">;

/** It never fails: to both agents, exit code 2 means "send the plan back". */
export async function runHook(flags: HookFlags, runtime: Runtime): Promise<void> {
  const answer = await answerTo(flags, runtime).catch((error: unknown) => ({
    systemMessage: `plangate: INCOMPLETE. The plan was not reviewed: ${oneLine(messageOf(error))}`,
  }));
  if (answer) runtime.stdout.write(renderJson(answer));
}

async function answerTo(given: HookFlags, runtime: Runtime): Promise<object | undefined> {
  const event = ((await json(runtime.openStdin())) ?? {}) as HookEvent;
  const agent = runtime.env[AS_REVIEWER] ? undefined : agentThatSent(event);
  const plan = await agent?.planIn(event);
  if (!agent || plan === undefined) return undefined;

  const flags = { ...given, repo: typeof event.cwd === "string" ? event.cwd : ".", isUnattended: true };
  const file = memoryFileOf(String(event.session_id ?? flags.repo), runtime.env);
  const earlier = recall(file, plan);
  const scope = await withCommittedConfig(await openScope(flags, runtime));
  const notices: string[] = [];
  const options = await withReviewers(scope, flags).catch((error: unknown) => {
    notices.push(`Only the facts were checked. ${oneLine(messageOf(error))}`);
    return reviewOptionsFor(scope, flags, false);
  });
  if (options.teamFor) notices.push(...describeLimited(options.settings));
  options.settings["author-model"] ??= agent.author;
  // The fact check finds all of its findings again, so only a model needs the ledger.
  const encoding = options.teamFor && (await import("../ledger/encoding.ts"));
  const stored = encoding && (encoding.decodeLedger(earlier.ledger ?? "") ?? EMPTY_STATE);

  const { result, ledger } = await runJobs(
    { plans: [await jobForText(PLAN_NAME, Buffer.from(plan), scope)] },
    { ...options, ledger: stored?.ledger, requests: requestForAll(), author: AGENT },
  );
  const [review] = result.reviews as [Review];
  let round = roundAfter(review, earlier, options.settings);
  try {
    remember(file, { ...round.memory, ledger: ledger && encoding?.encodeLedger({ ...EMPTY_STATE, ledger }) });
  } catch (error) {
    // With no count of the rounds, the plan could go back for ever.
    round = roundAfter(review, earlier, { ...options.settings, "max-rounds": 1 });
    notices.push(`Rounds cannot be counted: ${oneLine(messageOf(error))}`);
  }
  const { forAgent, forPerson } = round;
  return { systemMessage: [forPerson, ...notices].join("\n"), ...(forAgent && agent.sendBack(forAgent)) };
}

/** The agent can edit the working tree's config and reviewer definitions, so those of the last commit count. */
async function withCommittedConfig(scope: Scope): Promise<Scope> {
  const commit = await scope.checkout.commitOf("HEAD");
  return commit ? { ...scope, configTree: scope.store.tree(commit) } : scope;
}

async function withReviewers(scope: Scope, flags: SettingFlags) {
  const options = await reviewOptionsFor(scope, flags, true);
  if (hasUntrustedBaseUrl(options.settings, flags)) throw new InputError(UNCONFIRMED_BASE_URL);
  return options;
}
