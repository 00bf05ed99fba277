import { groupBy } from "../util/collections.ts";
import { foldersOf } from "../util/paths.ts";
import type { Claims } from "./claims.ts";
import { isRemoval, isWork, type PathReference, type Reference, type SymbolReference } from "./plan.ts";

/** What the plan promises once the work is done: one reference per file and name, unless a later step undoes it. */
export function promisesIn(references: Reference[], planIndex: Claims): (PathReference | SymbolReference)[] {
  const inFull = ({ kind, subject }: Reference) => {
    const [fuller, other] = kind === "path" ? planIndex.fullerSpellings(subject) : [];
    return fuller && !other ? fuller : subject;
  };
  return [...groupBy(references.filter(isWork), inFull).values()].flatMap((same) => {
    const final = same.findLast(({ claim: intent }) => intent === "creates" || intent === "deletes");
    const it = final ?? same.find(({ claim: intent }) => intent !== "writes") ?? same[0];
    if (!it || isUndone(it, planIndex)) return [];
    return (it.kind === "path" && (final || it.shape === "file")) || (it.kind === "symbol" && final)
      ? it
      : [];
  });
}

function isUndone(reference: Reference, planIndex: Claims): boolean {
  const { subject, claim: intent } = reference;
  // The new file is moved again in "Create `a.ts`. Rename it to `b.ts`".
  const isNewFile = intent === "creates" && reference.kind === "path";
  if (isNewFile && planIndex.paths[planIndex.paths.indexOf(reference) + 1]?.hasUnnamedSource) return true;
  const undoing = intent === "deletes" ? "creates" : "deletes";
  const undoes = (it: Reference) =>
    (it.claim === undoing || (intent === "creates" && isRemoval(it))) && planIndex.isBefore(reference, it);
  return (
    planIndex.changesOf(reference).some(undoes) ||
    (intent !== "deletes" && foldersOf(subject).flatMap(planIndex.onPath).some(undoes))
  );
}
