import type { PathReference } from "../../plan/plan.ts";
import { extensionOf, isBinary, isProse, isSource } from "../../util/file-kinds.ts";
import { nameOf, withoutLeadingParents } from "../../util/paths.ts";
import type { Severity } from "../../verdict/schema.ts";
import { isAmongNewFiles } from "../excuses/path.ts";
import type { Scene } from "../scene.ts";
import { isTypoOf, type Suggestion, withoutExtension } from "../similar.ts";

interface Clues {
  isBareName: boolean;
  /** Its first folder is one of the repository's. */
  isAnchored: boolean;
  hasCounterpart: boolean;
  /** One typo away from a real path. */
  isSlip: boolean;
}

/** The severity of a missing path; undefined if it may not be meant to exist in this repository. */
export function severityOfMissing(
  reference: PathReference,
  nearest: Suggestion | undefined,
  scene: Scene,
): Severity | undefined {
  const clues = cluesTo(reference.subject, nearest, scene);
  if (clues.isBareName && isBinary(reference.subject)) return undefined;
  if (reference.certainty === "stated") return severityOfClaim(reference, clues, scene);
  return isWorthARemark(reference, clues, scene) ? "MINOR" : undefined;
}

function cluesTo(path: string, nearest: Suggestion | undefined, { index }: Scene): Clues {
  const [first = "", ...rest] = withoutLeadingParents(path).split("/");
  const [written, real] = [nameOf(path), nameOf(nearest?.name ?? "")];
  const isRespelled =
    extensionOf(written) === extensionOf(real) && written.toLowerCase() !== real.toLowerCase();
  return {
    isBareName: !path.includes("/"),
    isAnchored: rest.length > 0 && index.withName(first).some((found) => index.folders.has(found)),
    hasCounterpart: nearest?.isObvious === true,
    isSlip: isRespelled && isTypoOf(withoutExtension(written), withoutExtension(real)),
  };
}

function isWorthARemark(reference: PathReference, clues: Clues, scene: Scene): boolean {
  const { subject, intent, shape, edits } = reference;
  if (intent === "creates") {
    const isSaidNew = scene.products.makersOfPath(subject).some(({ certainty }) => certainty !== "hedged");
    return clues.isSlip && !clues.isBareName && !isSaidNew;
  }
  if (clues.isSlip) return true;
  if (shape !== "file" || isAmongNewFiles(reference, scene)) return false;
  return edits === true || clues.isAnchored || (clues.hasCounterpart && !clues.isBareName);
}

function severityOfClaim(reference: PathReference, clues: Clues, { index }: Scene): Severity | undefined {
  const { subject: path, shape, intent, edits, existing } = reference;
  if (shape !== "file") {
    if (!clues.isAnchored) return undefined;
    return edits && intent !== "deletes" ? "MAJOR" : "MINOR";
  }
  // Code that a plan only points to may be another project's.
  if (!edits && !clues.isAnchored) {
    if (!index.extensions().has(extensionOf(path))) return undefined;
    if (!existing || !isSource(path)) return "MINOR";
  }
  // Deleting a missing file is harmless, and a missing document is easily written.
  if (clues.hasCounterpart || intent === "deletes" || isProse(path)) return "MAJOR";
  // An absolute path may be another checkout's, and a bare `state.json` may be written at run time.
  return path.startsWith("/") || (clues.isBareName && !isSource(path)) ? "MAJOR" : "BLOCKER";
}
