import type { Tree } from "../repo/tree.ts";
import { compareLines } from "./lines.ts";
import type { Ledger, ReviewRecord, StoredState } from "./schema.ts";

export const EMPTY_LEDGER: Ledger = { plans: [], dismissals: [], overrides: [], named: [] };
export const EMPTY_STATE: StoredState = { ledger: EMPTY_LEDGER, queue: { requests: [], lastCommand: 0 } };

export function recordsIn({ plans, implementations = [], inherited = [] }: Ledger): ReviewRecord[] {
  return [...plans, ...implementations, ...inherited];
}

export const idsIn = (records: ReviewRecord[]) =>
  new Set(records.flatMap(({ findings }) => findings.map(({ id }) => id)));
export const knownIds = (ledger: Ledger) => idsIn(recordsIn(ledger));

/** Every path that a record's plan has had. */
export const pathsOf = (record: ReviewRecord | undefined) =>
  record ? [record.path, ...(record.formerPaths ?? [])] : [];

/** The record at `path`. For a renamed plan, it is the record whose path is gone and whose lines mostly match. */
export async function recordFor<R extends ReviewRecord>(
  records: R[],
  path: string,
  lines: string[],
  head: Tree | undefined,
): Promise<R | undefined> {
  const own = records.find((record) => record.path === path);
  if (own || records.length === 0 || !head) return own;
  const present = await head.entries();
  return records.find((record) => {
    const changes = present.has(record.path) ? undefined : compareLines(record.lineDigests, lines);
    return changes && changes.kept.size >= changes.hunks.flatMap(({ removed }) => removed).length;
  });
}

export function replaceRecord<R>(records: R[] | undefined, old: R | undefined, next: R): R[] {
  return [...(records ?? []).filter((record) => record !== old), next];
}

/** Merges the new records of `ours` into `stored`. Other runs' records and all waivers stay as they are. */
export function withRecords(stored: Ledger, ours: Ledger, isNew: (record: ReviewRecord) => boolean): Ledger {
  const merge = <R extends ReviewRecord>(theirs: R[] = [], own: R[] = []) => {
    const added = own.filter(isNew);
    const untouched = new Set(own.filter((record) => !isNew(record)).map(({ path }) => path));
    const replaced = added.flatMap(pathsOf).filter((path) => !untouched.has(path));
    return [...theirs.filter(({ path }) => !replaced.includes(path)), ...added];
  };
  const implementations = ours.implementations
    ? merge(stored.implementations, ours.implementations)
    : stored.implementations;
  return { ...stored, plans: merge(stored.plans, ours.plans), implementations };
}
