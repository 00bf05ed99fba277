import { posix } from "node:path";
import { type PathReference, stepAt } from "../../plan/plan.ts";
import { memoize } from "../../util/collections.ts";
import { isTest } from "../../util/file-kinds.ts";
import { endsWithPath, folded, nameOf, stemOf } from "../../util/paths.ts";
import { MADE_BY_PLAN } from "../rule.ts";
import type { Scene } from "../scene.ts";

const MOST_PLACES = 20;
/** Often ignored and often named, but not a place where files are edited. */
const OUTPUT_FOLDER =
  /(?:^|\/)\.?(?:dist|build|out|target|bin|node_modules|coverage|venv|next|cache|te?mp|logs?|data)(?:\/|$)/;

/** Why a path may be absent from the tree although the plan is right. */
export async function excuseForPath(reference: PathReference, scene: Scene): Promise<string | undefined> {
  const path = reference.subject;
  if (isOutside(reference, scene)) return "it lies outside the repository";
  if (endsWithPath(path, nameOf(scene.planPath))) return "it is the plan itself";
  if (scene.products.makesFor(reference)) return MADE_BY_PLAN;

  return spellingsOf(path, scene).some((spelling) => isInNewFolder(spelling, scene))
    ? "the plan creates its folder"
    : whyHidden(path, scene);
}

/** Why the tree would not show a path even if it exists. */
export async function whyHidden(path: string, scene: Scene): Promise<string | undefined> {
  const places = [...spellingsOf(path, scene), ...placesOf(path, scene)];
  const opaque = places.map((place) => scene.index.opaqueParentOf(place)).find(Boolean);
  if (opaque) return `it may lie in the submodule or symlink ${opaque}`;
  const ignored = await Promise.all(places.map((place) => scene.isIgnored(place)));
  return ignored.includes(true) ? "git ignores it" : undefined;
}

function spellingsOf(path: string, scene: Scene): string[] {
  return [path, ...scene.fullerSpellings(path).slice(0, MOST_PLACES)];
}

function isOutside({ subject: path, edits }: PathReference, scene: Scene): boolean {
  const folder = posix.dirname(path);
  if (path.startsWith("../"))
    return !scene.index.folders.has(posix.join(posix.dirname(scene.planPath), folder));
  // An absolute path is in this repository if it ends in one of its folders, two or more levels deep.
  if (path.startsWith("/")) return !edits || !scene.resolve(folder)[0]?.includes("/");
  return path.startsWith(".git/");
}

/** Whether earlier text may create the path, in words that cannot be read for certain. */
export function mayBeMadeEarlier({ subject, line }: PathReference, scene: Scene): boolean {
  const { plan, products } = scene;
  if (plan.generatorLine !== undefined && plan.generatorLine <= line) return true;
  // "Create a `TaxBadge` component", "Create `tax.ts` and its test"
  const stem = folded(stemOf(subject).replace(/^test_|_(?:test|spec)$|Tests?$/, ""));
  if (products.stems.has(stem) && (isTest(subject) || products.makersOfName(stemOf(subject)).length > 0))
    return true;
  const [first] = scene.mentionsOf(subject);
  const step = first && stepAt(plan, first.line);
  return (
    first?.standing === "unexplained" && first.certainty !== "stated" && step !== undefined && step.end < line
  );
}

/** A bare list in which a nearby item is missing too probably lists new files, whatever its language. */
export function isAmongNewFiles({ standing, line }: PathReference, scene: Scene): boolean {
  return (
    standing === "listed" && [-2, -1, 1, 2].some((offset) => linesListingMissing(scene).has(line + offset))
  );
}

const linesListingMissing = memoize((scene: Scene) => {
  const listed = scene.namedPaths().filter(({ standing }) => standing === "listed");
  return new Set(listed.filter(({ subject }) => scene.resolve(subject).length === 0).map(({ line }) => line));
});

/** A folder that is copied, moved or generated contains files that the plan never lists. */
function isInNewFolder(path: string, { products, index }: Scene): boolean {
  const holds = (folder: string, inner: string) => `/${inner}`.includes(`/${folder}/`);
  return products.paths.some(
    ({ subject, shape, certainty }) =>
      holds(path, subject) ||
      (shape !== "file" && certainty !== "hedged" && holds(subject, path) && !index.has(subject)),
  );
}

/** Where else the path may lie: in a package that has its first folder, or else in a folder that the plan names. */
function placesOf(path: string, scene: Scene): string[] {
  const { index } = scene;
  if (index.folders.has(posix.dirname(path))) return [];
  const firstFolders = path.includes("/") ? index.withName(path.split("/")[0] ?? "") : [];
  const packages = firstFolders.map((folder) => posix.dirname(folder));
  const roots =
    packages.length > 0 ? packages : scene.namedFolders().filter((folder) => !OUTPUT_FOLDER.test(folder));
  return roots.slice(0, MOST_PLACES).map((root) => posix.join(root, path));
}
