import { json } from "node:stream/consumers";
import { agentThatSent, type HookEvent } from "../hook/agents.ts";
import { AS_REVIEWER } from "../models/agent.ts";
import { oneLine, renderJson } from "../report/escape.ts";
import { messageOf } from "../util/errors.ts";
import { answerApproval } from "./hook/approval.ts";
import { answerProposal } from "./hook/proposal.ts";
import { answerStop } from "./hook/stop.ts";
import type { SettingFlags } from "./options.ts";
import type { Runtime } from "./runtime.ts";

const FAILURES = {
  proposal: "The plan was not reviewed",
  approval: "The code will not be checked against this plan",
  stop: "The code was not checked against the approved plan",
};

export type HookFlags = Omit<SettingFlags, "repo">;

/** This never throws, because both agents take exit code 2 to mean "send the plan back". */
export async function runHook(flags: HookFlags, runtime: Runtime): Promise<void> {
  const answer = await answerTo(flags, runtime).catch(failure("The agent's event was not read"));
  if (answer) runtime.stdout.write(renderJson(answer));
}

const failure = (what: string) => (error: unknown) => ({
  systemMessage: `plangate: INCOMPLETE. ${what}: ${oneLine(messageOf(error))}`,
});

async function answerTo(given: HookFlags, runtime: Runtime): Promise<object | undefined> {
  const event = ((await json(runtime.openStdin())) ?? {}) as HookEvent;
  const agent = runtime.env[AS_REVIEWER] ? undefined : agentThatSent(event);
  const planEvent = await agent?.planEventOf(event);
  if (!agent || !planEvent) return undefined;

  const flags = { ...given, repo: typeof event.cwd === "string" ? event.cwd : ".", isUnattended: true };
  const session = { id: String(event.session_id ?? flags.repo), agent, flags, runtime };
  const onFailure = failure(FAILURES[planEvent.kind]);
  if (planEvent.kind === "proposal") return answerProposal(planEvent.plan, session).catch(onFailure);
  if (planEvent.kind === "approval") return answerApproval(planEvent.approved, session).catch(onFailure);
  return answerStop(planEvent.approved, session).catch(onFailure);
}
