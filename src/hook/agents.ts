import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { InputError } from "../util/errors.ts";

/** The fields that are read of either agent's event. */
export interface HookEvent {
  hook_event_name?: unknown;
  session_id?: unknown;
  cwd?: unknown;
  tool_name?: unknown;
  tool_input?: { plan?: unknown };
  turn_id?: unknown;
  transcript_path?: unknown;
}

/** A coding agent whose plan mode calls the hook. None has an answer that approves a plan. */
export interface Agent {
  /** For `author-model`. */
  author: string;
  sent(event: HookEvent): boolean;
  /** Nothing if the event ends no plan. */
  planIn(event: HookEvent): Promise<string | undefined>;
  sendBack(reason: string): object;
}

const claudeCode: Agent = {
  author: "claude",
  sent: (event) => event.hook_event_name === "PreToolUse" && event.tool_name === "ExitPlanMode",
  async planIn({ tool_input: input }) {
    if (typeof input?.plan === "string") return input.plan;
    throw new InputError("Claude Code passed no plan to the hook.");
  },
  sendBack: (permissionDecisionReason) => ({
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason },
  }),
};

const codex: Agent = {
  author: "codex",
  sent: (event) => event.hook_event_name === "Stop" && typeof event.turn_id === "string",
  /** Codex calls the hook after every turn, and only the transcript tells whether that turn proposed a plan. */
  async planIn({ transcript_path: path, turn_id: turn }) {
    if (typeof path !== "string") return undefined;
    let plan: string | undefined;
    for await (const line of createInterface({ input: createReadStream(path) })) {
      if (!line.includes('"Plan"') || !line.includes(String(turn))) continue;
      const { type, turn_id, item } = JSON.parse(line).payload ?? {};
      if (type === "item_completed" && turn_id === turn && item?.type === "Plan") plan = String(item.text);
    }
    return plan;
  },
  sendBack: (reason) => ({ decision: "block", reason }),
};

export const agentThatSent = (event: HookEvent) => [claudeCode, codex].find(({ sent }) => sent(event));
