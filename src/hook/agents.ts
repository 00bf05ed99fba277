import { existsSync } from "node:fs";
import { InputError } from "../util/errors.ts";
import { openingPlanIn, planAttachedTo, turnsIn } from "./transcripts.ts";

/** The fields that are read of either agent's event. */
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

/** A plan that the person has approved. Codex shows one approval in several events, which all have its `turn`. */
export interface Approved {
  plan: string;
  turn?: string;
}

/** What an event means for a plan. */
export type Moment =
  | { kind: "proposal"; plan: string }
  | { kind: "approval"; approved: Approved }
  /** `approved` is what the transcript shows, in case no event has told of it. */
  | { kind: "stop"; approved?: Approved };

/** A coding agent that calls the hook. None has an answer that approves a plan. */
export interface Agent {
  /** For `author-model`. */
  author: string;
  sent(event: HookEvent): boolean;
  /** Nothing if the event has no bearing on a plan. */
  momentOf(event: HookEvent): Promise<Moment | undefined>;
  /** Answers a proposal. */
  sendBack(reason: string): object;
  /** Answers an approval. */
  tell(context: string): object;
}

/** Both agents take this answer to a stop. */
export const keepWorking = (reason: string) => ({ decision: "block", reason });

const tellAfter = (hookEventName: string) => (additionalContext: string) => ({
  hookSpecificOutput: { hookEventName, additionalContext },
});

function planOf(given: unknown): string {
  if (typeof given === "string") return given;
  throw new InputError("Claude Code passed no plan to the hook.");
}

/** Other agents may still be writing the code. A shell does not count, since a server never ends. */
const waitsForAgents = ({ background_tasks: tasks }: HookEvent) =>
  Array.isArray(tasks) && tasks.some((task) => task?.type === "subagent" || task?.type === "workflow");

const claudeCode: Agent = {
  author: "claude",
  sent: (event) => event.tool_name === "ExitPlanMode" || event.hook_event_name === "Stop",
  async momentOf(event) {
    const {
      hook_event_name: name,
      tool_input: input,
      tool_response: response,
      transcript_path: path,
    } = event;
    if (name === "PreToolUse") return { kind: "proposal", plan: planOf(input?.plan) };
    // No person approves a subagent's plan.
    if (event.agent_id || response?.isAgent) return undefined;
    // It does not follow a rejection, and its response has the person's edits.
    if (name === "PostToolUse")
      return { kind: "approval", approved: { plan: planOf(response?.plan ?? input?.plan) } };
    // In plan mode, the agent could not close a gap.
    if (name !== "Stop" || event.permission_mode === "plan" || waitsForAgents(event)) return undefined;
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
  async momentOf({ hook_event_name: name, transcript_path: path, turn_id, prompt, agent_id }) {
    const isStop = name === "Stop";
    // A first prompt may come before its transcript.
    if (typeof path !== "string" || !(isStop || existsSync(path))) return undefined;
    const [turn, before] = (await turnsIn(path, String(turn_id))).reverse();
    if (turn?.plan !== undefined) return isStop ? { kind: "proposal", plan: turn.plan } : undefined;
    if (turn?.isInPlanMode || agent_id) return undefined;
    // To approve is to leave plan mode right after a plan, or to open a new thread with it.
    const plan = before ? before.plan : await planAttachedTo(String(turn?.prompt ?? prompt), path);
    const approved = plan === undefined ? undefined : { plan, turn: String(turn_id) };
    return isStop ? { kind: "stop", approved } : approved && { kind: "approval", approved };
  },
  sendBack: keepWorking,
  tell: tellAfter("UserPromptSubmit"),
};

/** Codex comes first: both send `Stop`, and only its own has a turn. */
export const agentThatSent = (event: HookEvent) => [codex, claudeCode].find(({ sent }) => sent(event));
