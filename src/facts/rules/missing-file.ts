import { posix } from "node:path";
import { isSource } from "../../file-kinds.ts";
import type { PathReference } from "../../plan/plan.ts";
import { atMost, type Severity } from "../../verdict/finding.ts";
import { excuseForPath, siblingMaking } from "../excuses.ts";
import { nameOf } from "../path-index.ts";
import { CONFIRMED, type Rule, refuted, searched, unchecked } from "../rule.ts";
import type { Scene } from "../scene.ts";
import { isTypoOf, nearestPath, type Suggestion, withoutExtension } from "../similar.ts";

/** The plan builds on a file or folder that is not there. */
export const missingFile: Rule = {
  id: "missing-file",
  async judge(reference, scene) {
    if (reference.kind !== "path") return undefined;
    const path = reference.subject;
    const isMade = reference.intent === "creates";
    if (isMade && reference.certainty !== "hedged") return undefined;
    if (scene.resolve(path).length > 0 || isImportOfSource(reference, scene)) return CONFIRMED;
    if (isMade) return undefined;
    if (reference.intent === "unclear" && reference.certainty === "hedged")
      return unchecked("the plan does not claim that it exists");

    const excuse = await excuseForPath(reference, scene);
    if (excuse) return unchecked(excuse);
    const nearest = nearestPath(path, scene.index);
    let severity = severityOf(reference, nearest, scene);
    if (!severity) return unchecked("not found, but it may not be a path of this repository");

    const sibling = await siblingMaking(
      nameOf(path),
      (products) => products.makersOfPath(path).length > 0,
      scene,
    );
    if (sibling && !sibling.isDone) return unchecked(`${sibling.path} creates it`);
    if (sibling) severity = atMost(severity, "MAJOR");

    return refuted({
      severity,
      title: `\`${path}\` does not exist`,
      fix: nearest
        ? `${nearest.isObvious ? "Use" : "The nearest is"} \`${nearest.name}\`. If the ${noun(reference)} is new, say that the plan creates it.`
        : `Name the real ${noun(reference)}, or add a step that creates it.`,
      evidence: [
        searched(
          `No path in ${scene.tree.label} is or ends in ${path}. Git does not ignore it, and ${sibling ? `${sibling.path}, which created it, is already carried out` : "no step or sibling plan creates it"}.`,
        ),
      ],
    });
  },
};

const noun = ({ shape }: PathReference) => (shape === "folder" ? "folder" : "file");

/** `lib/cart` and `lib/cart.js` are how code imports `lib/cart.ts`. */
function isImportOfSource({ subject, shape, edits }: PathReference, scene: Scene): boolean {
  if (shape !== "unknown" && (edits || !subject.endsWith(".js"))) return false;
  const module = subject.replace(/\.js$/, "");
  return scene.index.withStem(withoutExtension(subject)).some((path) => `/${path}`.includes(`/${module}.`));
}

/** Nothing where the text may not mean a path of this repository at all. */
function severityOf(
  reference: PathReference,
  nearest: Suggestion | undefined,
  scene: Scene,
): Severity | undefined {
  const { subject: path, shape, certainty } = reference;
  const folder = posix.dirname(path);
  const isAnchored =
    folder !== "." &&
    scene.index.withName(path.split("/")[0] ?? "").some((found) => scene.index.folders.has(found));
  const hasFolder = folder !== "." && scene.resolve(folder).length > 0;
  const isTypo = nearest !== undefined && isTypoOf(nameOf(path), nameOf(nearest.name));

  if (certainty !== "stated") {
    if (shape !== "file") return hasFolder && isTypo ? "MINOR" : undefined;
    if (folder === ".") return isSource(path) ? "MINOR" : undefined;
    return isAnchored || nearest?.isObvious ? "MINOR" : undefined;
  }
  if (shape !== "file") return isAnchored ? "MAJOR" : undefined;
  // Deleting what is gone harms nothing, and a bare `state.json` may be written at run time.
  if (nearest?.isObvious || reference.intent === "deletes" || (folder === "." && !isSource(path)))
    return "MAJOR";
  return "BLOCKER";
}
