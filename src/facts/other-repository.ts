import type { PlanInTree } from "../code/plan-in-tree.ts";
import type { Reference } from "../plan/plan.ts";
import { groupBy, once, unique } from "../util/collections.ts";
import { extensionOf, isSource } from "../util/file-kinds.ts";
import { folderOf } from "../util/paths.ts";
import { type RuleResult, refutedAmong, unchecked } from "./rule.ts";

const OTHER_CHECKOUT = /^(?:\.\.|\/(?:Users|home)\/[^/]+)\/\w[^/]*\//;
const MIN_FILES_OF_FOLDER = 3;

/**
 * A plan may span repositories. A slip is one file, not a whole folder or a language that the tree lacks. If there is
 * such a sign, what is missing stays refuted only where the tree has its folder or its file, or where it was
 * `reported` before the sign came. Returns the sign.
 */
export function spareOtherRepository(
  results: RuleResult[],
  { claims, code, resolve }: PlanInTree,
  reported: string[],
) {
  const missing = refutedAmong(results).filter(({ rule }) => /^missing-(?:file|symbol|script)/.test(rule.id));
  const lacksFolder = (path: string) =>
    path.includes("/") && !resolve(path)[0] && !resolve(folderOf(path))[0];
  const named = missing[0] ? unique(claims.paths.map(({ subject }) => subject)).filter(lacksFolder) : [];
  const firstOf = (path: string) => path.slice(0, path.indexOf("/"));
  const byFirst = groupBy(named, firstOf);
  const extensions = once(() => new Set([...code.index.files.keys()].map(extensionOf)));
  const isForeign = (path: string) =>
    (isSource(path) && !extensions().has(extensionOf(path))) ||
    (!resolve(firstOf(path))[0] && (byFirst.get(firstOf(path))?.length ?? 0) >= MIN_FILES_OF_FOLDER);
  const missingSubjects = new Set(missing.map(({ reference }) => reference.subject));
  const sign = named.find((path) => missingSubjects.has(path) && isForeign(path));
  const checkout = named.find((path) => OTHER_CHECKOUT.test(path));
  const isPlaced = (it: Reference) =>
    it.kind === "path"
      ? isSource(it.subject) && it.subject.includes("/") && !lacksFolder(it.subject)
      : "path" in it && it.path;
  const spared: RuleResult[] = missing
    .filter(({ id }) => !reported.includes(id))
    .filter(({ reference: it }) =>
      sign ? !isPlaced(it) : checkout && it.kind === "path" && lacksFolder(it.subject),
    );
  for (const result of spared) result.outcome = unchecked("it may belong to another repository");
  return spared[0] && (sign ?? checkout);
}
