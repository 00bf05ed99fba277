import { closest, distance } from "fastest-levenshtein";
import { extensionOf, isGeneratedPath, isTest } from "../util/file-kinds.ts";
import { folded, folderOf, hasCommonName, nameOf, stemOf, withoutExtension } from "../util/paths.ts";
import type { PathIndex } from "./path-index.ts";

/** A different number is not a typo: `part2` follows `part1`. */
function isTypoOf(written: string, real: string): boolean {
  const [a, b] = [folded(written), folded(real)];
  if (a === b) return true;
  const edits = Math.min(a.length, b.length) < 4 ? Number.POSITIVE_INFINITY : distance(a, b);
  const sorted = (name: string) => [...name].sort().join();
  const digits = (name: string) => name.replace(/\D/g, "");
  return (edits === 1 || (edits === 2 && sorted(a) === sorted(b))) && digits(a) === digits(b);
}

/** Whether `written` is nearly the real name, or the real name with a short word added or left off. */
export function isVariantOf(written: string, real: string): boolean {
  const [a, b] = [folded(written), folded(real)];
  const [short, long] = a.length <= b.length ? [a, b] : [b, a];
  const isPart = long.startsWith(short) || long.endsWith(short);
  if (isPart && short.length >= 4 && short.length / long.length >= 0.65) return true;
  // A large tree has thousands of candidates, and their lengths rule most of them out.
  return long.length - short.length <= 2 && distance(a, b) <= 2 && (short.length >= 8 || isTypoOf(a, b));
}

/** The real name that the author probably had in mind. */
export function nearestName(written: string, candidates: string[]): string | undefined {
  const variants = candidates.filter((candidate) => isVariantOf(written, candidate));
  return variants.length > 0 ? closest(written, variants) : undefined;
}

/**
 * Finds the same name in another folder, or a similar name in the same folder. Vendored and own code never match.
 */
export function nearestPath(written: string, index: PathIndex): string | undefined {
  const [folder, name] = [folderOf(written), withoutExtension(written)];
  const elsewhere = index
    .withStem(stemOf(written))
    .filter((path) => folded(nameOf(path)) === folded(nameOf(written)))
    .filter((path) => !hasCommonName(written) || isVariantOf(nameOf(folder), nameOf(folderOf(path))));
  const beside = (folder === "." ? ["."] : index.endingIn(folder))
    .flatMap((place) => index.childrenOf(place))
    .filter((path) =>
      extensionOf(path) === extensionOf(written)
        ? isVariantOf(name, withoutExtension(path)) && isTest(path) === isTest(written)
        : withoutExtension(path) === name,
    );
  const found = [...elsewhere, ...beside].filter(
    (path) => isGeneratedPath(path) === isGeneratedPath(written),
  );
  return found.length > 0 ? closest(written, found) : undefined;
}
