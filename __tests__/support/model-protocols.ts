// The wire formats of the three model APIs. `state` stands for the signed reasoning that a client must send back.
import { crc32 } from "node:zlib";
import { sendJson } from "./server.ts";

const CACHE = { cached_tokens: 30, cache_write_tokens: 20 };

function sendEvents(response, events) {
  if (response.req.url.endsWith("/invoke-with-response-stream")) {
    response.writeHead(200, { "content-type": "application/vnd.amazon.eventstream" });
    return response.end(Buffer.concat(events.map(awsFrame)));
  }
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
}

/** Bedrock streams binary frames: two lengths, a checksum, headers, the payload and another checksum. */
function awsFrame(event) {
  const uint32 = (number) => Buffer.from(number.toString(16).padStart(8, "0"), "hex");
  const checked = (...parts) => Buffer.concat([...parts, uint32(crc32(Buffer.concat(parts)))]);
  const [kind, name, payload] = event.error
    ? ["exception", event.error.type, { message: event.error.message }]
    : ["event", "chunk", { bytes: Buffer.from(JSON.stringify(event)).toString("base64") }];
  const headers = Buffer.from(
    Object.entries({ ":message-type": kind, [`:${kind}-type`]: name })
      .map(
        ([key, value]) =>
          String.fromCharCode(key.length) + key + String.fromCharCode(7, 0, value.length) + value,
      )
      .join(""),
  );
  const body = Buffer.from(JSON.stringify(payload));
  return checked(checked(uint32(16 + headers.length + body.length), uint32(headers.length)), headers, body);
}

/** A stream that breaks off after all but its last two events, with the step's `lastEvent` if that is one. */
const endedBy = (lastEvent, events) =>
  lastEvent ? [...events.slice(0, -2), ...(lastEvent === "none" ? [] : [lastEvent])] : events;

const PROTOCOLS = {
  "/v1/messages": {
    parameters: ["model", "stream", "max_tokens", "output_config", "system", "tools", "messages"],
    // Moving a cache mark does not alter the history.
    history: (body) =>
      JSON.parse(
        JSON.stringify(body.messages, (key, value) => (key === "cache_control" ? undefined : value)),
      ),
    objection: (history) =>
      history.flatMap(({ content }) => content).some(({ text }) => text?.trim() === "") &&
      "text content blocks must be non-empty",
    system: (body) => body.system,
    tools: (body) => body.tools.map(({ name, input_schema }) => ({ name, schema: input_schema })),
    results: (history) =>
      history
        .flatMap(({ content }) => content)
        .filter(({ type }) => type === "tool_result")
        .map(({ content }) => content),
    ids: (history) => {
      const blocks = history.flatMap(({ content }) => content);
      return [blocks.flatMap((block) => block.id ?? []), blocks.flatMap((block) => block.tool_use_id ?? [])];
    },
    reply(response, { calls, text, stop, tokens, state, lastEvent }) {
      const blocks = [
        [
          { type: "thinking", thinking: "", signature: "" },
          { type: "signature_delta", signature: state },
        ],
        ...(text !== undefined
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
      const usage = {
        input_tokens: tokens - 50,
        cache_read_input_tokens: 30,
        cache_creation_input_tokens: 20,
        output_tokens: 0,
      };
      const reason =
        { refusal: "refusal", length: "max_tokens" }[stop] ??
        stop ??
        (calls.length ? "tool_use" : "end_turn");
      sendEvents(
        response,
        endedBy(lastEvent, [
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
        ]),
      );
    },
  },
  "/v1/responses": {
    parameters: ["model", "stream", "store", "include", "reasoning", "instructions", "tools", "input"],
    history: (body) => body.input,
    system: (body) => body.instructions,
    tools: (body) => body.tools.map(({ name, parameters }) => ({ name, schema: parameters })),
    results: (history) => history.flatMap(({ output }) => output ?? []),
    ids: (history) =>
      ["function_call", "function_call_output"].map((type) =>
        history.filter((item) => item.type === type).map((item) => item.call_id),
      ),
    reply(response, { calls, text, stop, tokens, state, lastEvent }) {
      const content =
        stop === "refusal"
          ? [{ type: "refusal", refusal: "No." }]
          : [{ type: "output_text", text, annotations: [] }];
      const output = [
        { type: "reasoning", id: "rs", summary: [], encrypted_content: state },
        ...(text || stop
          ? [{ type: "message", id: "msg", role: "assistant", status: "completed", content }]
          : []),
        ...calls.map(({ id, name, json }) => ({ type: "function_call", call_id: id, name, arguments: json })),
      ];
      const status = stop === "length" ? "incomplete" : "completed";
      const details = stop === "length" ? { reason: "max_output_tokens" } : null;
      const usage = { input_tokens: tokens, input_tokens_details: CACHE, output_tokens: 10 };
      sendEvents(
        response,
        endedBy(lastEvent, [
          ...output.map((item, index) => ({ type: "response.output_item.done", output_index: index, item })),
          { type: `response.${status}`, response: { status, incomplete_details: details, output, usage } },
        ]),
      );
    },
  },
  "/v1/chat/completions": {
    parameters: ["model", "reasoning_effort", "tools", "messages"],
    history: (body) => body.messages,
    objection: (history) =>
      history.some(({ role }, index) => role === "user" && history[index - 1].role === "tool") &&
      "Unexpected role 'user' after role 'tool'",
    system: (body) => body.messages[0].content,
    tools: (body) => body.tools.map(({ function: { name, parameters } }) => ({ name, schema: parameters })),
    results: (history) => history.filter(({ role }) => role === "tool").map(({ content }) => content),
    ids: (history) => [
      history.flatMap((m) => m.tool_calls ?? []).map(({ id }) => id),
      history.flatMap((m) => m.tool_call_id ?? []),
    ],
    reply(response, { calls, text, stop, tokens, state, usage }) {
      const toolCalls = calls.map(({ id, name, json }) => ({
        id,
        type: "function",
        function: { name, arguments: json },
      }));
      const message = {
        role: "assistant",
        content: text ?? null,
        tool_calls: calls.length ? toolCalls : undefined,
        reasoning_details: state,
      };
      const reason = { refusal: "content_filter", length: "length" }[stop] ?? "stop";
      sendJson(response, 200, {
        choices: [{ message, finish_reason: reason }],
        usage:
          usage === undefined
            ? { prompt_tokens: tokens, prompt_tokens_details: CACHE, completion_tokens: 10 }
            : usage,
      });
    },
  },
};

const CLOUD_MESSAGES = {
  ...PROTOCOLS["/v1/messages"],
  parameters: [
    "anthropic_version",
    "model",
    "stream",
    "max_tokens",
    "output_config",
    "system",
    "tools",
    "messages",
  ],
};
const AZURE_RESPONSES = {
  ...PROTOCOLS["/v1/responses"],
  reply: (response, step, body) =>
    PROTOCOLS["/v1/responses"].reply(response, {
      ...step,
      state: body.include?.includes("reasoning.encrypted_content") ? step.state : undefined,
    }),
};

/** Bedrock and Vertex have the model's name in the path. */
export function protocolAt(path) {
  const [, model] = /\/models?\/([^/]+)(?:\/invoke-with-response-stream|:streamRawPredict)$/.exec(path) ?? [];
  if (model) return { protocol: CLOUD_MESSAGES, model: decodeURIComponent(model) };
  return { protocol: path === "/openai/v1/responses" ? AZURE_RESPONSES : PROTOCOLS[path] };
}
