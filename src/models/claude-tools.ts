import { type JSONRPCMessage, type RequestId, Server, type Transport } from "@modelcontextprotocol/server";
// Keep this import. If only the SDK loads Zod lazily, esbuild leaves it uninitialised for the rest of a bundle.
import * as z from "zod";
import { version } from "../../package.json";
import { TOOL_GROUP, type ToolResults } from "./agent.ts";
import type { ToolResult, ToolSpec } from "./model.ts";

/** Without this, Claude Code saves a long result to a file, which the reviewer has no tool to open. */
const WHOLE_RESULTS = { "anthropic/maxResultSizeChars": 500_000 };
/** Claude Code waits for a reply even to a notification. */
const ACKNOWLEDGEMENT = { jsonrpc: "2.0", id: 0, result: {} } as const;

type Reply = (response: JSONRPCMessage) => void;

/** The id that the model gave to the call which an MCP `tools/call` request carries out. */
export function callIdIn(params: { _meta?: Record<string, unknown> } | undefined): string {
  const callId = z.string().safeParse(params?._meta?.["claudecode/toolUseId"]).data;
  if (callId) return callId;
  throw new Error("this version of Claude Code does not identify its tool calls");
}

/** Starts an MCP server that offers `tools` to Claude Code. Returns the function that passes a message to it. */
export function serveTools(tools: ToolSpec[], results: ToolResults) {
  const server = new Server({ name: TOOL_GROUP, version }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => ({
    tools: tools.map(({ name, description, schema }) => ({
      name,
      description,
      inputSchema: schema,
      _meta: WHOLE_RESULTS,
    })),
  }));
  server.setRequestHandler("tools/call", async ({ params }) => {
    const { text, isError } = await new Promise<ToolResult>((done) =>
      results.request(callIdIn(params), done),
    );
    return { content: [{ type: "text", text }], isError };
  });

  const replies = new Map<RequestId | undefined, Reply>();
  const transport: Transport = {
    async start() {},
    async close() {},
    async send(response) {
      if (!("method" in response)) replies.get(response.id)?.(response);
    },
  };
  const connected = server.connect(transport);
  return async (message: JSONRPCMessage, reply: Reply) => {
    await connected;
    if ("id" in message) replies.set(message.id, reply);
    else reply(ACKNOWLEDGEMENT);
    transport.onmessage?.(message);
  };
}
