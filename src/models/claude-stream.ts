import type { Anthropic } from "@anthropic-ai/sdk";
import type { JSONRPCNotification, JSONRPCRequest } from "@modelcontextprotocol/server";
import { type AgentProtocol, foreignTool, type Program, TOOL_GROUP, type ToolResults } from "./agent.ts";
import { callIdIn, serveTools } from "./claude-tools.ts";
import { failureOf, tokensOf } from "./messages.ts";
import { NO_TOKENS, type ToolSpec, type Turn } from "./model.ts";

const PREFIX = `mcp__${TOOL_GROUP}__`;

type McpMessage = JSONRPCRequest | JSONRPCNotification;

type Event =
  | { type: "control_request"; request_id: string; request: { message?: McpMessage } }
  | { type: "control_response"; response: { error?: string } }
  | { type: "stream_event"; event: Anthropic.RawMessageStreamEvent }
  | { type: "assistant"; message: Anthropic.Message }
  | { type: "result"; is_error: boolean; subtype: string; result?: string; errors?: string[] };

/** Claude Code's `stream-json` protocol. It carries the messages of an MCP server too, so no socket is opened. */
export class ClaudeStream implements AgentProtocol {
  private reply: Turn = { calls: [], tokens: NO_TOKENS };
  /** The id of the message that is still arriving. */
  private streaming: string | undefined;
  /** The ids of the calls whose results Claude Code has asked for. */
  private readonly requested = new Set<string>();
  private readonly toServer: ReturnType<typeof serveTools>;

  constructor(
    private readonly program: Program,
    results: ToolResults,
    system: string,
    tools: ToolSpec[],
  ) {
    this.toServer = serveTools(tools, results);
    const systemPrompt = [`${system}\n\nHere each tool's name starts with \`${PREFIX}\`.`];
    program.send({
      type: "control_request",
      request_id: "start",
      request: { subtype: "initialize", sdkMcpServers: [TOOL_GROUP], systemPrompt },
    });
  }

  async say(content: string): Promise<void> {
    this.program.send({ type: "user", message: { role: "user", content } });
  }

  async nextReply(): Promise<Turn> {
    this.reply = { calls: [], tokens: NO_TOKENS };
    while (!this.take(await this.program.receive<Event>()));
    return this.reply;
  }

  /** Handles one event, and returns whether the reply is complete. */
  private take(event: Event): boolean {
    switch (event.type) {
      case "stream_event":
        return this.takeStreamed(event.event);
      case "assistant":
        this.takeBlocks(event.message);
        break;
      case "control_request":
        this.serve(event.request_id, event.request.message);
        break;
      case "control_response":
        if (event.response.error) throw new Error(event.response.error);
        break;
      case "result":
        if (event.is_error) throw new Error(event.result || event.errors?.join(" ") || event.subtype);
        return true;
    }
    // After a broken stream, Claude Code fetches the reply in one piece and sends no `message_stop`. Its request for a
    // tool's result is then the only sign that the reply has ended.
    return !this.streaming && this.reply.calls.some(({ id }) => this.requested.has(id));
  }

  private takeStreamed(event: Anthropic.RawMessageStreamEvent): boolean {
    if (event.type === "message_start") {
      this.streaming = event.message.id;
      this.reply = { calls: [], tokens: tokensOf(event.message.usage) };
    } else if (event.type === "message_delta") {
      const { tokens } = this.reply;
      // Some gateways count the input only at the end.
      const final = tokensOf(event.usage);
      this.reply.tokens = final.input >= tokens.input ? final : { ...tokens, output: final.output };
      this.reply.failure = failureOf(event.delta);
    } else if (event.type === "message_stop") {
      this.streaming = undefined;
      return this.reply.calls.length > 0 || this.reply.failure !== undefined;
    }
    return false;
  }

  private takeBlocks({ id, content, usage }: Anthropic.Message): void {
    if (id !== this.streaming) {
      this.reply = { calls: this.streaming ? [] : this.reply.calls, tokens: tokensOf(usage) };
      this.streaming = undefined;
    }
    for (const block of content) {
      if (block.type !== "tool_use") continue;
      const name = block.name.startsWith(PREFIX) ? block.name.slice(PREFIX.length) : foreignTool(block.name);
      this.reply.calls.push({ id: block.id, name, arguments: JSON.stringify(block.input) });
    }
  }

  private serve(request_id: string, message: McpMessage | undefined): void {
    const respond = (response: object) =>
      this.program.send({ type: "control_response", response: { request_id, ...response } });
    if (!message) {
      respond({ subtype: "error", error: "plangate grants nothing but its own tools" });
      return;
    }
    if (message.method === "tools/call") this.requested.add(callIdIn(message.params));
    void this.toServer(message, (mcp_response) =>
      respond({ subtype: "success", response: { mcp_response } }),
    );
  }
}
