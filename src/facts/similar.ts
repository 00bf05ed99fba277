import { posix } from "node:path";
import { closest, distance } from "fastest-levenshtein";
import { extensionOf, isProse, isTest } from "../util/file-kinds.ts";
import { folded, hasCommonName, nameOf, stemOf, withoutExtension } from "../util/paths.ts";
import type { PathIndex } from "./path-index.ts";

/** The nearest real name, and whether it is clearly the one that was meant. */
export interface Suggestion {
  name: string;
  isObvious: boolean;
}

const WORTH_SUGGESTING = 0.55;

function similarity(a: string, b: string): number {
  return 1 - distance(a, b) / Math.max(a.length, b.length, 1);
}

/** A different number is not a typo: `part2` follows `part1`. */
export function isTypoOf(written: string, real: string): boolean {
  const [a, b] = [folded(written), folded(real)];
  if (a === b) return true;
  const edits = Math.min(a.length, b.length) < 4 ? Number.POSITIVE_INFINITY : distance(a, b);
  const sorted = (name: string) => [...name].sort().join();
  const digits = (name: string) => name.replace(/\D/g, "");
  return (edits === 1 || (edits === 2 && sorted(a) === sorted(b))) && digits(a) === digits(b);
}

/** Nearly the real name, or the real name with a short word added or left off. */
function isVariantOf(written: string, real: string): boolean {
  const [a, b] = [folded(written), folded(real)];
  const [short, long] = a.length <= b.length ? [a, b] : [b, a];
  const isPart = long.startsWith(short) || long.endsWith(short);
  if (isPart && short.length >= 4 && short.length / long.length >= 0.65) return true;
  // A large tree has thousands of candidates, and their lengths rule most of them out.
  return long.length - short.length <= 2 && distance(a, b) <= 2 && (short.length >= 8 || isTypoOf(a, b));
}

function nearestOf(written: string, candidates: string[]): string | undefined {
  return candidates.length > 0 ? closest(written, candidates) : undefined;
}

export function nearestName(written: string, candidates: string[]): Suggestion | undefined {
  const name = nearestOf(written, candidates);
  if (!name) return undefined;
  const variants = candidates.filter((candidate) => isVariantOf(written, candidate));
  const variant = nearestOf(written, variants);
  if (variant)
    return { name: distance(written, name) < distance(written, variant) ? name : variant, isObvious: true };
  return similarity(folded(written), folded(name)) >= WORTH_SUGGESTING
    ? { name, isObvious: false }
    : undefined;
}

export function nearestPath(written: string, index: PathIndex): Suggestion | undefined {
  const folder = posix.dirname(written);
  const isSameKind = (path: string) =>
    isProse(path) === isProse(written) && (folder === "." || isTest(path) === isTest(written));
  const sameFolder = (folder === "." ? ["."] : index.endingIn(folder))
    .flatMap((place) => index.childrenOf(place))
    .filter(isSameKind);
  const isCommon = hasCommonName(written);
  const sameStem = index.withStem(stemOf(written)).filter(isSameKind);

  const inOtherFolder = [...index.withName(nameOf(written)), ...sameStem].filter(
    (path) =>
      folded(nameOf(path)) === folded(nameOf(written)) &&
      (!isCommon || isVariantOf(nameOf(folder), nameOf(posix.dirname(path)))),
  );
  const ofOtherType = sameFolder.filter((path) => withoutExtension(path) === withoutExtension(written));
  const byName = new Map(
    sameFolder
      .filter((path) => extensionOf(path) === extensionOf(written))
      .map((path) => [withoutExtension(path), path]),
  );
  const renamed = nearestName(withoutExtension(written), [...byName.keys()]);
  const nearby = renamed && byName.get(renamed.name);

  const obvious =
    nearestOf(written, [...inOtherFolder, ...ofOtherType]) ?? (renamed?.isObvious ? nearby : undefined);
  if (obvious) return { name: obvious, isObvious: true };
  const name = nearby ?? nearestOf(written, isCommon ? [] : sameStem);
  return name ? { name, isObvious: false } : undefined;
}
