export interface Usage {
  turns: number;
  inputTokens: number;
  /** The part of the input that was read from the provider's cache. */
  cachedTokens: number;
  outputTokens: number;
  /** In US dollars; absent unless the price of every turn is known. */
  cost?: number;
}

export const NO_USAGE: Usage = { turns: 0, inputTokens: 0, cachedTokens: 0, outputTokens: 0 };

export function totalUsage(usages: (Usage | undefined)[]): Usage {
  const used = usages.flatMap((usage) => (usage?.turns ? [usage] : []));
  const sum = (key: keyof Usage) => used.reduce((total, usage) => total + (usage[key] ?? 0), 0);
  const isPriced = used.length > 0 && used.every(({ cost }) => cost !== undefined);
  return {
    turns: sum("turns"),
    inputTokens: sum("inputTokens"),
    cachedTokens: sum("cachedTokens"),
    outputTokens: sum("outputTokens"),
    cost: isPriced ? Number(sum("cost").toFixed(6)) : undefined,
  };
}
