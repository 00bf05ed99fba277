import { posix } from "node:path";
import { pathMatcher } from "../../config/globs.ts";
import type { Tree } from "../../repo/tree.ts";
import { memoize } from "../../util/collections.ts";
import { isBinary, isGeneratedPath, isProse, isSource } from "../../util/file-kinds.ts";

const OWN_SETUP = /^\.github\/(?:workflows\/)?plangate[^/]*\.ya?ml$/;
const GENERATED = /^([^\s#]+)\s.*(?<!-)\blinguist-(?:generated|vendored)(?:=true)?(?!\S)/;
const PLANNING_FOLDER = /^(?:\.planning|\.specify|\.kiro|\.beads|openspec|thoughts)\//;

/** Matches files that accompany the real work: lockfiles, generated files, mocks and planning tools' data. */
export async function auxiliaryMatcher(base: Tree | undefined, isPlan: (path: string) => boolean) {
  // The base branch's attributes, so that a change cannot declare its own code generated.
  const attributes = (await base?.lines(".gitattributes")) ?? [];
  const globs = attributes.flatMap((line) => GENERATED.exec(line)?.[1] ?? []);
  const isDeclared = pathMatcher(globs.map((glob) => (glob.includes("/") ? glob : `**/${glob}`)));
  const isPlanFolder = memoize((folder: string) => isPlan(`${folder}/plan.md`) && folder !== ".");
  const isSidecar = (path: string) =>
    !isSource(path) && (PLANNING_FOLDER.test(path) || isPlanFolder(posix.dirname(path)));
  return (path: string) =>
    isGeneratedPath(path) || isDeclared(path) || isSidecar(path) || OWN_SETUP.test(path);
}

/** The changed files that are code, in the wide sense: config and data count. */
export async function codeAmong(
  paths: string[],
  base: Tree | undefined,
  isPlan: (path: string) => boolean,
): Promise<string[]> {
  const candidates = paths.filter((path) => !isProse(path) && !isBinary(path));
  if (candidates.length === 0) return [];
  const isAuxiliary = await auxiliaryMatcher(base, isPlan);
  return candidates.filter((path) => !isAuxiliary(path));
}
