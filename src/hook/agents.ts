import { existsSync } from "node:fs";
import { InputError } from "../util/errors.ts";
import { openingPlanIn, planAttachedTo, turnsIn } from "./transcripts.ts";

/** The fields that plangate reads from the events of Claude Code and Codex. */
export interface HookEvent {
  hook_event_name?: unknown;
  session_id?: unknown;
  cwd?: unknown;
  /** Set inside a subagent. */
  agent_id?: unknown;
  permission_mode?: unknown;
  tool_name?: unknown;
  tool_input?: { plan?: unknown };
  tool_response?: { plan?: unknown; isAgent?: unknown };
  background_tasks?: unknown;
  turn_id?: unknown;
  prompt?: unknown;
  transcript_path?: unknown;
}

/** A plan that the user has approved. Codex shows one approval in several events, which all have the same `turn`. */
export interface Approved {
  plan: string;
  turn?: string;
}

/** What an agent's event means for a plan: it is proposed, it is approved, or the agent wants to stop working on it. */
type PlanEvent =
  | { kind: "proposal"; plan: string }
  | { kind: "approval"; approved: Approved }
  /** `approved` is the approval that the transcript shows, in case no earlier event reported it. */
  | { kind: "stop"; approved?: Approved };

/** A coding agent that calls the hook. No answer of the hook approves a plan, which only the user can do. */
export interface Agent {
  /** The default of `author-model` for the agent's plans. */
  author: string;
  sent(event: HookEvent): boolean;
  /** Resolves to undefined if the event is not about a plan. */
  planEventOf(event: HookEvent): Promise<PlanEvent | undefined>;
  /** The answer to a proposal that sends the plan back to the agent. */
  sendBack(reason: string): object;
  /** The answer to an approval that adds text to the agent's context. */
  tell(context: string): object;
}

/** The answer that keeps the agent from stopping. It is the same for both agents. */
export const keepWorking = (reason: string) => ({ decision: "block", reason });

const tellAfter = (hookEventName: string) => (additionalContext: string) => ({
  hookSpecificOutput: { hookEventName, additionalContext },
});

function planOf(given: unknown): string {
  if (typeof given === "string") return given;
  throw new InputError("Claude Code passed no plan to the hook.");
}

/** Whether subagents may still be writing the code. A background shell does not count, since a server never ends. */
const waitsForAgents = ({ background_tasks: tasks }: HookEvent) =>
  Array.isArray(tasks) && tasks.some((task) => task?.type === "subagent" || task?.type === "workflow");

const claudeCode: Agent = {
  author: "claude",
  sent: (event) => event.tool_name === "ExitPlanMode" || event.hook_event_name === "Stop",
  async planEventOf(event) {
    const { hook_event_name: name, tool_input: input, tool_response: response } = event;
    if (name === "PreToolUse") return { kind: "proposal", plan: planOf(input?.plan) };
    // No person approves a subagent's plan.
    if (event.agent_id || response?.isAgent) return undefined;
    // PostToolUse is sent only after an approval, and its response includes the user's edits to the plan.
    if (name === "PostToolUse")
      return { kind: "approval", approved: { plan: planOf(response?.plan ?? input?.plan) } };
    // In plan mode the agent cannot edit code, so it could not fix a finding.
    if (name !== "Stop" || event.permission_mode === "plan" || waitsForAgents(event)) return undefined;
    const path = event.transcript_path;
    const plan = typeof path === "string" ? await openingPlanIn(path) : undefined;
    return { kind: "stop", approved: plan === undefined ? undefined : { plan } };
  },
  sendBack: (permissionDecisionReason) => ({
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason },
  }),
  tell: tellAfter("PostToolUse"),
};

const codex: Agent = {
  author: "codex",
  sent: ({ hook_event_name: name, turn_id }) =>
    (name === "Stop" || name === "UserPromptSubmit") && typeof turn_id === "string",
  /** Codex calls the hook before and after every turn, and only the transcript tells what kind of turn it is. */
  async planEventOf({ hook_event_name: name, transcript_path: path, turn_id, prompt, agent_id }) {
    const isStop = name === "Stop";
    // A first prompt may come before its transcript.
    if (typeof path !== "string" || !(isStop || existsSync(path))) return undefined;
    const [turn, before] = (await turnsIn(path, String(turn_id))).reverse();
    if (turn?.plan !== undefined) return isStop ? { kind: "proposal", plan: turn.plan } : undefined;
    if (turn?.isInPlanMode || agent_id) return undefined;
    // In Codex, the user approves a plan by leaving plan mode right after it, or by opening a new thread with it.
    const plan = before ? before.plan : await planAttachedTo(String(turn?.prompt ?? prompt), path);
    const approved = plan === undefined ? undefined : { plan, turn: String(turn_id) };
    return isStop ? { kind: "stop", approved } : approved && { kind: "approval", approved };
  },
  sendBack: keepWorking,
  tell: tellAfter("UserPromptSubmit"),
};

/** Codex is tried first, because both agents send `Stop` and only Codex's has a `turn_id`. */
export const agentThatSent = (event: HookEvent) => [codex, claudeCode].find(({ sent }) => sent(event));
