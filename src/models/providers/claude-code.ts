import type { Provider } from "../provider.ts";

/** `--restricted` drops every settings file, and with them all hooks and plugins. `--bare` would drop the login too. */
const COMMAND = [
  "claude -p --restricted --strict-mcp-config --tools= --disable-slash-commands --no-session-persistence",
  "--permission-mode=dontAsk --allowedTools=mcp__plangate",
  "--input-format=stream-json --output-format=stream-json --verbose --include-partial-messages",
].join(" ");

const VARIABLES = {
  // An `@path` in a plan would put that file into the prompt.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
  CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1",
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  // The reviewer must see all its tools, and all that it has read.
  ENABLE_TOOL_SEARCH: "false",
  MAX_MCP_OUTPUT_TOKENS: "200000",
  DISABLE_AUTO_COMPACT: "1",
  // Claude Code sets this in its own sessions, and some versions refuse to start while it is set.
  CLAUDECODE: "",
};

export const claudeCode: Provider = {
  vendor: "anthropic",
  isAgent: true,

  async connect({ startProgram }) {
    const { conversationWith } = await import("../agent.ts");
    const { ClaudeStream } = await import("../claude-stream.ts");
    return ({ model }, system, tools) =>
      conversationWith(
        () => startProgram(COMMAND, { ...VARIABLES, ANTHROPIC_MODEL: model }),
        (program, results) => new ClaudeStream(program, results, system, tools),
      );
  },
};
