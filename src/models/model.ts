export interface ToolSpec {
  name: string;
  description: string;
  schema: { type: "object"; [keyword: string]: unknown };
}

export interface ToolCall {
  id: string;
  name: string;
  /** The arguments as the model wrote them, which may not be valid JSON. */
  arguments: string;
}

export interface ToolResult {
  callId: string;
  text: string;
  isError: boolean;
}

export interface Message {
  /** One result for each call of the previous turn. */
  results: ToolResult[];
  text?: string;
}

export interface Tokens {
  /** Includes the tokens that were read from the cache or written to it. */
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
  /** Set if the reply was cut short and left out of the history, so that the conversation can go on. */
  isDiscarded?: boolean;
}

export interface Conversation {
  /** Sends the next message. The history only grows: providers reject or stop caching an altered one. */
  (message: Message, signal: AbortSignal): Promise<Turn>;
  /** Ends the conversation's process, if it has one. */
  close?(): void;
}

export const EFFORTS = ["low", "medium", "high", "xhigh", "max"] as const;
export type Effort = (typeof EFFORTS)[number];

export interface Model {
  /** PROVIDER/NAME */
  label: string;
  family: string | undefined;
  /** How hard the model is asked to think. If this is absent, the model's own default applies. */
  effort?: Effort;
  /** Set for a user's shell command, which reads the code with its own tools instead of plangate's. */
  isCommand?: boolean;
  /** The cost in US dollars, or undefined if the price is not known. */
  costOf(tokens: Tokens): number | undefined;
  /** The last of `tools` submits the result. The others read `commit`, or the working tree if it is undefined. */
  start(system: string, tools: ToolSpec[], commit: string | undefined): Promise<Conversation>;
}

/**
 * Implements one wire protocol. An adapter must send no temperature and force no tool, because current models reject
 * both. It must put the history last, so that each request starts with the bytes of the one before and is cached. A
 * request that throws must leave the history as it was.
 */
export type Adapter = (
  target: { model: string; effort?: Effort },
  system: string,
  tools: ToolSpec[],
) => Conversation;

export const REFUSED = "the model refused";
export const CUT_SHORT = "the reply was cut at the output token limit";

/** A reply that was cut short may end inside a tool call or in unsigned thinking, which no server accepts back. */
export const discardedTurn = (tokens: Tokens): Turn => ({
  calls: [],
  tokens,
  failure: CUT_SHORT,
  isDiscarded: true,
});

/** For a protocol that takes no text straight after tool results. The text is appended to the last result. */
export function resultsWithText({ results, text }: Message): ToolResult[] {
  return results.map((result) =>
    text && result === results.at(-1) ? { ...result, text: `${result.text}\n\n${text}` } : result,
  );
}
