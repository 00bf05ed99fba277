import { posix } from "node:path";
import type { PathReference } from "../../plan/plan.ts";
import { endsWithPath, nameOf } from "../path-index.ts";
import { MADE_BY_PLAN } from "../rule.ts";
import type { Scene } from "../scene.ts";

const MOST_PLACES = 20;
/** Ignored everywhere and named often, but never a place to edit files in. */
const OUTPUT_FOLDER =
  /(?:^|\/)\.?(?:dist|build|out|target|bin|node_modules|coverage|venv|next|cache|te?mp|logs?|data)(?:\/|$)/;

/** Why a path may be absent from the tree although the plan is right. */
export async function excuseForPath(reference: PathReference, scene: Scene): Promise<string | undefined> {
  const path = reference.subject;
  if (isOutside(path, scene)) return "it lies outside the repository";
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

function isOutside(path: string, { planPath, index }: Scene): boolean {
  if (!path.startsWith("../")) return /^(?:\/|\.git\/)/.test(path);
  return !index.folders.has(posix.dirname(posix.join(posix.dirname(planPath), path)));
}

/** A folder that is copied, moved or generated brings files that the plan never lists. */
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
