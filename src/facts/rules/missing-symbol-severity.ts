import { pastedIn, type Step, type SymbolReference, stepAt } from "../../plan/plan.ts";
import { DISTINCTIVE } from "../../plan/symbols.ts";
import { memoize, unique } from "../../util/collections.ts";
import { isProse, isSource } from "../../util/file-kinds.ts";
import { folded } from "../../util/paths.ts";
import type { Severity } from "../../verdict/schema.ts";
import { capSeverity } from "../../verdict/severity.ts";
import type { RuleContext } from "../context.ts";
import { foreignOwnerOf } from "../exemptions/symbol.ts";
import { dependenciesIn } from "../manifests.ts";
import { isTypoOf, type Suggestion } from "../similar.ts";

const MIN_LOOSE_NAMES = 3;
const isVariable = (name: string) => /^[A-Z\d_]+$/.test(name);

/** Undefined if the name is as likely to be new, or a dependency's, as to be a mistake. */
export async function severityOfMissingSymbol(
  reference: SymbolReference,
  nearest: Suggestion | undefined,
  isDocumented: boolean,
  context: RuleContext,
): Promise<Severity | undefined> {
  const isForeign = (await foreignOwnerOf(reference, context)) !== undefined;
  if (reference.certainty === "stated" && !isForeign)
    return capSeverity(severityOfClaim(reference, nearest, isDocumented), {
      mayBeIntroduced:
        !reference.existing &&
        context
          .mentionsOfName(reference.name)
          .some(({ line, certainty }) => line < reference.line && certainty !== "stated"),
    });
  const { name, certainty, existing, file, intent } = reference;
  const isCall = context.mentionsOfName(name).some((mention) => mention.isCall);
  const isNearMiss = await isMisspelling(name, isCall, nearest, context);
  if (isForeign) return isNearMiss ? "MINOR" : undefined;
  const isNamedPlainly = certainty !== "hedged" && DISTINCTIVE.test(name) && !isVariable(name);
  const standing = isNamedPlainly
    ? await standingOf(reference, isDocumented && !isNearMiss, context)
    : undefined;
  const mayBeLibrarys = reference.isAdopted && !isNearMiss && (await hasLibraries(context));
  // Where no word says that it exists, a whole signature is how plans introduce a function.
  const mayBeSketch = reference.hasArguments && intent === "unclear" && !isNearMiss;
  if (standing === "there" && isCall && !mayBeLibrarys && !mayBeSketch) return "MAJOR";
  return standing || existing || isNearMiss || (file && !isVariable(name) && intent === "exists")
    ? "MINOR"
    : undefined;
}

/** Whether the plan treats a name as being in the repository, with no word that says so. */
async function standingOf(
  reference: SymbolReference,
  isDocumented: boolean,
  context: RuleContext,
): Promise<"there" | "perhaps" | undefined> {
  const { name, line, intent, isPresupposed } = reference;
  const mentions = context.mentionsOfName(name);
  const isIntroduced = mentions.some(
    (other) =>
      !other.isPresupposed &&
      other.intent !== "exists" &&
      isInNewCode(other.line, context) &&
      other.line <= line,
  );
  const dependencies = await dependenciesIn(context.tree);
  const words = context.plan.lines[line - 1]
    ?.toLowerCase()
    .replace(/`[^`]*[/(][^`]*`/g, "")
    .match(/[\w-]+/g);
  const namesDependency = words?.some((word) => dependencies.has(word));
  const missing = linesWithMissingSource(context);
  const mayDescribeNew =
    missing.has(line) || editsMissingSource(line, context) || (reference.isDescribed && missing.size > 0);
  if (isPresupposed) return isIntroduced || namesDependency || mayDescribeNew ? "perhaps" : "there";
  const mayBeNew = mentions.some(
    (other) => other.intent === "creates" || (other.isDescribed && !other.isPresupposed),
  );
  if (isIntroduced || mayBeNew || isDocumented || context.created.pasted.has(name)) return undefined;
  if (namesDependency) return undefined;
  // New files bring new uses of libraries.
  if (isInNewCode(line, context) && (intent !== "exists" || dependencies.size > 0)) return undefined;
  // Outside Go, a capital marks a class or a component, and most of those come from libraries.
  const isClass = /^[A-Z]/.test(name) && !context.index.extensions().has("go");
  return isClass || followsUnwrittenFile(line, context) || (await namesNewCodeLoosely(context))
    ? "perhaps"
    : "there";
}

/** Only in plain JavaScript is the list of built-in names anywhere near whole. */
async function hasLibraries({ tree, index }: RuleContext): Promise<boolean> {
  const hasOtherLanguage = [...index.extensions()].some(
    (ending) => isSource(`a.${ending}`) && !/^[cm]?[jt]sx?$/.test(ending),
  );
  return hasOtherLanguage || (await dependenciesIn(tree)).size > 0;
}

/** A name beside a file that is not there belongs to that file, which is new or another project's. */
const linesWithMissingSource = memoize(
  (context: RuleContext) => new Set(context.missingSources().map(({ line }) => line)),
);

/** The file is reported, and the names that the step expects in it are the same fault. */
function editsMissingSource(line: number, context: RuleContext): boolean {
  const step = stepAt(context.plan, line);
  return step !== undefined && stepsEditingMissingSource(context).has(step);
}

const stepsEditingMissingSource = memoize(
  (context: RuleContext) =>
    new Set(context.missingEditedSources().map(({ line }) => stepAt(context.plan, line))),
);

/** One unknown call in a sentence that says nothing of it is a mistake. Several are how that plan introduces code. */
const namesNewCodeLoosely = memoize(async ({ plan, words }: RuleContext) => {
  const loose = plan.references.flatMap((other) =>
    other.kind === "symbol" && other.isCall && other.intent === "unclear" && !other.doubt ? other.name : [],
  );
  const hits = await Promise.all(unique(loose).map((name) => words.occurrences(name)));
  return hits.filter((found) => found.every(({ path }) => isProse(path))).length >= MIN_LOOSE_NAMES;
});

function severityOfClaim(
  { existing, isCode, file, intent, name }: SymbolReference,
  nearest: Suggestion | undefined,
  isDocumented: boolean,
): Severity {
  // With no sign that it is code, it may be a setting, a column or a value that lives outside the repository.
  if (!isCode && !file && (!existing || isVariable(name) || isDocumented)) return "MINOR";
  if (nearest?.name.replace(/^_+/, "") === name) return "MINOR";
  if (nearest?.isObvious || intent === "deletes") return "MAJOR";
  return existing || (isCode && file) ? "BLOCKER" : "MAJOR";
}

/** Nearly the name of something that the repository defines. A plan that uses both names means two things. */
async function isMisspelling(
  name: string,
  isCall: boolean,
  nearest: Suggestion | undefined,
  context: RuleContext,
): Promise<boolean> {
  if (!nearest?.isObvious || !DISTINCTIVE.test(name)) return false;
  // A column or a JSON key often has a variable's name in another case.
  if (isTypoOf(name, nearest.name))
    return isCall || !folded(name).startsWith(folded(nearest.name).replace(/s$/, ""));
  if (!DISTINCTIVE.test(nearest.name) || context.mentionsOfName(nearest.name).length > 0) return false;
  return (await context.definitionOf(nearest.name)) !== undefined;
}

function isInNewCode(line: number, context: RuleContext): boolean {
  const steps = stepsWritingFiles(context);
  const step = stepAt(context.plan, line);
  return step ? steps.has(step) : steps.size > 0;
}

/** An earlier step writes a file without saying what is in it, so the name may come from there. */
function followsUnwrittenFile(line: number, context: RuleContext): boolean {
  const { plan } = context;
  const namesNothing = (step: Step) =>
    pastedIn(plan, step).length === 0 &&
    !plan.references.some((other) => other.kind === "symbol" && stepAt(plan, other.line) === step);
  return [...stepsWritingFiles(context)].some((step) => step && step.end < line && namesNothing(step));
}

const stepsWritingFiles = memoize((context: RuleContext) => {
  const fresh = context.missingSources().filter(({ intent }) => intent === "creates");
  return new Set(fresh.map(({ line }) => stepAt(context.plan, line)));
});
