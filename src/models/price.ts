import type { Tokens } from "./model.ts";

export interface Price {
  input: number;
  output: number;
  "cache-read"?: number;
  "cache-write"?: number;
}

/** List prices of December 2026, in US dollars for a million tokens. */
const KNOWN: Record<string, (inputTokens: number) => Price> = {
  "anthropic/claude-sonnet-5-6": () => ({ input: 2, "cache-read": 0.2, "cache-write": 2.5, output: 10 }),
  "anthropic/claude-opus-5-6": () => ({ input: 4, "cache-read": 0.2, "cache-write": 5, output: 20 }),
  "openai/gpt-6.2-sol": (inputTokens) =>
    inputTokens > 272_000
      ? { input: 4, "cache-read": 0.2, "cache-write": 5, output: 15 }
      : { input: 2, "cache-read": 0.1, "cache-write": 2.5, output: 10 },
};

/** Matches what the clouds add to a model's name, as in `us.anthropic.NAME-v1:0`, an ARN, or `NAME@default`. */
const CLOUD_AFFIXES = /^.*\banthropic\.|-v\d+(?::\d+)?$|@.*/g;

export const listPriceOf = (vendor: string | undefined, name: string, { input }: Tokens) =>
  KNOWN[`${vendor}/${name.replace(CLOUD_AFFIXES, "")}`]?.(input);

/** What one request cost in US dollars. */
export function costOf(tokens: Tokens, price: Price | undefined): number | undefined {
  if (!price) return undefined;
  const uncached = tokens.input - tokens.cacheRead - tokens.cacheWrite;
  const microdollars =
    uncached * price.input +
    tokens.cacheRead * (price["cache-read"] ?? price.input) +
    tokens.cacheWrite * (price["cache-write"] ?? price.input) +
    tokens.output * price.output;
  return microdollars / 1e6;
}
