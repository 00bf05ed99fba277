import { OpenAI } from "openai";
import { toResponseInputItems } from "openai/lib/responses/ResponseInputItems";
import { type Adapter, CUT_SHORT, MAX_OUTPUT_TOKENS, REFUSED } from "./model.ts";

export const converse: Adapter = ({ model, apiKey, baseUrl }, system, tools) => {
  const client = new OpenAI({ apiKey, baseURL: baseUrl });
  const input: OpenAI.Responses.ResponseInputItem[] = [];

  return async ({ results, text }, signal) => {
    for (const result of results) {
      input.push({ type: "function_call_output", call_id: result.callId, output: result.text });
    }
    if (text) input.push({ role: "user", content: text });

    // Streamed, because Node gives up on a response whose headers take five minutes.
    const events = await client.responses.create(
      {
        model,
        stream: true,
        store: false,
        max_output_tokens: MAX_OUTPUT_TOKENS,
        tools: tools.map(({ name, description, schema }) => ({
          type: "function",
          name,
          description,
          parameters: schema,
          strict: true,
        })),
        instructions: system,
        input,
      },
      { signal },
    );
    const { response, output } = await collect(events);
    input.push(...toResponseInputItems(output));

    const { usage } = response;
    return {
      calls: output
        .filter((item) => item.type === "function_call")
        .map((call) => ({ id: call.call_id, name: call.name, arguments: call.arguments })),
      tokens: {
        input: usage?.input_tokens ?? 0,
        cacheRead: usage?.input_tokens_details?.cached_tokens ?? 0,
        cacheWrite: usage?.input_tokens_details?.cache_write_tokens ?? 0,
        output: usage?.output_tokens ?? 0,
      },
      failure: failureOf(response, output),
    };
  };
};

/** Items are taken as each one ends: only there does a reasoning item carry its encrypted content. */
async function collect(events: AsyncIterable<OpenAI.Responses.ResponseStreamEvent>) {
  const output: OpenAI.Responses.ResponseOutputItem[] = [];
  for await (const event of events) {
    switch (event.type) {
      case "response.output_item.done":
        output.push(event.item);
        break;
      case "response.completed":
      case "response.incomplete":
      case "response.failed":
        return { response: event.response, output };
      case "error":
        throw new Error(event.message);
    }
  }
  throw new Error("the connection closed before the reply ended");
}

function failureOf(response: OpenAI.Responses.Response, output: OpenAI.Responses.ResponseOutputItem[]) {
  if (response.error) return response.error.message;
  const reason = response.incomplete_details?.reason;
  const refused = output.some(
    (item) => item.type === "message" && item.content.some(({ type }) => type === "refusal"),
  );
  if (refused || reason === "content_filter") return REFUSED;
  if (reason === "max_output_tokens") return CUT_SHORT;
  return response.status === "completed"
    ? undefined
    : `the reply stopped early (${reason ?? response.status})`;
}
