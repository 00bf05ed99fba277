// The events follow those of the real CLIs, which scripts/agents/ runs.
import { existsSync } from "node:fs";
import { setImmediate as nextTick } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { startAgentProgram } from "../../src/models/local/agent-program.ts";
import { Providers } from "../../src/models/providers.ts";
import { survivorsAmong } from "../support/agent.ts";
import { fakeClock } from "../support/clock.ts";

const TOOLS = [{ name: "read", description: "Reads.", schema: { type: "object" } }];
const result = (callId, text) => ({ callId, text, isError: false });

/** A conversation with a program that prints `events`. `sent` has what the program was told. */
async function talkTo(provider, events) {
  const [sent, left] = [[], events.flat(9)];
  const startProgram = (command, env) => {
    sent.push({ command, env });
    return {
      send: (value) => sent.push(value),
      receive: async () => left.shift() ?? Promise.reject(new Error("it ended")),
      stop: () => sent.push("stop"),
    };
  };
  const settings = { prices: {}, budget: { minutes: 1 } };
  const providers = new Providers(settings, { env: {}, clock: fakeClock(), startProgram }, []);
  const conversation = await providers.connect({ provider, name: "x;y" }).start("Review.", TOOLS, undefined);
  const send = (results = [], text = "Go on.") =>
    conversation({ results, text }, new AbortController().signal);
  return { send, sent, close: conversation.close };
}

const streamed = (event) => ({ type: "stream_event", event });
const usage = { input_tokens: 70, cache_read_input_tokens: 30, output_tokens: 0 };
const started = (id) => streamed({ type: "message_start", message: { id, usage } });
const used = (id, callId, name = "mcp__plangate__read") => ({
  type: "assistant",
  message: { id, usage, content: [{ type: "tool_use", id: callId, name, input: {} }] },
});
const stopped = (stop_reason) => [
  streamed({ type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 10 } }),
  streamed({ type: "message_stop" }),
];
const asked = (callId) => ({
  type: "control_request",
  request_id: callId,
  request: {
    message: {
      jsonrpc: "2.0",
      id: `mcp-${callId}`,
      method: "tools/call",
      params: { name: "read", _meta: { "claudecode/toolUseId": callId } },
    },
  },
});

const opened = (environments = []) => [
  { id: 1, result: {} },
  { id: 2, result: { config: { mcp_servers: { "a.b": {} } } } },
  { id: 3, result: { data: [{ skills: [{ path: "/mine/SKILL.md" }] }] } },
  { id: 4, result: { thread: { id: "t", environments } } },
];
const called = (call_id, namespace) => ({
  method: "rawResponseItem/completed",
  params: { item: { type: "function_call", call_id, namespace, name: "read", arguments: "{}" } },
});
const completed = {
  method: "rawResponse/completed",
  params: { usage: { inputTokens: 100, cachedInputTokens: 30, outputTokens: 10 } },
};
const requested = (callId) => ({ id: callId, method: "item/tool/call", params: { callId } });
const ended = (status, error) => ({ method: "turn/completed", params: { turn: { status, error } } });

describe.each([
  [
    "claude-code",
    [started("m"), used("m", "a"), asked("a"), used("m", "b", "read"), used("m", "c"), stopped("tool_use")],
    [asked("c"), started("n"), stopped("end_turn"), { type: "result", is_error: false }],
    [{ type: "result", is_error: true, result: "The request timed out." }],
  ],
  [
    "codex",
    [opened(), called("a", "plangate"), requested("a"), called("b"), called("c", "plangate"), completed],
    [requested("c"), completed, ended("completed")],
    [opened(), ended("failed", { message: "The request timed out." })],
  ],
])("%s", (provider, withCalls, inProse, failure) => {
  test("each reply of the model is a turn, and each result reaches the call that asked for it", async () => {
    const { send, sent, close } = await talkTo(provider, [withCalls, inProse]);
    expect(sent).toEqual([]);
    const { calls, tokens } = await send();
    expect(calls.map(({ name }) => name)).toEqual(["read", "the agent's read", "read"]);
    expect(tokens).toEqual({ input: 100, cacheRead: 30, cacheWrite: 0, output: 10 });
    expect(await send([result("a", "A"), result("b", "B"), result("c", "C")], "Submit.")).toEqual({
      calls: [],
      tokens,
    });
    await nextTick();
    close();
    expect(sent.slice(-3).map((value) => JSON.stringify(value))).toEqual([
      expect.stringMatching(/id":"a".*"text":"A"/),
      expect.stringMatching(/id":"c".*"text":"C\\n\\nSubmit\."/),
      '"stop"',
    ]);
    // The command goes to a shell.
    expect(sent[0].command).not.toContain("x;y");
  });

  test("its failure is named, and not retried", async () => {
    await expect((await talkTo(provider, failure)).send()).rejects.toThrow("The request timed out.");
  });
});

test("Claude Code: a refusal is a failure, and a reply that replaces a broken stream is read", async () => {
  expect((await (await talkTo("claude-code", [started("m"), stopped("refusal")])).send()).failure).toMatch(
    "refused",
  );
  const { send } = await talkTo("claude-code", [started("m"), used("m", "a"), used("n", "b"), asked("b")]);
  expect((await send()).calls.map(({ id }) => id)).toEqual(["b"]);
});

test("Claude Code: each MCP message is answered, even a notification, and the tools are listed as they are", async () => {
  const mcp = (request_id, message) => ({
    type: "control_request",
    request_id,
    request: { message: { jsonrpc: "2.0", ...message } },
  });
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "c", version: "1" } };
  const { send, sent } = await talkTo("claude-code", [
    mcp("a", { id: 0, method: "initialize", params }),
    mcp("b", { method: "notifications/initialized" }),
    mcp("c", { id: 1, method: "tools/list" }),
    { type: "result", is_error: false },
  ]);
  await send();
  await nextTick();
  const answerTo = (id) => sent.find(({ response }) => response?.request_id === id).response.response;
  expect(["a", "b", "c"].map((id) => answerTo(id).mcp_response.result)).toEqual([
    expect.objectContaining({ protocolVersion: "2025-06-18", capabilities: { tools: {} } }),
    {},
    {
      tools: [
        { name: "read", description: "Reads.", inputSchema: TOOLS[0].schema, _meta: expect.anything() },
      ],
    },
  ]);
});

test("Codex: the user's MCP servers and skills are turned off, and a thread that can reach the disk gets no plan", async () => {
  const { send, sent } = await talkTo("codex", opened([{ environmentId: "local" }]));
  await expect(send()).rejects.toThrow("access to the disk");
  expect(sent.at(-1).params.config).toMatchObject({
    mcp_servers: { "a.b": { enabled: false } },
    skills: { config: [{ path: "/mine/SKILL.md", enabled: false }] },
  });
});

describe("an agent's program", () => {
  test("runs in an empty folder, marked as a reviewer, until it is stopped", async () => {
    const facts = "[process.pid, process.cwd(), fs.readdirSync('.'), process.env.PLANGATE_REVIEWER]";
    const script = `console.log('Hello'); process.stdin.on('data', () => console.log(JSON.stringify({ facts: ${facts} })))`;
    const program = startAgentProgram(`node -e "${script}"`, {});
    program.send({});
    const [pid, folder, ...rest] = (await program.receive()).facts;
    program.stop();
    await expect(program.receive()).rejects.toThrow();
    expect([rest, existsSync(folder), await survivorsAmong([pid])]).toEqual([[[], "1"], false, []]);
  });

  test("that is not installed is named", async () => {
    await expect(startAgentProgram("no-such-agent -p", {}).receive()).rejects.toThrow(
      /^no-such-agent exited with/,
    );
  });
});
