import { type Conversation, resultsWithText, type ToolResult, type Turn } from "./model.ts";

/** The name under which an agent is given plangate's tools. */
export const TOOL_GROUP = "plangate";

/** This variable is set for each reviewer that plangate starts, so that `plangate hook` does nothing inside it. */
export const AS_REVIEWER = "PLANGATE_REVIEWER";

/** A running program that reads and prints one JSON value a line. */
export interface Program {
  send(value: object): void;
  /** Rejects once the program has ended. */
  receive<Value>(): Promise<Value>;
  stop(): void;
}

/** Starts a program. `command` goes to a shell, so it must be fixed text. */
export type StartProgram = (command: string, env: Record<string, string>) => Program;

/** The protocol of one agent's CLI. */
export interface AgentProtocol {
  say(text: string): Promise<void>;
  /** Reads events up to the end of the model's next reply. */
  nextReply(): Promise<Turn>;
}

/** Pairs an agent's requests for tool results with the results. Either may come first. */
export class ToolResults {
  private readonly results = new Map<string, ToolResult>();
  private readonly waiting = new Map<string, (result: ToolResult) => void>();

  request(callId: string, answer: (result: ToolResult) => void): void {
    const result = this.results.get(callId);
    if (result) answer(result);
    else this.waiting.set(callId, answer);
  }

  add(result: ToolResult): void {
    this.results.set(result.callId, result);
    this.waiting.get(result.callId)?.(result);
    this.waiting.delete(result.callId);
  }
}

/**
 * Names a call of one of the agent's own tools, which the agent answers itself. The name must not be mistaken for one
 * of plangate's tools.
 */
export const foreignTool = (name: string) => `the agent's ${name}`;

/**
 * Wraps an agent's CLI as a conversation. The agent waits for each tool's result, so plangate still decides when each
 * request to the model is sent.
 */
export function conversationWith(
  start: () => Program,
  createProtocol: (program: Program, results: ToolResults) => AgentProtocol,
): Conversation {
  const toolResults = new ToolResults();
  let program: Program | undefined;
  let protocol: AgentProtocol | undefined;
  const close = () => program?.stop();

  const send: Conversation = async ({ results, text }, signal) => {
    signal.throwIfAborted();
    program ??= start();
    protocol ??= createProtocol(program, toolResults);
    signal.addEventListener("abort", close);
    try {
      if (results.length === 0) await protocol.say(text ?? "");
      // In the middle of its turn, an agent takes text only as part of a result.
      for (const result of resultsWithText({ results, text })) toolResults.add(result);
      return await protocol.nextReply();
    } finally {
      signal.removeEventListener("abort", close);
    }
  };
  return Object.assign(send, { close });
}
