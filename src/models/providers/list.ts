export { anthropic } from "./anthropic.ts";
export { azure } from "./azure.ts";
export { bedrock } from "./bedrock.ts";
export { claudeCode as "claude-code" } from "./claude-code.ts";
export { codex } from "./codex.ts";
export { compatible } from "./compatible.ts";
export { openai } from "./openai.ts";
export { vertex } from "./vertex.ts";
