import type { Anthropic } from "@anthropic-ai/sdk";
import { familyOf } from "./family.ts";
import { type Adapter, CUT_SHORT, MAX_OUTPUT_TOKENS, REFUSED, type Tokens } from "./model.ts";

const CACHED = { cache_control: { type: "ephemeral" } } as const;

/** Anthropic's Messages API. */
export function messagesOver(
  client: { messages: Pick<Anthropic["messages"], "stream"> },
  { isCloud = false } = {},
): Adapter {
  return ({ model }, system, tools) => {
    if (isCloud && (familyOf(model) ?? "Claude") !== "Claude")
      throw new Error("only Claude models work through this provider");
    const history: Anthropic.MessageParam[] = [];

    return async ({ results, text }, signal) => {
      const content: (Anthropic.ToolResultBlockParam | Anthropic.TextBlockParam)[] = results.map(
        (result) => ({
          type: "tool_result",
          tool_use_id: result.callId,
          content: result.text,
          is_error: result.isError,
        }),
      );
      if (text) content.push({ type: "text", text });
      // Bedrock and Vertex have refused a cache mark on the request, so there it goes on the last block.
      const marked = content.map((block) =>
        isCloud && block === content.at(-1) ? { ...block, ...CACHED } : block,
      );

      // No temperature and no forced tool choice: current models reject both.
      const request = {
        model,
        stream: true,
        max_tokens: MAX_OUTPUT_TOKENS,
        ...(!isCloud && CACHED),
        tools: tools.map(({ name, description, schema }) => ({ name, description, input_schema: schema })),
        system,
        messages: [...history, { role: "user", content: marked }],
      } satisfies Anthropic.MessageCreateParamsStreaming;
      const reply = await client.messages.stream(request, { signal }).finalMessage();
      history.push({ role: "user", content });
      // Thinking blocks must go back, even empty ones. A blank text block or an empty message is refused.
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
