/** Models of one family tend to miss the same defects, whichever provider serves them. */
const FAMILIES: Record<string, RegExp> = {
  // Claude is a first name too, so a surname must not follow.
  Claude: /\bclaude\b(?! +(?!code\b)\p{L})|\b(?:anthropic|opus|sonnet|haiku|fable|mythos)\b/iu,
  Gemini: /\b(?:gemini|gemma)(?![a-z])(?! +(?!cli\b|pro\b|flash\b|code\b)\p{L})/iu,
  DeepSeek: /\bdeepseek/i,
  Qwen: /\bqw(?:en|q)/i,
  Llama: /\b(?:code)?llama/i,
  Mistral: /\b(?:mistral|mixtral|codestral|devstral|magistral)/i,
  Grok: /\bgrok(?![a-z])/i,
  Kimi: /\bkimi[- ](?:k\d|code|cli)|^kimi$/i,
  GLM: /\bglm(?![a-z])/i,
  // GPT comes last, because other families are often served under the name "openai/".
  GPT: /\b(?:(?:chat)?gpt(?![a-z])|codex\b|openai\b|o[134]\b)/i,
};

export function familyOf(name: string): string | undefined {
  return Object.entries(FAMILIES).find(([, pattern]) => pattern.test(name))?.[0];
}
