import type { Coverage, Usage } from "./schema.ts";

export const isFinished = (coverage: Coverage[]) => coverage.every(({ finished }) => finished);

/** Whether a model answered in this run, so that the review cost something. */
export const isPaidFor = (coverage: Coverage[]) => coverage.some(({ usage }) => usage?.turns);

/** Whether a reviewer was told to stop exploring and submit what it had. */
export const ranLowOnBudget = ({ hurried }: Coverage) => hurried === true;

/** The ids of the steps that no critic examined. */
export function unexaminedIn(coverage: Coverage[]): string[] {
  const critics = coverage.filter(({ role, finished }) => role === "critic" && finished);
  return (
    critics[0]?.unexamined?.filter((id) => critics.every(({ unexamined }) => unexamined?.includes(id))) ?? []
  );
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
