import type { Provider } from "../provider.ts";

export const codex: Provider = {
  vendor: "openai",
  isAgent: true,

  async connect({ startProgram }) {
    const { conversationWith } = await import("../agent.ts");
    const { CodexServer } = await import("../codex-server.ts");
    return ({ model }, system, tools) =>
      conversationWith(
        () => startProgram("codex app-server", {}),
        (program, results) => new CodexServer(program, results, { model, system, tools }),
      );
  },
};
