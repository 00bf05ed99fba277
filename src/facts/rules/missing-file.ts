import { posix } from "node:path";
import type { PlanInTree } from "../../code/plan-in-tree.ts";
import { nearestPath } from "../../code/similar.ts";
import { mayIntroducePath } from "../../plan/introductions.ts";
import { type PathReference, saysItExists } from "../../plan/plan.ts";
import { unique } from "../../util/collections.ts";
import { isProse, isSource } from "../../util/file-kinds.ts";
import { endsWithPath, folderOf, nameOf, withoutExtension } from "../../util/paths.ts";
import { confirmed, MAY_BE_INTRODUCED, type Rule, unchecked, wrong } from "../rule.ts";

const MAX_PLACES = 20;
/** Matches folders of build output, such as `dist/`. Plans often name them, but do not edit files there. */
const OUTPUT_FOLDER =
  /(?:^|\/)\.?(?:dist|build|out|target|bin|node_modules|coverage|venv|next|cache|te?mp|logs?|data)(?:\/|$)/;

/** The plan builds on a file or folder that is not there. */
export const missingFile: Rule = {
  id: "missing-file",
  async check(reference, tree, { siblings }) {
    if (reference.kind !== "path" || reference.intent === "creates") return undefined;
    const { subject: path, shape } = reference;
    const found = tree.resolve(path)[0] ?? moduleAt(reference, tree);
    if (found) return confirmed(`the tree has ${found}`);
    if (!saysItExists(reference)) return unchecked("no such path is there");
    const nearest = nearestPath(path, tree.code.index);
    const severity = severityOf(reference, nearest !== undefined, tree);
    if (!severity) return unchecked("not found, but it may not be a path of this repository");
    const exemption = (await exemptionOf(reference, tree)) ?? (await siblings.creating(reference, tree));
    if (exemption) return unchecked(exemption);

    const noun = shape === "file" ? "file" : "folder";
    const fix = nearest
      ? `The nearest is \`${nearest}\`. If the ${noun} is new, say that the plan creates it.`
      : `Name the real ${noun}, or add a step that creates it.`;
    const searched = `No path in ${tree.code.tree.label} is or ends in ${path}. Git does not ignore it, and no step or unfinished plan creates it.`;
    return wrong(severity, `\`${path}\` does not exist`, fix, searched);
  },
};

/** A path may be written as code imports it: `lib/cart` for `lib/cart.ts`, or `internal/cart.Total` in Go. */
function moduleAt({ subject, shape, intent }: PathReference, tree: PlanInTree): string | undefined {
  if (shape !== "unknown" && (intent === "edits" || !subject.endsWith(".js"))) return undefined;
  const module = subject.replace(/\.(?:js|[A-Z]\w*)$/, "").replace(/^(?:\.\.\/)+/, "");
  const files = tree.code.index.withStem(withoutExtension(subject));
  return tree.resolve(module)[0] ?? files.find((path) => `/${path}`.includes(`/${module}.`));
}

/** The severity of a missing path. Undefined if the path may not be meant to be in this repository. */
function severityOf(
  { subject: path, shape, intent, isLabelled }: PathReference,
  hasNear: boolean,
  tree: PlanInTree,
) {
  const isInKnownFolder = path.includes("/") && tree.resolve(folderOf(path)).length > 0;
  const isChanged = intent === "edits" || intent === "replaces";
  if (shape !== "file") return isChanged && isInKnownFolder && !path.startsWith("/") ? "MAJOR" : undefined;
  // Plans cite other projects' code by similar paths, so a cited file counts only if this tree has its folder.
  if (intent === "reads" && !tree.code.index.folders.has(folderOf(path))) return undefined;
  if (!isChanged && !(isSource(path) && path.includes("/") && (isInKnownFolder || hasNear))) return undefined;
  // A bare name may be a library, as in "Update `chart.js`", or the author's own file, as in "Update `MEMORY.md`".
  const isUnclear = !path.includes("/") && (!isSource(path) || /^[A-Za-z][a-z\d]*\.js$/.test(path));
  if (isUnclear && !hasNear)
    return isLabelled && !isProse(path) && !/^[A-Z].*\.js$/.test(path) ? "MAJOR" : undefined;
  // A missing document is easily written, and an absolute path may be another checkout's.
  const isHarmless = intent === "reads" || tree.planIndex.says(path, "deletes") || isProse(path);
  return hasNear || isHarmless || path.startsWith("/") ? "MAJOR" : "BLOCKER";
}

/** Why a path may be absent from the tree although the plan is right. */
async function exemptionOf(reference: PathReference, tree: PlanInTree): Promise<string | undefined> {
  const { planIndex, code, planPath } = tree;
  const { subject: path, within = [] } = reference;
  const isNew = (folder: string) => tree.resolve(folder).length === 0;
  if (isOutside(path, tree)) return "it is outside the repository";
  if (endsWithPath(path, nameOf(planPath))) return "it is the plan itself";
  if (isNew(path.split("/")[0] ?? "") && planIndex.linesWith(`@${path}`).length > 0)
    return "it names a package";
  const other = within.find(
    (folder) => isOutside(`${folder}/file`, tree) || isNew(folder.split("/")[0] || folder),
  );
  if (other) return `its section is about ${other}, which is no folder of this repository`;
  if (mayIntroducePath(reference, planIndex, isNew)) return MAY_BE_INTRODUCED;

  // The path may be relative to a package that has its first folder, or else to a folder that the plan names.
  const packages = path.includes("/") ? code.index.withName(path.split("/")[0] ?? "").map(folderOf) : [];
  const named = planIndex.folders.map(({ subject }) => subject).filter((it) => !OUTPUT_FOLDER.test(it));
  const roots = code.index.folders.has(folderOf(path)) ? [] : packages.length > 0 ? packages : unique(named);
  const places = [path, ...planIndex.fullerSpellings(path), ...roots.map((root) => posix.join(root, path))];
  return (await Promise.all(places.slice(0, MAX_PLACES).map((place) => code.whyHidden(place)))).find(Boolean);
}

function isOutside(path: string, { code, planPath, resolve }: PlanInTree): boolean {
  if (path.startsWith("../")) return !code.index.folders.has(posix.join(folderOf(planPath), folderOf(path)));
  // An absolute path is in this repository if its folder ends in one of the tree's, two or more levels deep.
  return path.startsWith("/") ? !resolve(folderOf(path))[0]?.includes("/") : /^(?:\.git|~)\//.test(path);
}
