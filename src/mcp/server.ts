import type { Readable, Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import {
  CLIENT_CAPABILITIES_META_KEY,
  inputRequired,
  inputResponse,
  McpServer,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";
import { version } from "../../package.json";
import { Checkout } from "../repo/checkout.ts";
import { renderText } from "../report/terminal.ts";
import { runInChild } from "./child.ts";
import { type Call, TOOLS } from "./tools.ts";

/** Progress is repeated, because a model's turn can be silent for longer than a client will wait. */
const PROGRESS_EVERY = 15_000;
/** Codex starts a plugin's server in the plugin's folder, and names the session's folder only on each call. */
const CODEX_STATE = "codex/sandbox-state-meta";

const PLAN = z.object({
  plan: z.string().optional().describe("The plan's file or folder in the repository. Give this or `text`."),
  text: z.string().optional().describe("The whole plan as Markdown, if it is not a file in the repository"),
});
const PLAN_AND_CHANGE = PLAN.extend({
  base: z.string().optional().describe("The commit at which the work began. Default: the default branch."),
  steps: z.string().optional().describe("The steps that were carried out, such as 1-3,5. Default: all."),
});

/** Where a call's repository comes from: `--repo`, a field that Codex sends, or the roots that a client lists. */
type FolderSource = "flag" | "codex" | "roots";

/** Serves until the client closes `input`. */
export function serve(input: Readable, output: Writable, source: FolderSource): void {
  serveStdio(() => createServer(source), { transport: new StdioServerTransport(input, output) });
}

function createServer(source: FolderSource): McpServer {
  const capabilities = source === "codex" ? { experimental: { [CODEX_STATE]: {} } } : {};
  const server = new McpServer({ name: "plangate", version }, { capabilities });
  for (const command of Object.keys(TOOLS) as Call["command"][])
    server.registerTool(
      `${command}_plan`,
      {
        description: TOOLS[command],
        inputSchema: command === "verify" ? PLAN_AND_CHANGE : PLAN,
        annotations: { readOnlyHint: true },
      },
      async (input: Omit<Call, "command">, context: ServerContext) => {
        const call = { ...input, command };
        if (source === "codex") return answer(call, context, codexFolderIn(context));
        const given = inputResponse(context.mcpReq.inputResponses, "roots");
        if (given.kind === "missing" && source === "roots" && hasRoots(server, context))
          return inputRequired({ inputRequests: { roots: inputRequired.listRoots() } });
        return answer(call, context, given.kind === "roots" ? await repositoryAmong(given.roots) : undefined);
      },
    );
  return server;
}

/** Since the protocol of 2026, a client gives its capabilities with each request. */
function hasRoots({ server }: McpServer, { mcpReq }: ServerContext): boolean {
  const envelope: Record<string, { roots?: object } | undefined> = mcpReq.envelope ?? {};
  return (envelope[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities())?.roots !== undefined;
}

/**
 * The first root that is a repository. Roots are preferred to the server's own folder, because a client may move to a
 * worktree after starting the server.
 */
async function repositoryAmong(roots: { uri: string }[]): Promise<string | undefined> {
  for (const { uri } of roots.filter((root) => root.uri.startsWith("file:"))) {
    const folder = fileURLToPath(uri);
    if (await Checkout.open(folder).catch(() => undefined)) return folder;
  }
  return undefined;
}

function codexFolderIn({ mcpReq }: ServerContext): string {
  const folder = z.object({ sandboxCwd: z.string() }).safeParse(mcpReq._meta?.[CODEX_STATE]).data?.sandboxCwd;
  if (!folder)
    throw new Error("Codex did not name its folder. Run `plangate review -` in the shell instead.");
  return folder.startsWith("file:") ? fileURLToPath(folder) : folder;
}

/** Runs one call. The SDK turns anything that this throws into an error result. */
async function answer(call: Call, { mcpReq }: ServerContext, folder: string | undefined) {
  const progressToken = mcpReq._meta?.progressToken;
  let [sent, last] = [0, "reading the repository"];
  const progress = (message = last) => {
    last = message;
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++sent, message };
    // A client that has gone needs no progress.
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  };
  progress();
  const timer = setInterval(progress, PROGRESS_EVERY);
  try {
    const result = await runInChild(call, { folder, signal: mcpReq.signal, progress });
    return {
      content: [{ type: "text" as const, text: renderText(result) }],
      structuredContent: { ...result },
    };
  } finally {
    clearInterval(timer);
  }
}
