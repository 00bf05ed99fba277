import type { Anthropic } from "@anthropic-ai/sdk";
import { messageOf } from "../util/errors.ts";
import { familyOf } from "./family.ts";
import { type Adapter, CUT_SHORT, discardedTurn, REFUSED, type Tokens } from "./model.ts";

const CACHED = { cache_control: { type: "ephemeral" } } as const;
/** Thinking counts towards this limit. If a model's error names a lower one, the request is repeated with that. */
const MAX_OUTPUT_TOKENS = 128_000;
const LOWER_LIMIT = /max_tokens: \d+ > (\d+)|exceeds the model limit of (\d+)/;
/** Older models also refuse a limit that does not fit in their context beside the input. */
const PAST_CONTEXT = /exceed context limit: (\d+) \+ \d+ > (\d+)/;
const NO_WORKSPACE = /anthropic-workspace-id.* (?:is required|header with)/;

type Content = (Anthropic.ToolResultBlockParam | Anthropic.TextBlockParam)[];

const marked = (content: Content) =>
  content.map((block) => (block === content.at(-1) ? { ...block, ...CACHED } : block));

/** The adapter for Anthropic's Messages API. */
export function messagesAdapter(
  client: { messages: Pick<Anthropic["messages"], "stream"> },
  { isCloud = false, headersFor = (_model: string): Record<string, string> => ({}) } = {},
): Adapter {
  return ({ model, effort }, system, tools) => {
    if (isCloud && (familyOf(model) ?? "Claude") !== "Claude")
      throw new Error("only Claude models work through this provider");
    const history: Anthropic.MessageParam[] = [];
    let lastSent: Content | undefined;
    let maxTokens = MAX_OUTPUT_TOKENS;

    return async ({ results, text }, signal) => {
      const content: Content = results.map((result) => ({
        type: "tool_result",
        tool_use_id: result.callId,
        content: result.text,
        is_error: result.isError,
      }));
      if (text) content.push({ type: "text", text });
      // The server searches its cache only 20 blocks back from a cache mark, and one turn's calls and results can take
      // more. So the end of the previous request keeps its mark too.
      const earlier = history.map((message) =>
        message.content === lastSent ? { role: "user" as const, content: marked(lastSent) } : message,
      );

      const request = () => {
        const body = {
          model,
          stream: true,
          max_tokens: maxTokens,
          ...(effort && { output_config: { effort } }),
          tools: tools.map(({ name, description, schema }) => ({ name, description, input_schema: schema })),
          system,
          messages: [...earlier, { role: "user", content: marked(content) }],
        } satisfies Anthropic.MessageCreateParamsStreaming;
        return client.messages.stream(body, { signal, headers: headersFor(model) }).finalMessage();
      };
      const withinLimit = (): ReturnType<typeof request> =>
        request().catch((error: unknown) => {
          const message = messageOf(error);
          if (NO_WORKSPACE.test(message))
            throw new Error(
              "its key belongs to no workspace. Set the variable ANTHROPIC_WORKSPACE_ID to the workspace's id",
            );
          const limit = outputLimitIn(message);
          if (!(limit > 0 && limit < maxTokens)) throw error;
          maxTokens = limit;
          return withinLimit();
        });
      const reply = await withinLimit();
      history.push({ role: "user", content });
      lastSent = content;
      if (reply.stop_reason === "max_tokens") return discardedTurn(tokensOf(reply.usage));
      // Thinking blocks must be sent back, even empty ones. The API refuses a blank text block or an empty message.
      const kept = reply.content.filter((block) => block.type !== "text" || block.text.trim());
      if (kept.length > 0) history.push({ role: "assistant", content: kept });

      return {
        calls: reply.content
          .filter((block) => block.type === "tool_use")
          .map(({ id, name, input }) => ({ id, name, arguments: JSON.stringify(input) })),
        tokens: tokensOf(reply.usage),
        failure: failureOf(reply),
      };
    };
  };
}

function outputLimitIn(refusal: string): number {
  const [, input, context] = PAST_CONTEXT.exec(refusal) ?? [];
  return input ? Number(context) - Number(input) : Number(LOWER_LIMIT.exec(refusal)?.slice(1).find(Boolean));
}

export function tokensOf(usage: Anthropic.Usage | Anthropic.MessageDeltaUsage): Tokens {
  const cacheRead = usage.cache_read_input_tokens ?? 0;
  const cacheWrite = usage.cache_creation_input_tokens ?? 0;
  const input = (usage.input_tokens ?? 0) + cacheRead + cacheWrite;
  return { input, cacheRead, cacheWrite, output: usage.output_tokens };
}

type Ending = Pick<Anthropic.Message, "stop_reason" | "stop_details">;

export function failureOf({ stop_reason: reason, stop_details: details }: Ending): string | undefined {
  if (reason === "tool_use" || reason === "end_turn" || reason === "pause_turn") return undefined;
  if (reason === "refusal") return details?.category ? `${REFUSED} (${details.category})` : REFUSED;
  return reason === "max_tokens" ? CUT_SHORT : `the reply stopped early (${reason})`;
}
