import { type ClientOptions, OpenAI } from "openai";
import { Agent, fetch } from "undici";
import { type Adapter, CUT_SHORT, REFUSED } from "./model.ts";

const A_DAY = 86_400_000;

export const converse: Adapter = ({ model, apiKey, baseUrl }, system, tools) => {
  // The SDK insists on a key, so a keyless server gets a dummy one with its header removed.
  const credentials = apiKey ? { apiKey } : { apiKey: "none", defaultHeaders: { Authorization: null } };
  // Streaming would lose the extra fields that some servers need back, so a slow server is waited for
  // instead. The time budget ends the wait.
  const noTimeout = { fetch, fetchOptions: { dispatcher: new Agent({ headersTimeout: 0 }) }, timeout: A_DAY };
  const client = new OpenAI({ ...credentials, ...(noTimeout as unknown as ClientOptions), baseURL: baseUrl });
  const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: "system", content: system }];

  return async ({ results, text }, signal) => {
    for (const result of results) {
      messages.push({ role: "tool", tool_call_id: result.callId, content: result.text });
    }
    if (text) messages.push({ role: "user", content: text });

    // No output limit is sent: servers disagree on its name.
    const reply = await client.chat.completions.create(
      {
        model,
        tools: tools.map(({ name, description, schema }) => ({
          type: "function",
          function: { name, description, parameters: schema },
        })),
        messages,
      },
      { signal },
    );
    const choice = reply.choices?.[0];
    if (!choice)
      throw new Error("the server's reply is not a chat completion. Check that the base URL ends in /v1");
    const { message } = choice;
    // A message with neither text nor calls would be refused when it is sent back.
    messages.push(
      message.tool_calls?.length
        ? message
        : { ...message, content: message.content ?? "", tool_calls: undefined },
    );

    const { usage } = reply;
    return {
      calls: (message.tool_calls ?? [])
        .filter((call) => "function" in call)
        .map((call) => ({ id: call.id, name: call.function.name, arguments: call.function.arguments })),
      tokens: {
        input: usage?.prompt_tokens ?? 0,
        cacheRead: usage?.prompt_tokens_details?.cached_tokens ?? 0,
        cacheWrite: usage?.prompt_tokens_details?.cache_write_tokens ?? 0,
        output: usage?.completion_tokens ?? 0,
      },
      failure: failureOf(choice),
    };
  };
};

function failureOf({ message, finish_reason: reason }: OpenAI.ChatCompletion.Choice): string | undefined {
  if (message.refusal || reason === "content_filter") return REFUSED;
  return reason === "length" ? CUT_SHORT : undefined;
}
