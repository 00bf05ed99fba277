import type { PathReference } from "../../plan/plan.ts";
import { capSeverity } from "../../verdict/severity.ts";
import { isCarriedOut } from "../carried-out.ts";
import { excuseForPath, mayBeMadeEarlier } from "../excuses/path.ts";
import { siblingCreatingPath } from "../excuses/sibling.ts";
import { CONFIRMED, type Rule, refuted, searched, unchecked } from "../rule.ts";
import type { Scene } from "../scene.ts";
import { nearestPath, withoutExtension } from "../similar.ts";
import { severityOfMissing } from "./missing-file-severity.ts";

/** The plan builds on a file or folder that is not there. */
export const missingFile: Rule = {
  id: "missing-file",
  async judge(reference, scene) {
    if (reference.kind !== "path") return undefined;
    const { subject: path, intent, certainty } = reference;
    if (intent === "creates" && certainty !== "hedged") return undefined;
    if (scene.resolve(path).length > 0 || isImportOfSource(reference, scene)) return CONFIRMED;
    if (intent === "unclear") return unchecked("the plan does not claim that it exists");
    // Where the plan also gives the full path, only that is reported.
    if (certainty !== "stated" && scene.fullerSpellings(path).length > 0) return undefined;

    const excuse = intent === "creates" ? undefined : await excuseForPath(reference, scene);
    if (excuse) return unchecked(excuse);
    const nearest = nearestPath(path, scene.index);
    const severity = severityOfMissing(reference, nearest, scene);
    if (!severity) return unchecked("not found, but it may not be a path of this repository");
    const sibling = await siblingCreatingPath(path, scene);
    if (sibling && (!sibling.caps || (sibling.caps.listedBySibling && certainty !== "stated")))
      return unchecked(`${sibling.path} creates it`);

    const noun = reference.shape === "folder" ? "folder" : "file";
    const isDone = intent === "deletes" && (await isCarriedOut(reference.line, scene));
    const plans = sibling
      ? `${sibling.path} names it too, but is not about to create it`
      : "no step or sibling plan creates it";
    return refuted({
      severity: capSeverity(severity, {
        explainedByPlan: isDone || mayBeMadeEarlier(reference, scene),
        ...sibling?.caps,
      }),
      title: `\`${path}\` does not exist`,
      fix: nearest
        ? `${nearest.isObvious ? "Use" : "The nearest is"} \`${nearest.name}\`. If the ${noun} is new, say that the plan creates it.`
        : `Name the real ${noun}, or add a step that creates it.`,
      evidence: [
        searched(
          `No path in ${scene.tree.label} is or ends in ${path}. Git does not ignore it, and ${plans}.`,
        ),
      ],
    });
  },
};

/** `lib/cart` and `lib/cart.js` are how code imports `lib/cart.ts`. */
function isImportOfSource({ subject, shape, edits }: PathReference, scene: Scene): boolean {
  if (shape !== "unknown" && (edits || !subject.endsWith(".js"))) return false;
  // Go writes a package's symbol as `internal/cart.Total`.
  if (scene.resolve(subject.replace(/\.[A-Z]\w*$/, "")).length > 0) return true;
  const module = subject.replace(/\.js$/, "").replace(/^(?:\.\.\/)+/, "");
  return scene.index.withStem(withoutExtension(subject)).some((path) => `/${path}`.includes(`/${module}.`));
}
