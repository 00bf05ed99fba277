import { diffArrays } from "diff";
import { distance } from "fastest-levenshtein";
import { meaningfulLines } from "../plan/edits.ts";
import { planTextAt } from "../plan/plan.ts";
import { digest } from "../util/text.ts";
import type { Finding } from "../verdict/schema.ts";

const DIGEST_LENGTH = 4;
/** A plan with more edits than this is a new plan, and comparing it would be slow. */
const MAX_EDITS = 2000;

/** Inserting a step renumbers those after it, which is no edit of them. */
const digestOf = (line: string) => digest(line.replace(/^(\s*)\d+[.)]/, "$1#"), DIGEST_LENGTH);

/** Enough of a plan to tell later which of its lines have changed. */
export function digestsOfLines(lines: string[]): string {
  return meaningfulLines(lines.join("\n")).map(digestOf).join("");
}

/** One edit, as line numbers before and after. Blank lines are left out. */
interface Hunk {
  removed: number[];
  added: number[];
}

interface LineChanges {
  /** The number now of each line that is as it was, by its old number. */
  kept: Map<number, number>;
  hunks: Hunk[];
}

export function compareLines(earlierDigests: string | undefined, lines: string[]): LineChanges | undefined {
  if (earlierDigests === undefined) return undefined;
  const blank = digestOf("");
  // Blank lines would match across an edit, and split it in two.
  const written = (digests: string) =>
    (digests.match(new RegExp(`.{${DIGEST_LENGTH}}`, "g")) ?? []).flatMap((line, index) =>
      line === blank ? [] : [{ line, number: index + 1 }],
    );
  const [before, after] = [written(earlierDigests), written(digestsOfLines(lines))];
  const parts = diffArrays(
    before.map(({ line }) => line),
    after.map(({ line }) => line),
    { maxEditLength: MAX_EDITS },
  );
  if (!parts) return undefined;

  const take = (side: typeof before, amount: number) => side.splice(0, amount).map(({ number }) => number);
  const changes: LineChanges = { kept: new Map(), hunks: [] };
  let hunk: Hunk | undefined;
  for (const { added, removed, count } of parts) {
    const [old, now] = [added ? [] : take(before, count), removed ? [] : take(after, count)];
    if (added || removed) {
      if (!hunk) {
        hunk = { removed: [], added: [] };
        changes.hunks.push(hunk);
      }
      hunk.removed.push(...old);
      hunk.added.push(...now);
    } else {
      hunk = undefined;
      for (const [index, number] of old.entries()) changes.kept.set(number, now[index] ?? number);
    }
  }
  return changes;
}

/** Where a finding's line has gone. It has no `planText` once that line is rewritten past recognition. */
export function followLine({ line, planText }: Finding, changes: LineChanges | undefined, lines: string[]) {
  const kept = changes?.kept.get(line);
  const replacements = changes?.hunks.find(({ removed }) => removed.includes(line))?.added ?? [];
  const candidates = kept ? [kept] : replacements.length > 0 ? replacements : [Math.min(line, lines.length)];
  const [nearest = { line, text: "", edits: 0 }] = candidates
    .map((number) => ({ line: number, text: planTextAt(lines, number) }))
    .map((place) => ({ ...place, edits: distance(place.text, planText ?? "") }))
    .sort((a, b) => a.edits - b.edits);
  const isSame =
    planText !== undefined && nearest.edits <= Math.max(planText.length, nearest.text.length) / 2;
  return { line: nearest.line, planText: isSame ? nearest.text : undefined };
}
