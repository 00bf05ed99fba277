import { distance } from "fastest-levenshtein";
import type { StepOutline } from "../ledger/schema.ts";
import { meaningfulLines } from "../plan/edits.ts";
import type { Plan, Range, Step } from "../plan/plan.ts";
import { digest, withoutSpace } from "../util/text.ts";
import type { PlanChange } from "../verdict/schema.ts";

/** Past this many pairs, steps are matched by their exact words alone. */
const MAX_COMPARISONS = 250_000;

/** A digest that survives renumbering, ticking and rewrapping. */
export function stepDigest({ start, end }: Range, { lines }: Plan): string {
  const text = meaningfulLines(lines.slice(start - 1, end).join("\n")).join("\n");
  return digest(withoutSpace(text.replace(/^([^\n\d]{0,24})\d+(?:\.\d+)*/, "$1")), 6);
}

/** The top-level steps, each extended to include its subtasks. */
export function wholeSteps({ steps }: Plan): Step[] {
  const ends = new Map(steps.map(({ parent, end }) => [parent, end]));
  return steps.filter(({ parent }) => !parent).map((step) => ({ ...step, end: ends.get(step) ?? step.end }));
}

export const outlineOf = (plan: Plan) => outlineOfSteps(wholeSteps(plan), plan);

export function outlineOfSteps(steps: Step[], plan: Plan): StepOutline[] {
  return steps.map((step) => ({ id: step.id, title: step.title, digest: stepDigest(step, plan) }));
}

/** Maps the index of each earlier step that survives, perhaps reworded, to its current index. */
export function matchSteps(earlier: StepOutline[], now: StepOutline[]): Map<number, number> {
  const isAlike = (a: string, b: string, share: number) =>
    distance(a, b) <= share * Math.max(a.length, b.length);
  const tests: ((a: StepOutline, b: StepOutline) => boolean)[] = [
    (a, b) => a.digest === b.digest,
    (a, b) => a.title === b.title,
    // A note may have been put after the step, or its end cut off.
    (a, b) =>
      a.title.startsWith(b.title.replace(/\W+$/, "")) || b.title.startsWith(a.title.replace(/\W+$/, "")),
    (a, b) => isAlike(a.title, b.title, 0.2),
    (a, b) => a.id === b.id && isAlike(a.title, b.title, 0.5),
  ];
  const pairs = new Map<number, number>();
  const taken = new Set<number>();
  for (const isSame of earlier.length * now.length > MAX_COMPARISONS ? tests.slice(0, 2) : tests) {
    earlier.forEach((step, index) => {
      const found = pairs.has(index)
        ? -1
        : now.findIndex((other, at) => !taken.has(at) && isSame(step, other));
      if (found < 0) return;
      pairs.set(index, found);
      taken.add(found);
    });
  }
  return pairs;
}

/**
 * Lists the dropped steps, then the reworded ones under their old titles, then the added ones. `detailsOf` gets a
 * step's index in the earlier and the current outline.
 */
export function changesBetweenOutlines(
  earlier: StepOutline[],
  now: StepOutline[],
  detailsOf?: (was: number | undefined, is: number | undefined) => Partial<PlanChange>,
): PlanChange[] {
  const pairs = matchSteps(earlier, now);
  const kept = new Set(pairs.values());
  const dropped = earlier.flatMap(({ id, title }, index): PlanChange[] =>
    pairs.has(index) ? [] : [{ change: "dropped", id, title, ...detailsOf?.(index, undefined) }],
  );
  const reworded = earlier.flatMap(({ id, title, digest }, index): PlanChange[] => {
    const current = now[pairs.get(index) ?? -1];
    if (!current || current.digest === digest) return [];
    const renumbered = current.id !== id && { newId: current.id };
    return [{ change: "reworded", id, title, ...renumbered, ...detailsOf?.(index, pairs.get(index)) }];
  });
  const added = now.flatMap(({ id, title }, index): PlanChange[] =>
    kept.has(index) ? [] : [{ change: "added", id, title, ...detailsOf?.(undefined, index) }],
  );
  return [...dropped, ...reworded, ...added];
}
