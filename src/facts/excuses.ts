import { posix } from "node:path";
import { unique } from "../collections.ts";
import { type PathReference, type Plan, type Reference, stepAt } from "../plan/plan.ts";
import { endsWithPath, nameOf } from "./path-index.ts";
import { Products } from "./products.ts";
import type { Scene } from "./scene.ts";

/** Why a path may be absent from the tree although the plan is right. */
export async function excuseForPath(reference: PathReference, scene: Scene): Promise<string | undefined> {
  const path = reference.subject;
  if (/^(?:\/|\.\.\/|\.git\/)/.test(path) && !isLinkIntoTree(path, scene))
    return "it lies outside the repository";
  if (endsWithPath(path, nameOf(scene.planPath))) return "it is the plan itself";
  if (scene.products.makersOfPath(path).some((maker) => makes(maker, reference, scene.plan)))
    return "the plan creates it";
  if (isInNewFolder(path, scene.products, scene)) return "the plan creates its folder";

  const places = placesOf(path, scene);
  const opaque = places.map((place) => scene.opaqueParentOf(place)).find(Boolean);
  if (opaque) return `it may lie in the submodule or symlink ${opaque}`;
  const ignored = await Promise.all(places.map((place) => scene.isIgnored(place)));
  return ignored.includes(true) ? "git ignores it" : undefined;
}

function isLinkIntoTree(path: string, { planPath, index }: Scene): boolean {
  return (
    path.startsWith("../") && index.folders.has(posix.dirname(posix.join(posix.dirname(planPath), path)))
  );
}

/** A mere listing ("Test:", `files_modified`) outweighs a plain "Modify" only from an earlier step. */
export function makes(maker: Reference, use: Reference, plan: Plan): boolean {
  if (maker.certainty !== "hedged" || use.certainty !== "stated") return true;
  const step = stepAt(plan, maker.line);
  return maker.line < use.line && step !== undefined && step !== stepAt(plan, use.line);
}

/** A folder that is copied, moved or generated brings files that the plan never lists. */
function isInNewFolder(path: string, products: Products, scene: Scene): boolean {
  return products.paths.some(
    ({ subject, shape, certainty }) =>
      endsWithPath(posix.dirname(subject), path) ||
      `/${subject}`.includes(`/${path}/`) ||
      (shape !== "file" &&
        certainty !== "hedged" &&
        `/${path}`.includes(`/${subject}/`) &&
        !scene.index.has(subject)),
  );
}

/** Where the path may lie: at the root, in a package that has its first folder, or in a folder that the plan names. */
function placesOf(path: string, scene: Scene): string[] {
  const [first = ""] = path.split("/");
  const packages = scene.index
    .withName(first)
    .slice(0, 20)
    .map((folder) => posix.join(posix.dirname(folder), path));
  if (path.includes("/") && packages.length > 0) return [path, ...packages];
  const named = scene.plan.references.filter((other) => other.kind === "path" && other.shape === "folder");
  const roots = unique(named.map(({ subject }) => subject)).slice(0, 20);
  return [path, ...roots.map((root) => posix.join(root, path))];
}

export interface SiblingExcuse {
  path: string;
  /** Its other files are there, so what it made was probably removed since. */
  isDone: boolean;
}

/** The sibling plan that creates a path or a name, preferring one that is still to be carried out. */
export async function siblingMaking(
  name: string,
  isMade: (products: Products) => boolean,
  scene: Scene,
): Promise<SiblingExcuse | undefined> {
  const makers = (await scene.siblings.mentioning(name)).filter(({ plan }) => isMade(Products.of(plan)));
  const excuses = makers.map(({ path, plan }) => {
    const { promised, present } = scene.progressOf(plan);
    return { path, isDone: present > promised / 2 };
  });
  return excuses.find(({ isDone }) => !isDone) ?? excuses[0];
}
