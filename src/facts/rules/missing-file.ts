import type { PathReference } from "../../plan/plan.ts";
import { QUALIFIERS } from "../../plan/vocabulary.ts";
import { withoutExtension } from "../../util/paths.ts";
import { capSeverity } from "../../verdict/severity.ts";
import { isCarriedOut } from "../carried-out.ts";
import type { RuleContext } from "../context.ts";
import { mayBeCreatedEarlier, pathExemption } from "../exemptions/path.ts";
import { siblingCreatingPath } from "../exemptions/sibling.ts";
import { confirmed, type Rule, refuted, searched, unchecked } from "../rule.ts";
import { nearestPath } from "../similar.ts";
import { severityOfMissing } from "./missing-file-severity.ts";

/** The plan builds on a file or folder that is not there. */
export const missingFile: Rule = {
  id: "missing-file",
  async check(reference, context) {
    if (reference.kind !== "path") return undefined;
    const { subject: path, intent, certainty } = reference;
    if (intent === "creates" && certainty !== "hedged") return undefined;
    const [found] = context.resolve(path);
    if (found) return confirmed(`the tree has ${found}`);
    if (isImportOfSource(reference, context)) return confirmed("it is how code imports a file of the tree");
    if (reference.isDenied || (intent === "unclear" && !reference.doubt))
      return unchecked("the plan does not claim that it exists");
    // Where the plan also gives the full path, only that is reported.
    if (certainty !== "stated" && context.fullerSpellings(path).length > 0) return undefined;

    const exemption = intent === "creates" ? undefined : await pathExemption(reference, context);
    if (exemption) return unchecked(exemption);
    const nearest = nearestPath(path, context.index);
    const severity = severityOfMissing(reference, nearest, context);
    if (!severity) return unchecked("not found, but it may not be a path of this repository");
    const sibling = await siblingCreatingPath(path, context);
    if (sibling && (!sibling.caps || (sibling.caps.listedBySibling && certainty !== "stated")))
      return unchecked(`${sibling.path} creates it`);

    const noun = reference.shape === "folder" ? "folder" : "file";
    const isDone = intent === "deletes" && (await isCarriedOut(reference.line, context));
    const plans = sibling
      ? `${sibling.path} names it too, but is not about to create it`
      : "no step or sibling plan creates it";
    return refuted({
      severity: capSeverity(severity, {
        inferred: reference.isInferred,
        doubtedElsewhere: context.mentionsOf(path).some((other) => isDoubted(other, context)),
        explainedByPlan: isDone || mayBeCreatedEarlier(reference, context),
        ...sibling?.caps,
      }),
      title: `\`${path}\` does not exist`,
      fix: nearest
        ? `${nearest.isObvious ? "Use" : "The nearest is"} \`${nearest.name}\`. If the ${noun} is new, say that the plan creates it.`
        : `Name the real ${noun}, or add a step that creates it.`,
      evidence: [
        searched(
          `No path in ${context.tree.label} is or ends in ${path}. Git does not ignore it, and ${plans}.`,
        ),
      ],
    });
  },
};

/** `lib/cart` and `lib/cart.js` are how code imports `lib/cart.ts`. */
function isImportOfSource({ subject, shape, edits }: PathReference, context: RuleContext): boolean {
  if (shape !== "unknown" && (edits || !subject.endsWith(".js"))) return false;
  // Go writes a package's symbol as `internal/cart.Total`.
  if (context.resolve(subject.replace(/\.[A-Z]\w*$/, "")).length > 0) return true;
  const module = subject.replace(/\.js$/, "").replace(/^(?:\.\.\/)+/, "");
  return context.index.withStem(withoutExtension(subject)).some((path) => `/${path}`.includes(`/${module}.`));
}

/** "`a.ts` (path may differ)". Further on in its sentence, "if it exists" may be about something else. */
function isDoubted({ doubt, subject, line }: PathReference, { plan }: RuleContext): boolean {
  const after = doubt && plan.lines[line - 1]?.split(subject)[1];
  return /^\W+$/.test(QUALIFIERS.condition.lastIn(after || "")?.before ?? "");
}
