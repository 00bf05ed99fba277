import type { PathReference } from "../../plan/plan.ts";
import { extensionOf, isBinary, isProse, isSource } from "../../util/file-kinds.ts";
import { folderOf, nameOf, withoutExtension, withoutLeadingParents } from "../../util/paths.ts";
import type { Severity } from "../../verdict/schema.ts";
import type { RuleContext } from "../context.ts";
import { isAmongNewFiles } from "../exemptions/path.ts";
import { isTypoOf, type Suggestion } from "../similar.ts";

interface PathTraits {
  isBareName: boolean;
  /** Its first folder is one of the repository's. */
  hasKnownRoot: boolean;
  hasObviousMatch: boolean;
  /** One typo away from a real path. */
  isTypo: boolean;
}

const PRODUCT =
  /^(?:Next|Node|Vue|Nuxt|Nest|React|Angular|Ember|Alpine|Solid|Express|Three|Chart|D3|Moment|Day|(?:Next)?Auth|PDF)\.js$/;
/** Another product, or a component in a project that names its files so. */
const CAPITALISED = /^[A-Z][a-z\d]*\.js$/;

/** The severity of a missing path; undefined if it may not be meant to exist in this repository. */
export function severityOfMissing(
  reference: PathReference,
  nearest: Suggestion | undefined,
  context: RuleContext,
): Severity | undefined {
  const traits = traitsOf(reference.subject, nearest, context);
  if (traits.isBareName && isBinary(reference.subject)) return undefined;
  if (PRODUCT.test(reference.subject) && !traits.hasObviousMatch) return undefined;
  if (CAPITALISED.test(reference.subject) && !traits.hasObviousMatch && reference.certainty === "stated")
    return [...context.index.files.keys()].some((path) => /(?:^|\/)[A-Z]\w*\.jsx?$/.test(path))
      ? "MAJOR"
      : "MINOR";
  if (reference.certainty === "stated") return severityOfClaim(reference, traits, context);
  if (context.created.creationsOfPath(reference.subject).some(({ certainty }) => certainty !== "hedged"))
    return undefined;
  return isWorthReporting(reference, traits, context) ? "MINOR" : undefined;
}

function traitsOf(path: string, nearest: Suggestion | undefined, { index }: RuleContext): PathTraits {
  const [first = "", ...rest] = withoutLeadingParents(path).split("/");
  const [written, real] = [nameOf(path), nameOf(nearest?.name ?? "")];
  const isRespelled =
    extensionOf(written) === extensionOf(real) && written.toLowerCase() !== real.toLowerCase();
  return {
    isBareName: !path.includes("/"),
    hasKnownRoot: rest.length > 0 && index.withName(first).some((found) => index.folders.has(found)),
    hasObviousMatch: nearest?.isObvious === true,
    isTypo: isRespelled && isTypoOf(withoutExtension(written), withoutExtension(real)),
  };
}

function isWorthReporting(reference: PathReference, traits: PathTraits, context: RuleContext): boolean {
  const { intent, shape, edits } = reference;
  if (intent === "creates") return traits.isTypo && !traits.isBareName;
  if (traits.isTypo) return true;
  if (intent === "unclear") return traits.hasObviousMatch && !traits.isBareName && shape === "file";
  if (shape !== "file" || isAmongNewFiles(reference, context)) return false;
  return edits === true || traits.hasKnownRoot || (traits.hasObviousMatch && !traits.isBareName);
}

function severityOfClaim(
  reference: PathReference,
  traits: PathTraits,
  { index }: RuleContext,
): Severity | undefined {
  const { subject: path, shape, intent, edits, existing } = reference;
  if (shape !== "file") {
    if (!traits.hasKnownRoot) return undefined;
    return edits && intent !== "deletes" ? "MAJOR" : "MINOR";
  }
  // Code that a plan only points to may be another project's.
  if (!edits && !traits.hasKnownRoot) {
    if (!index.extensions().has(extensionOf(path))) return undefined;
    if (!existing || !isSource(path)) return "MINOR";
  }
  if (!edits && reference.isInferred && index.endingIn(folderOf(path)).length === 0) return "MINOR";
  // A document with no folder is as often the author's own, such as an agent's notes.
  if (traits.isBareName && isProse(path) && !traits.hasObviousMatch) return "MINOR";
  // Deleting a missing file is harmless, and a missing document is easily written.
  if (traits.hasObviousMatch || intent === "deletes" || isProse(path)) return "MAJOR";
  // An absolute path may be another checkout's, and a bare `state.json` may be written at run time.
  return path.startsWith("/") || (traits.isBareName && !isSource(path)) ? "MAJOR" : "BLOCKER";
}
