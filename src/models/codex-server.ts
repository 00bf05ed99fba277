import { version } from "../../package.json";
import { type AgentProtocol, foreignTool, type Program, TOOL_GROUP, type ToolResults } from "./agent.ts";
import { NO_TOKENS, type ToolCall, type ToolSpec, type Turn } from "./model.ts";

const FEATURES_OFF = [
  "apps",
  "goals",
  "hooks",
  "image_generation",
  "memories",
  "multi_agent",
  "plugins",
  "shell_tool",
  "sleep_tool",
  "tool_suggest",
  "unbounded_connection_retries",
  "view_image",
];

/** These settings override the user's config, which still says where the model is and how to sign in. */
const CONFIG = {
  features: {
    ...Object.fromEntries(FEATURES_OFF.map((name) => [name, false])),
    // Newer models call tools from scripts. This has plangate's called directly, and hides the built-in ones.
    code_mode: { direct_only_tool_namespaces: [TOOL_GROUP], excluded_tool_namespaces: ["functions"] },
  },
  agents: { enabled: false },
  tools: { experimental_request_user_input: { enabled: false } },
  notify: [],
  web_search: "disabled",
  project_doc_max_bytes: 0,
  tool_output_token_limit: 100_000,
};

interface Usage {
  inputTokens: number;
  cachedInputTokens: number;
  cacheWriteInputTokens?: number;
  outputTokens: number;
}

type Item = { type: string; call_id?: string; namespace?: string; name?: string; arguments?: string };

type Event = { id?: number | string } & (
  | { method: "rawResponseItem/completed"; params: { item: Item } }
  | { method: "rawResponse/completed"; params: { usage: Usage | null } }
  | { method: "item/tool/call"; params: { callId: string } }
  | { method: "turn/completed"; params: { turn: { status: string; error: { message: string } | null } } }
  | { method?: undefined; result?: unknown; error?: { message: string } }
);

/** The protocol of `codex app-server`. Unlike `codex exec`, it reports each request's calls and tokens. */
export class CodexServer implements AgentProtocol {
  private threadId: string | undefined;
  private lastId = 0;
  private readonly callIds = new Set<string>();

  constructor(
    private readonly program: Program,
    private readonly results: ToolResults,
    private readonly thread: { model: string; system: string; tools: ToolSpec[] },
  ) {}

  async say(text: string): Promise<void> {
    this.threadId ??= await this.startThread();
    this.post("turn/start", { threadId: this.threadId, input: [{ type: "text", text }] });
  }

  async nextReply(): Promise<Turn> {
    const reply: Turn = { calls: [], tokens: NO_TOKENS };
    for (;;) {
      const event = await this.receive();
      if (event.method === "rawResponseItem/completed") reply.calls.push(...this.callsIn(event.params.item));
      else if (event.method === "rawResponse/completed") {
        const { usage } = event.params;
        reply.tokens = {
          input: reply.tokens.input + (usage?.inputTokens ?? 0),
          cacheRead: reply.tokens.cacheRead + (usage?.cachedInputTokens ?? 0),
          cacheWrite: reply.tokens.cacheWrite + (usage?.cacheWriteInputTokens ?? 0),
          output: reply.tokens.output + (usage?.outputTokens ?? 0),
        };
        if (reply.calls.length > 0) return reply;
      } else if (event.method === "turn/completed") {
        const { status, error } = event.params.turn;
        if (status !== "completed") throw new Error(error?.message ?? `its turn was ${status}`);
        return reply;
      }
    }
  }

  private callsIn({ type, call_id: id, namespace, name = type, arguments: json = "" }: Item): ToolCall[] {
    if (!id || !type.endsWith("_call")) return [];
    this.callIds.add(id);
    return [{ id, name: namespace === TOOL_GROUP ? name : foreignTool(name), arguments: json }];
  }

  private async startThread(): Promise<string> {
    const { model, system, tools } = this.thread;
    await this.request("initialize", {
      clientInfo: { name: "plangate", version },
      capabilities: { experimentalApi: true },
    });
    this.program.send({ method: "initialized" });
    // No setting turns all MCP servers or skills off, so each is named. A `$name` in a plan would load a skill.
    const { config } = await this.request<{ config: { mcp_servers?: object } }>("config/read", {});
    const servers = Object.keys(config.mcp_servers ?? {}).map((name) => [name, { enabled: false }]);
    const { data } = await this.request<{ data: { skills: { path: string }[] }[] }>("skills/list", {});
    const skills = data.flatMap((entry) => entry.skills).map(({ path }) => ({ path, enabled: false }));
    const functions = tools.map(({ name, description, schema }) => ({
      type: "function",
      name,
      description,
      inputSchema: schema,
    }));
    const { thread } = await this.request<{ thread: { id: string; environments?: unknown[] } }>(
      "thread/start",
      {
        model: model === "default" ? undefined : model,
        baseInstructions: system,
        dynamicTools: [{ type: "namespace", name: TOOL_GROUP, description: "For reviews", tools: functions }],
        config: {
          ...CONFIG,
          mcp_servers: Object.fromEntries(servers),
          skills: { include_instructions: false, config: skills },
        },
        // With no environment, Codex has no tool that runs a command or opens a file.
        environments: [],
        sandbox: "read-only",
        approvalPolicy: "never",
        ephemeral: true,
        experimentalRawEvents: true,
      },
    );
    if (thread.environments?.length !== 0)
      throw new Error("this version of Codex cannot run without access to the disk. Upgrade it");
    return thread.id;
  }

  private post(method: string, params: object): number {
    this.program.send({ id: ++this.lastId, method, params });
    return this.lastId;
  }

  private async request<Result>(method: string, params: object): Promise<Result> {
    const id = this.post(method, params);
    for (;;) {
      const event = await this.receive();
      if (!event.method && event.id === id) return event.result as Result;
    }
  }

  /** Reads the next event. If that is a request from Codex, this also answers it. */
  private async receive(): Promise<Event> {
    const event = await this.program.receive<Event>();
    const { id } = event;
    if (!event.method) {
      if (event.error) throw new Error(event.error.message);
    } else if (event.method === "item/tool/call") {
      if (!this.callIds.has(event.params.callId))
        throw new Error("this version of Codex does not report the model's tool calls");
      this.results.request(event.params.callId, ({ text, isError }) =>
        this.program.send({ id, result: { success: !isError, contentItems: [{ type: "inputText", text }] } }),
      );
    } else if (id !== undefined)
      this.program.send({
        id,
        error: { code: -32601, message: "plangate grants nothing but its own tools" },
      });
    return event;
  }
}
