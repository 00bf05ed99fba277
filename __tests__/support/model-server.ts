// A scripted server proves the wiring of each adapter. It says nothing of the quality of a review.
import { listen, sendJson } from "./server.ts";

export const KEY = "sk-test-0123456789";
export const PROVIDERS = ["anthropic", "openai", "compatible"];

export const call = (name, input) => ({ calls: [{ name, input }] });
export const submit = (...findings) => call("submit_review", { findings });

function sendEvents(response, events) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
}

const PROTOCOLS = {
  "/v1/messages": {
    history: (body) => body.messages,
    ids: (history) => {
      const blocks = history.flatMap(({ content }) => content);
      return [blocks.flatMap((block) => block.id ?? []), blocks.flatMap((block) => block.tool_use_id ?? [])];
    },
    reply(response, { calls, text, stop, tokens }) {
      const blocks = [
        [
          { type: "thinking", thinking: "", signature: "" },
          { type: "signature_delta", signature: "opaque-state" },
        ],
        ...(text
          ? [
              [
                { type: "text", text: "" },
                { type: "text_delta", text },
              ],
            ]
          : []),
        ...calls.map(({ id, name, json }) => [
          { type: "tool_use", id, name, input: {} },
          { type: "input_json_delta", partial_json: json },
        ]),
      ];
      const usage = { input_tokens: tokens - 30, cache_read_input_tokens: 30, output_tokens: 0 };
      const reason =
        { refusal: "refusal", length: "max_tokens" }[stop] ?? (calls.length ? "tool_use" : "end_turn");
      sendEvents(response, [
        {
          type: "message_start",
          message: { id: "msg", type: "message", role: "assistant", content: [], usage },
        },
        ...blocks.flatMap(([block, delta], index) => [
          { type: "content_block_start", index, content_block: block },
          { type: "content_block_delta", index, delta },
          { type: "content_block_stop", index },
        ]),
        { type: "message_delta", delta: { stop_reason: reason }, usage: { output_tokens: 10 } },
        { type: "message_stop" },
      ]);
    },
  },
  "/v1/responses": {
    history: (body) => body.input,
    ids: (history) =>
      ["function_call", "function_call_output"].map((type) =>
        history.filter((item) => item.type === type).map((item) => item.call_id),
      ),
    reply(response, { calls, text, stop, tokens }) {
      const content =
        stop === "refusal"
          ? [{ type: "refusal", refusal: "No." }]
          : [{ type: "output_text", text, annotations: [] }];
      const output = [
        { type: "reasoning", id: "rs", summary: [], encrypted_content: "opaque-state" },
        ...(text || stop
          ? [{ type: "message", id: "msg", role: "assistant", status: "completed", content }]
          : []),
        ...calls.map(({ id, name, json }) => ({ type: "function_call", call_id: id, name, arguments: json })),
      ];
      const status = stop === "length" ? "incomplete" : "completed";
      const details = stop === "length" ? { reason: "max_output_tokens" } : null;
      const usage = { input_tokens: tokens, output_tokens: 10 };
      sendEvents(response, [
        ...output.map((item, index) => ({ type: "response.output_item.done", output_index: index, item })),
        { type: `response.${status}`, response: { status, incomplete_details: details, output, usage } },
      ]);
    },
  },
  "/v1/chat/completions": {
    history: (body) => body.messages,
    ids: (history) => [
      history.flatMap((m) => m.tool_calls ?? []).map(({ id }) => id),
      history.flatMap((m) => m.tool_call_id ?? []),
    ],
    reply(response, { calls, text, stop, tokens }) {
      const toolCalls = calls.map(({ id, name, json }) => ({
        id,
        type: "function",
        function: { name, arguments: json },
      }));
      const message = {
        role: "assistant",
        content: text ?? null,
        tool_calls: calls.length ? toolCalls : undefined,
        reasoning_details: "opaque-state",
      };
      const reason = { refusal: "content_filter", length: "length" }[stop] ?? "stop";
      sendJson(response, 200, {
        choices: [{ message, finish_reason: reason }],
        usage: { prompt_tokens: tokens, completion_tokens: 10 },
      });
    },
  },
};

function objectionTo(body, protocol) {
  const [asked, answered] = protocol.ids(protocol.history(body));
  if (asked.join() !== answered.join()) return "tool calls and results do not pair up";
  if (/"(?:minimum|maximum|default|oneOf|\$schema)":/.test(JSON.stringify(body.tools)))
    return "unsupported schema keyword";
  return ["temperature", "top_p", "tool_choice"].find((key) => key in body);
}

/**
 * Answers each request with the script's next step, and repeats the last. A step is `{ calls, text, stop }`,
 * an HTTP error `{ status, message, headers }`, `{ hang: true }`, or a function of the request that gives one.
 */
export async function startModelServer(script) {
  const requests = [];
  const url = await listen(async (request, bytes, response) => {
    const protocol = PROTOCOLS[request.url];
    const body = JSON.parse(bytes);
    const seen = { path: request.url, headers: request.headers, body, history: protocol.history(body) };
    const turn = requests.push({ ...seen, last: JSON.stringify(seen.history.slice(-2)) });
    const next = script[Math.min(turn, script.length) - 1];
    const objection = objectionTo(body, protocol);
    const step = objection
      ? { status: 400, message: objection }
      : typeof next === "function"
        ? await next(requests.at(-1))
        : next;
    if (step.hang) return;
    if (step.status)
      return sendJson(
        response,
        step.status,
        { error: { type: "error", message: step.message } },
        step.headers,
      );
    const calls = (step.calls ?? []).map(({ name, input }, index) => ({
      id: `call_${turn}_${index}`,
      name,
      json: typeof input === "string" ? input : JSON.stringify(input),
    }));
    protocol.reply(response, { tokens: 100, ...step, calls });
  });

  const env = { ANTHROPIC_BASE_URL: url, OPENAI_BASE_URL: `${url}/v1` };
  const setups = {
    anthropic: { args: [], env: { ...env, ANTHROPIC_API_KEY: KEY } },
    openai: { args: [], env: { ...env, OPENAI_API_KEY: KEY } },
    compatible: { args: ["--model", "compatible/local", "--base-url", `${url}/v1`], env },
  };
  return { url, env, requests, setups };
}
