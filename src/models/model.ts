export interface ToolSpec {
  name: string;
  description: string;
  schema: { type: "object"; [keyword: string]: unknown };
  /** The keys that mark a command's printed answer, if not the schema's own. A bare list goes under the first. */
  answerKeys?: string[];
}

export interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote them; they may not be valid JSON. */
  arguments: string;
}

export interface ToolResult {
  callId: string;
  text: string;
  isError: boolean;
}

export interface Message {
  /** One for each call of the previous turn. */
  results: ToolResult[];
  text?: string;
}

export interface Tokens {
  /** Those read from and written to the cache included. */
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

export const NO_TOKENS: Tokens = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };

export interface Turn {
  calls: ToolCall[];
  tokens: Tokens;
  /** Why the turn cannot be used: a refusal, or output cut short. */
  failure?: string;
  /** It was cut short and is left out of the history, so the conversation can go on. */
  isDiscarded?: boolean;
}

export interface Conversation {
  /** Sends the next message. The history only grows: providers reject or stop caching an altered one. */
  (message: Message, signal: AbortSignal): Promise<Turn>;
  /** Ends the process behind it, if there is one. */
  close?(): void;
}

export const EFFORTS = ["low", "medium", "high", "xhigh", "max"] as const;
export type Effort = (typeof EFFORTS)[number];

export interface Model {
  /** PROVIDER/NAME */
  label: string;
  family: string | undefined;
  /** How hard it is asked to think; absent for its own default. */
  effort?: Effort;
  /** A local program. It reads with tools of its own, and may answer in the shapes of an earlier release. */
  isCommand?: boolean;
  /** In US dollars, where the price is known. */
  costOf(tokens: Tokens): number | undefined;
  /** Starts a conversation. The last tool submits the result. The others read `commit`, or else the working tree. */
  start(system: string, tools: ToolSpec[], commit: string | undefined): Promise<Conversation>;
}

/**
 * Send no temperature and force no tool: current models reject both. Put the history last, so that each request
 * starts with the bytes of the one before and is cached. A request that throws leaves the history as it was.
 */
export type Adapter = (
  target: { model: string; effort?: Effort },
  system: string,
  tools: ToolSpec[],
) => Conversation;

export const REFUSED = "the model refused";
export const CUT_SHORT = "the reply was cut at the output token limit";

/** A reply that was cut may end inside a tool call or unsigned thinking, which no server takes back. */
export const discardedTurn = (tokens: Tokens): Turn => ({
  calls: [],
  tokens,
  failure: CUT_SHORT,
  isDiscarded: true,
});
