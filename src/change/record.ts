import type { Tree } from "../repo/tree.ts";
import type { ReviewRecord } from "../ledger/ledger.ts";
import { compareLines } from "../ledger/lines.ts";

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
    const changes = present.has(record.path) ? undefined : compareLines(record.lines, lines);
    return changes && changes.kept.size >= changes.hunks.flatMap(({ removed }) => removed).length;
  });
}
