import { Anthropic } from "@anthropic-ai/sdk";
import { type Adapter, CUT_SHORT, MAX_OUTPUT_TOKENS, REFUSED } from "./model.ts";

const LONGEST_RETRY_WAIT_SECONDS = 60;

export const converse: Adapter = ({ model, apiKey, baseUrl }, system, tools) => {
  const client = new Anthropic({ apiKey, authToken: null, baseURL: baseUrl, fetch: fetchWithoutLongWaits });
  const messages: Anthropic.MessageParam[] = [];

  return async ({ results, text }, signal) => {
    const content: Anthropic.ContentBlockParam[] = results.map((result) => ({
      type: "tool_result",
      tool_use_id: result.callId,
      content: result.text,
      is_error: result.isError,
    }));
    if (text) content.push({ type: "text", text });
    messages.push({ role: "user", content });

    // No temperature and no forced tool choice: current models reject both.
    const request = {
      model,
      stream: true,
      max_tokens: MAX_OUTPUT_TOKENS,
      cache_control: { type: "ephemeral" },
      tools: tools.map(({ name, description, schema }) => ({ name, description, input_schema: schema })),
      system,
      messages,
    } satisfies Anthropic.MessageCreateParamsStreaming;
    const reply = await client.messages.stream(request, { signal }).finalMessage();
    // Sent back whole, thinking blocks included; only an empty message is refused.
    if (reply.content.length > 0) messages.push({ role: "assistant", content: reply.content });

    const { usage } = reply;
    const cacheRead = usage.cache_read_input_tokens ?? 0;
    const cacheWrite = usage.cache_creation_input_tokens ?? 0;
    return {
      calls: reply.content
        .filter((block) => block.type === "tool_use")
        .map(({ id, name, input }) => ({ id, name, arguments: JSON.stringify(input) })),
      tokens: {
        input: usage.input_tokens + cacheRead + cacheWrite,
        cacheRead,
        cacheWrite,
        output: usage.output_tokens,
      },
      failure: failureOf(reply),
    };
  };
};

function failureOf({ stop_reason: reason, stop_details: details }: Anthropic.Message): string | undefined {
  if (reason === "tool_use" || reason === "end_turn" || reason === "pause_turn") return undefined;
  if (reason === "refusal") return details?.category ? `${REFUSED} (${details.category})` : REFUSED;
  return reason === "max_tokens" ? CUT_SHORT : `the reply stopped early (${reason})`;
}

/** The SDK would sleep through any retry-after, even an hour's, and use up the time budget doing so. */
const fetchWithoutLongWaits: typeof fetch = async (url, init) => {
  const response = await fetch(url, init);
  if (!(Number(response.headers.get("retry-after")) > LONGEST_RETRY_WAIT_SECONDS)) return response;
  const headers = new Headers(response.headers);
  headers.set("x-should-retry", "false");
  return new Response(response.body, { status: response.status, headers });
};
