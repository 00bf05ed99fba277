import type { OpenAI } from "openai";
import { toResponseInputItems } from "openai/lib/responses/ResponseInputItems";
import { messageOf } from "../util/errors.ts";
import { type Adapter, discardedTurn, REFUSED } from "./model.ts";
import { Interrupted, ReplyError } from "./retry.ts";

/** OpenAI's Responses API. */
export const responsesAdapter =
  (client: OpenAI): Adapter =>
  ({ model, effort }, system, tools) => {
    let history: OpenAI.Responses.ResponseInputItem[] = [];
    // Azure returns reasoning only if asked, and with `store: false` the next request needs it.
    let include: OpenAI.Responses.ResponseIncludable[] | undefined = ["reasoning.encrypted_content"];

    return async ({ results, text }, signal) => {
      const input = [...history];
      for (const result of results) {
        input.push({ type: "function_call_output", call_id: result.callId, output: result.text });
      }
      if (text) input.push({ role: "user", content: text });

      // No output limit is sent, so each model uses its largest. The reply is streamed, because gateways give up on a
      // response whose headers take minutes.
      const request = () =>
        client.responses.create(
          {
            model,
            stream: true,
            store: false,
            include,
            ...(effort && { reasoning: { effort } }),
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
      const events = await request().catch((error: unknown) => {
        // A model that does not reason rejects `include`, and a deployment's name does not show which kind it is.
        if (!include || !/encrypted content is not supported/i.test(messageOf(error))) throw error;
        include = undefined;
        return request();
      });
      const { response, output } = await collect(events);
      if (response.error) throw new ReplyError(response.error);
      const { usage } = response;
      const tokens = {
        input: usage?.input_tokens ?? 0,
        cacheRead: usage?.input_tokens_details?.cached_tokens ?? 0,
        cacheWrite: usage?.input_tokens_details?.cache_write_tokens ?? 0,
        output: usage?.output_tokens ?? 0,
      };
      history = input;
      if (response.incomplete_details?.reason === "max_output_tokens") return discardedTurn(tokens);
      history = [...input, ...toResponseInputItems(output)];
      return {
        calls: output
          .filter((item) => item.type === "function_call")
          .map((call) => ({ id: call.call_id, name: call.name, arguments: call.arguments })),
        tokens,
        failure: failureOf(response, output),
      };
    };
  };

/** Takes each item from its `done` event, the only event in which a reasoning item has its encrypted content. */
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
        throw new ReplyError(event);
    }
  }
  throw new Interrupted();
}

function failureOf(response: OpenAI.Responses.Response, output: OpenAI.Responses.ResponseOutputItem[]) {
  const reason = response.incomplete_details?.reason;
  const refused = output.some(
    (item) => item.type === "message" && item.content.some(({ type }) => type === "refusal"),
  );
  if (refused || reason === "content_filter") return REFUSED;
  return response.status === "completed"
    ? undefined
    : `the reply stopped early (${reason ?? response.status})`;
}
