import { groupBy } from "../util/collections.ts";
import { foldersOf } from "../util/paths.ts";
import type { Claims } from "./claims.ts";
import { isRemoval, isWork, type PathReference, type Reference, type SymbolReference } from "./plan.ts";

/** What will hold once the work is done: one claim for each file and name. What a later step undoes is left out. */
export function promisesIn(references: Reference[], claims: Claims): (PathReference | SymbolReference)[] {
  const inFull = ({ kind, subject }: Reference) => {
    const [fuller, other] = kind === "path" ? claims.fullerSpellings(subject) : [];
    return fuller && !other ? fuller : subject;
  };
  return [...groupBy(references.filter(isWork), inFull).values()].flatMap((same) => {
    const final = same.findLast(({ claim }) => claim === "creates" || claim === "deletes");
    const it = final ?? same.find(({ claim }) => claim !== "writes") ?? same[0];
    if (!it || isUndone(it, claims)) return [];
    return (it.kind === "path" && (final || it.shape === "file")) || (it.kind === "symbol" && final)
      ? it
      : [];
  });
}

function isUndone(reference: Reference, claims: Claims): boolean {
  const { subject, claim } = reference;
  // "Create `a.ts`", and then "Rename it to `b.ts`".
  const isNewFile = claim === "creates" && reference.kind === "path";
  if (isNewFile && claims.paths[claims.paths.indexOf(reference) + 1]?.hasUnnamedSource) return true;
  const undoing = claim === "deletes" ? "creates" : "deletes";
  const undoes = (it: Reference) =>
    (it.claim === undoing || (claim === "creates" && isRemoval(it))) && claims.isBefore(reference, it);
  return (
    claims.changesOf(reference).some(undoes) ||
    (claim !== "deletes" && foldersOf(subject).flatMap(claims.onPath).some(undoes))
  );
}
