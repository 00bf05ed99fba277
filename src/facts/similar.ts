import { posix } from "node:path";
import { distance } from "fastest-levenshtein";
import { unique } from "../collections.ts";
import { extensionOf, isTest } from "../file-kinds.ts";
import { folded, nameOf, type PathIndex, stemOf } from "./path-index.ts";

/** The nearest real thing, and whether it is plainly the one that was meant. */
export interface Suggestion {
  name: string;
  isObvious: boolean;
}

/** Names that many folders share, so that another file of the name says nothing. */
const COMMON_STEMS = new Set([
  "index",
  "mod",
  "main",
  "lib",
  "init",
  "page",
  "route",
  "layout",
  "readme",
  "types",
  "utils",
  "skill",
  "spec",
]);
const WORTH_SUGGESTING = 0.55;

function similarity(a: string, b: string): number {
  return 1 - distance(a, b) / Math.max(a.length, b.length, 1);
}

/** A slip of the keyboard. A different number is no slip: `part2` follows `part1`. */
export function isTypoOf(written: string, real: string): boolean {
  const [a, b] = [folded(written), folded(real)];
  if (a.replace(/\D/g, "") !== b.replace(/\D/g, "")) return false;
  return (
    distance(a, b) <= (Math.min(a.length, b.length) >= 7 ? 2 : Math.min(a.length, b.length) >= 4 ? 1 : 0)
  );
}

/** A typo, or the real name with a short word added or left off. */
function isVariantOf(written: string, real: string): boolean {
  const [short = "", long = ""] = [folded(written), folded(real)].sort((a, b) => a.length - b.length);
  const isPart = long.startsWith(short) || long.endsWith(short);
  return isTypoOf(written, real) || (isPart && short.length >= 4 && short.length / long.length >= 0.65);
}

function nearestOf(
  written: string,
  candidates: string[],
  key: (candidate: string) => string,
): string | undefined {
  let best: { candidate: string; score: number } | undefined;
  for (const candidate of candidates) {
    const score = similarity(written.toLowerCase(), key(candidate).toLowerCase());
    if (!best || score > best.score) best = { candidate, score };
  }
  return best?.candidate;
}

export function nearestName(written: string, candidates: string[]): Suggestion | undefined {
  const obvious = nearestOf(
    written,
    candidates.filter((name) => isVariantOf(written, name)),
    String,
  );
  if (obvious) return { name: obvious, isObvious: true };
  const name = nearestOf(written, candidates, String);
  return name && similarity(folded(written), folded(name)) >= WORTH_SUGGESTING
    ? { name, isObvious: false }
    : undefined;
}

export function nearestPath(written: string, index: PathIndex): Suggestion | undefined {
  const folder = posix.dirname(written);
  const neighbours = (folder === "." ? ["."] : index.endingIn(folder)).flatMap((place) =>
    index.childrenOf(place),
  );
  const alike = (path: string) => isTest(path) === isTest(written) || folder === ".";

  const sameStem = index.withStem(stemOf(written)).filter(alike);
  const isCommon = COMMON_STEMS.has(folded(stemOf(written)));
  const sameName = unique([
    ...index.withName(nameOf(written)),
    ...sameStem.filter((path) => nameOf(path).toLowerCase() === nameOf(written).toLowerCase()),
  ]);
  const moved = sameName.filter(
    (path) => !isCommon || isVariantOf(nameOf(folder), nameOf(posix.dirname(path))),
  );
  const retyped = sameStem.filter(
    (path) =>
      (folder === "." || neighbours.includes(path)) && withoutExtension(path) === withoutExtension(written),
  );
  const renamed = nearestName(
    withoutExtension(written),
    neighbours
      .filter((path) => extensionOf(path) === extensionOf(written) && alike(path))
      .map(withoutExtension),
  );
  const neighbour =
    renamed &&
    neighbours.find(
      (path) => withoutExtension(path) === renamed.name && extensionOf(path) === extensionOf(written),
    );

  const obvious =
    nearestOf(written, [...moved, ...retyped], String) ?? (renamed?.isObvious ? neighbour : undefined);
  if (obvious) return { name: obvious, isObvious: true };
  const name = neighbour ?? nearestOf(written, isCommon ? [] : sameStem, String);
  return name ? { name, isObvious: false } : undefined;
}

export function withoutExtension(path: string): string {
  return nameOf(path).replace(/(?<=.)\.\w+$/, "");
}
