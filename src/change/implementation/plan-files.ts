import { type PathReference, type Plan, stepAt, unitsOfWork } from "../../plan/plan.ts";
import { QUALIFIERS } from "../../plan/vocabulary.ts";
import { groupBy, memoize, unique } from "../../util/collections.ts";
import { eitherEndsWith, folded, hasCommonName, nameOf, stemOf } from "../../util/paths.ts";
import type { ImplementationJob } from "./job.ts";

type Exists = (path: string) => boolean;

/** Those of `paths` that a step says it creates, changes or deletes. */
export function documentsEditedBy(plan: Plan, paths: string[]): string[] {
  const steps = unitsOfWork(plan);
  const promised = pathsIn(plan).filter(
    ({ line, edits, editsInside, intent, certainty }) =>
      stepAt({ steps }, line) && (edits || editsInside || (intent === "creates" && certainty === "stated")),
  );
  return paths.filter((path) => promised.some(({ subject }) => eitherEndsWith(path, subject)));
}

/** Those of `paths` that a plan names, except to rule them out. A name that `exists` as written means only that file. */
export function filesNamedBy(
  { planToVerify }: Pick<ImplementationJob, "planToVerify">,
  paths: string[],
  exists: Exists = () => false,
): string[] {
  return planToVerify && "plan" in planToVerify
    ? paths.filter((path) => fileMatcherOf(planToVerify.plan)(path, exists))
    : [];
}

const fileMatcherOf = memoize((plan: Plan) => {
  const isRuledOut = ({ certainty, line, subject }: PathReference) =>
    certainty === "hedged" &&
    (plan.nonGoals.some((text) => text.includes(subject)) ||
      QUALIFIERS.negation.test(plan.lines[line - 1]?.split(subject)[0]?.slice(-30) ?? ""));
  const named = pathsIn(plan).filter((reference) => !isRuledOut(reference));
  const byName = groupBy(named, ({ subject }) => nameOf(subject));
  const symbols = plan.references
    .flatMap((reference) => (reference.kind === "symbol" ? [reference.name, reference.owner ?? ""] : []))
    .filter((name) => /[A-Z_]/.test(name));
  const imports = named.filter(({ shape }) => shape === "unknown").map(({ subject }) => nameOf(subject));
  const modules = new Set([...symbols, ...imports].map(folded));
  // A folder stands for what it holds, unless the plan goes on to say which files those are.
  const folders = named.filter(
    ({ subject, shape, intent, certainty, edits }) =>
      shape !== "file" &&
      (intent === "deletes" ||
        ((edits || (intent === "creates" && certainty !== "hedged")) &&
          !named.some((other) => other.subject.startsWith(`${subject}/`)))),
  );
  const pasted = plan.fences.flatMap(({ code }) => code).join("\n");
  const means = (subject: string, path: string, exists: Exists) =>
    subject === path ||
    (eitherEndsWith(path, subject) && !exists(subject) && (subject.includes("/") || !hasCommonName(subject)));
  return (path: string, exists: Exists) =>
    (byName.get(nameOf(path)) ?? []).some(({ subject }) => means(subject, path, exists)) ||
    modules.has(folded(stemOf(path))) ||
    folders.some(({ subject }) => `/${path}`.includes(`/${subject}/`)) ||
    (path.includes("/") && pasted.includes(path));
});

function pathsIn({ references }: Plan): PathReference[] {
  return references.filter((reference) => reference.kind === "path");
}

/**
 * Whether a change seems to implement a plan. Old plans also name often-edited files, so the change must
 * add one of the plan's files or, if the plan creates none, edit most of them.
 */
export function seemsImplemented(plan: Plan, shared: string[], added: string[]): boolean {
  if (shared.some((path) => added.includes(path))) return true;
  const { steps } = plan;
  const files = pathsIn(plan).filter(({ shape }) => shape === "file");
  if (steps.length > 0 && steps.every(({ isTicked }) => isTicked)) return false;
  if (files.some(({ intent, certainty }) => intent === "creates" && certainty === "stated")) return false;
  const edited = unique(files.filter(({ edits }) => edits).map(({ subject }) => subject));
  const touched = edited.filter((subject) => shared.some((path) => eitherEndsWith(path, subject)));
  return touched.length > edited.length / 2;
}
