import { diffArrays } from "diff";
import { distance } from "fastest-levenshtein";
import { meaningfulLines } from "../plan/edits.ts";
import { type PlanDocument, planTextAt } from "../plan/plan.ts";
import { nameOf } from "../util/paths.ts";
import { digest } from "../util/text.ts";
import type { Finding } from "../verdict/schema.ts";
import type { ReviewRecord } from "./schema.ts";

const DIGEST_LENGTH = 4;
/** With more edits than this, the plan is treated as new, because the diff would be slow. */
const MAX_EDITS = 2000;

/** Ignores a list number, since inserting a step renumbers the later ones without changing them. */
const digestOf = (line: string) => digest(line.replace(/^(\s*)\d+[.)]/, "$1#"), DIGEST_LENGTH);

/** A short digest of each line, which is enough to tell later which lines have changed. */
function digestsOfLines(lines: string[]): string {
  return meaningfulLines(lines.join("\n")).map(digestOf).join("");
}

type StoredLines = Pick<ReviewRecord, "lineDigests" | "documentDigests">;
export const NO_DIGESTS: StoredLines = { lineDigests: undefined, documentDigests: undefined };

export function digestsOf(documents: PlanDocument[]): StoredLines {
  const named = documents.flatMap(({ file, plan }) =>
    file ? [[nameOf(file), digestsOfLines(plan.lines)]] : [],
  );
  return {
    lineDigests: digestsOfLines(documents.at(-1)?.plan.lines ?? []),
    documentDigests: named.length > 0 ? Object.fromEntries(named) : undefined,
  };
}

/** How a document has changed since its lines were stored. */
export function changesIn({ file, plan }: PlanDocument, stored: StoredLines | undefined) {
  const own =
    file && stored?.documentDigests ? (stored.documentDigests[nameOf(file)] ?? "") : stored?.lineDigests;
  return compareLines(own, plan.lines);
}

/** One edit, as line numbers before and after. Blank lines are left out. */
interface Hunk {
  removed: number[];
  added: number[];
}

interface LineChanges {
  /** Maps the old number of each unchanged line to its new number. */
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

/** Returns a function that finds a stored finding's document and line in the current plan. */
export function placeFinder(documents: PlanDocument[], stored: StoredLines | undefined) {
  const all = documents.map((document) => ({ ...document, changes: changesIn(document, stored) }));
  return (finding: Finding) => {
    // An earlier release stored no `file` for a folder plan's findings, so their document is guessed from the line.
    const { file, plan, changes } =
      all.find((own) => finding.file && nameOf(own.file ?? "") === nameOf(finding.file)) ??
      all.findLast((own) => own.changes?.kept.has(finding.line)) ??
      all.find((own) => own.plan.lines.some((text) => text.trim() === finding.planText)) ??
      (all.at(-1) as (typeof all)[number]);
    return { file, ...followLine(finding, changes, plan.lines) };
  };
}

/** Follows a finding's line through the edits. `planText` is dropped once more than half of the line has changed. */
function followLine({ line, planText }: Finding, changes: LineChanges | undefined, lines: string[]) {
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
