import { closest, distance } from "fastest-levenshtein";
import { folded } from "./paths.ts";

/** The choice that `written` probably means: a respelling, a typo, a part of it or a longer form. */
export function closestChoice(written: string, choices: readonly string[]): string | undefined {
  const given = folded(written.slice(0, 100)).replaceAll(" ", "");
  const byFolded = new Map(choices.map((choice) => [folded(choice), choice]));
  const spellings = [...byFolded.keys()];
  if (given.length < 2 || spellings.length === 0) return undefined;
  const nearest = closest(given, spellings);
  const isSlip = distance(given, nearest) <= Math.min(3, Math.floor((nearest.length + 2) / 3));
  const isPart = (other: string) => given.length > 3 && (other.includes(given) || given.includes(other));
  return byFolded.get(isSlip ? nearest : (spellings.find(isPart) ?? ""));
}

/** Ends in a space, so that another sentence can follow. */
export function didYouMean(meant: string | undefined): string {
  return meant ? `Did you mean "${meant}"? ` : "";
}
