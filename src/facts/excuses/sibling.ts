import type { Reference } from "../../plan/plan.ts";
import { nameOf } from "../../util/paths.ts";
import type { CapReasons } from "../../verdict/severity.ts";
import { Products } from "../products.ts";
import type { Scene } from "../scene.ts";

/** Another plan that creates, or may create, a missing path or name. */
interface SiblingMatch {
  path: string;
  /** Absent if the sibling is about to create it. Otherwise the finding stands, with these caps. */
  caps?: CapReasons;
}

export function siblingCreatingPath(path: string, scene: Scene) {
  return bestMatch(nameOf(path), scene, (products) => {
    const creations = products.makersOfPath(path);
    return creations.some(isDefinite) ? "creates" : creations.length > 0 && "lists";
  });
}

export function siblingCreatingName(name: string, scene: Scene) {
  return bestMatch(
    name,
    scene,
    (products) => (products.defined.has(name) || products.makersOfName(name).some(isDefinite)) && "creates",
  );
}

const isDefinite = (creation: Reference) =>
  creation.certainty !== "hedged" || (creation.kind === "path" && creation.standing === "declared");

async function bestMatch(
  name: string,
  scene: Scene,
  actionOf: (products: Products) => "creates" | "lists" | false,
): Promise<SiblingMatch | undefined> {
  const matches = (await scene.siblings.mentioning(name)).flatMap(({ path, plan }): SiblingMatch[] => {
    const action = actionOf(Products.of(plan));
    if (!action) return [];
    const { promised, present } = scene.progressOf(plan);
    // If most of its files exist, the sibling was carried out, and this one was probably removed since.
    if (present > promised / 2) return [{ path, caps: { createdByFinishedSibling: true } }];
    return [action === "lists" ? { path, caps: { listedBySibling: true } } : { path }];
  });
  return matches.find(({ caps }) => !caps) ?? matches.find(({ caps }) => caps?.listedBySibling) ?? matches[0];
}
