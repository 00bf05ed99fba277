export { anthropic } from "./anthropic.ts";
export { azure } from "./azure.ts";
export { bedrock } from "./bedrock.ts";
export { compatible } from "./compatible.ts";
export { openai } from "./openai.ts";
export { vertex } from "./vertex.ts";
