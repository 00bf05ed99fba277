import type { PlanInTree } from "../code/plan-in-tree.ts";
import type { Reference } from "../plan/plan.ts";
import { groupBy, once, unique } from "../util/collections.ts";
import { extensionOf, isSource } from "../util/file-kinds.ts";
import { folderOf } from "../util/paths.ts";
import { type RuleResult, unchecked, wrongAmong } from "./rule.ts";

/** Matches a path into another checkout, such as `../billing/src/a.ts` or `/home/ann/billing/a.ts`. */
const OTHER_CHECKOUT = /^(?:\.\.|\/(?:Users|home)\/[^/]+)\/\w[^/]*\//;
const MIN_FILES_OF_FOLDER = 3;

/**
 * A plan may span repositories. A mistake is usually one file, so a whole missing folder or language suggests another
 * repository. Missing references then become unchecked, unless this tree has their folder or file, or they were
 * `reported` before. Returns the path that suggests the other repository.
 */
export function uncheckOtherRepository(
  results: RuleResult[],
  { planIndex, code, resolve }: PlanInTree,
  reported: string[],
) {
  const missing = wrongAmong(results).filter(({ rule }) => /^missing-(?:file|symbol|script)/.test(rule.id));
  const lacksFolder = (path: string) =>
    path.includes("/") && !resolve(path)[0] && !resolve(folderOf(path))[0];
  const named = missing[0] ? unique(planIndex.paths.map(({ subject }) => subject)).filter(lacksFolder) : [];
  const firstOf = (path: string) => path.slice(0, path.indexOf("/"));
  const byFirst = groupBy(named, firstOf);
  const extensions = once(() => new Set([...code.index.files.keys()].map(extensionOf)));
  const isForeign = (path: string) =>
    (isSource(path) && !extensions().has(extensionOf(path))) ||
    (!resolve(firstOf(path))[0] && (byFirst.get(firstOf(path))?.length ?? 0) >= MIN_FILES_OF_FOLDER);
  const missingSubjects = new Set(missing.map(({ reference }) => reference.subject));
  const foreignPath = named.find((path) => missingSubjects.has(path) && isForeign(path));
  const checkout = named.find((path) => OTHER_CHECKOUT.test(path));
  const isPlaced = (it: Reference) =>
    it.kind === "path"
      ? isSource(it.subject) && it.subject.includes("/") && !lacksFolder(it.subject)
      : "path" in it && it.path;
  const doubtful: RuleResult[] = missing
    .filter(({ id }) => !reported.includes(id))
    .filter(({ reference: it }) =>
      foreignPath ? !isPlaced(it) : checkout && it.kind === "path" && lacksFolder(it.subject),
    );
  for (const result of doubtful) result.outcome = unchecked("it may belong to another repository");
  return doubtful[0] && (foreignPath ?? checkout);
}
