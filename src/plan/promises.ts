import { groupBy } from "../util/collections.ts";
import { foldersOf } from "../util/paths.ts";
import { isRemoval, isWork, type PathReference, type Reference, type SymbolReference } from "./plan.ts";
import type { PlanIndex } from "./plan-index.ts";

/** What the plan promises once the work is done: one reference per file and name, unless a later step undoes it. */
export function promisesIn(
  references: Reference[],
  planIndex: PlanIndex,
): (PathReference | SymbolReference)[] {
  const inFull = ({ kind, subject }: Reference) => {
    const [fuller, other] = kind === "path" ? planIndex.fullerSpellings(subject) : [];
    return fuller && !other ? fuller : subject;
  };
  return [...groupBy(references.filter(isWork), inFull).values()].flatMap((same) => {
    const final = same.findLast(({ intent }) => intent === "creates" || intent === "deletes");
    const it = final ?? same.find(({ intent }) => intent !== "writes") ?? same[0];
    if (!it || isUndone(it, planIndex)) return [];
    return (it.kind === "path" && (final || it.shape === "file")) || (it.kind === "symbol" && final)
      ? it
      : [];
  });
}

function isUndone(reference: Reference, planIndex: PlanIndex): boolean {
  const { subject, intent } = reference;
  // The new file is moved again in "Create `a.ts`. Rename it to `b.ts`".
  const isNewFile = intent === "creates" && reference.kind === "path";
  if (isNewFile && planIndex.paths[planIndex.paths.indexOf(reference) + 1]?.hasUnnamedSource) return true;
  const undoing = intent === "deletes" ? "creates" : "deletes";
  const undoes = (it: Reference) =>
    (it.intent === undoing || (intent === "creates" && isRemoval(it))) && planIndex.isBefore(reference, it);
  return (
    planIndex.changesOf(reference).some(undoes) ||
    (intent !== "deletes" && foldersOf(subject).flatMap(planIndex.onPath).some(undoes))
  );
}
