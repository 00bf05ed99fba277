// One scripted model behind both vendors' APIs. It proves the wiring, and says nothing of the quality of a review.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

function messagesEvents({ calls = [], say }, id, model) {
  const blocks = [
    ...(say
      ? [
          [
            { type: "text", text: "" },
            { type: "text_delta", text: say },
          ],
        ]
      : []),
    ...calls.map(({ group, name, input }, index) => [
      { type: "tool_use", id: `call_${id}_${index}`, name: group ? `${group}__${name}` : name, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(input) },
    ]),
  ];
  const usage = { input_tokens: 100, output_tokens: 0 };
  return [
    {
      type: "message_start",
      message: { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], usage },
    },
    ...blocks.flatMap(([block, delta], index) => [
      { type: "content_block_start", index, content_block: block },
      { type: "content_block_delta", index, delta },
      { type: "content_block_stop", index },
    ]),
    {
      type: "message_delta",
      delta: { stop_reason: calls.length ? "tool_use" : "end_turn" },
      usage: { output_tokens: 10 },
    },
    { type: "message_stop" },
  ];
}

function responsesEvents({ calls = [], say, script }, id) {
  const output = [
    ...(say
      ? [
          {
            type: "message",
            id: `msg_${id}`,
            role: "assistant",
            content: [{ type: "output_text", text: say }],
          },
        ]
      : []),
    ...(script ? [{ type: "custom_tool_call", call_id: `call_${id}_js`, name: "exec", input: script }] : []),
    ...calls.map(({ group, name, input }, index) => ({
      type: "function_call",
      call_id: `call_${id}_${index}`,
      namespace: group,
      name,
      arguments: JSON.stringify(input),
    })),
  ];
  const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
  return [
    { type: "response.created", response: { id: `resp_${id}` } },
    ...output.map((item) => ({ type: "response.output_item.done", item })),
    { type: "response.completed", response: { id: `resp_${id}`, usage } },
  ];
}

function roleOf(raw) {
  if (raw.includes("End by calling `submit_rulings`")) return "triage";
  if (raw.includes("End by calling `submit_review`")) return "critic";
  return raw.includes("End by calling `submit") ? "rechecker" : "agent";
}

/**
 * `scripts` has a list of steps for each role, which its requests get in turn. A step is `{ calls, say, script }`,
 * `{ status }`, `{ hang }`, or a function of the request's text that gives one.
 */
export async function startServer() {
  const model = { scripts: {}, requests: [] };
  const server = createServer(async (request, response) => {
    const raw = await text(request);
    const [, api] = /^\/v1\/(messages|responses)(?:\?|$)/.exec(request.url) ?? [];
    if (!api) return response.writeHead(404).end();
    const [role, body] = [roleOf(raw), JSON.parse(raw)];
    const id = model.requests.push({ role, raw, body });
    const next = model.scripts[role]?.shift() ?? { say: "Done." };
    const step = typeof next === "function" ? next(raw) : next;
    if (step.hang) return;
    if (step.status) {
      const error = { type: "invalid_request_error", message: "The script refuses." };
      return response.writeHead(step.status).end(JSON.stringify({ type: "error", error }));
    }
    const events = (api === "messages" ? messagesEvents : responsesEvents)(step, id, body.model);
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}` });
}
