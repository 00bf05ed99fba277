import type { Tree } from "../repo/tree.ts";
import { compareLines } from "./lines.ts";
import type { Ledger, ReviewRecord, StoredState } from "./schema.ts";

export const EMPTY_LEDGER: Ledger = { plans: [], dismissals: [], overrides: [], named: [] };
export const EMPTY_STATE: StoredState = { ledger: EMPTY_LEDGER, queue: { requests: [], lastCommand: 0 } };

export function recordsIn({ plans, implementations = [] }: Ledger): ReviewRecord[] {
  return [...plans, ...implementations];
}

export const findingsIn = (ledger: Ledger) => recordsIn(ledger).flatMap(({ findings }) => findings);
export const knownIds = (ledger: Ledger) => new Set(findingsIn(ledger).map(({ id }) => id));

/** A plan's record, also after the change renamed the plan. Without `head`, the plan is in no change. */
export async function recordFor<Kept extends ReviewRecord>(
  records: Kept[],
  path: string,
  lines: string[],
  head: Tree | undefined,
): Promise<Kept | undefined> {
  const own = records.find((record) => record.path === path);
  if (own || records.length === 0 || !head) return own;
  const present = await head.entries();
  return records.find((record) => {
    const changes = present.has(record.path) ? undefined : compareLines(record.lineDigests, lines);
    return changes && changes.kept.size >= changes.hunks.flatMap(({ removed }) => removed).length;
  });
}

export function replaceRecord<Kept>(records: Kept[] | undefined, old: Kept | undefined, next: Kept): Kept[] {
  return [...(records ?? []).filter((record) => record !== old), next];
}
