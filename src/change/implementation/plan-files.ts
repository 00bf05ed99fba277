import { isEdit, isWork, type Plan, stepAt, unitsOfWork } from "../../plan/plan.ts";
import { PlanIndex } from "../../plan/plan-index.ts";
import { promisesIn } from "../../plan/promises.ts";
import { isMost } from "../../progress/progress.ts";
import { groupBy, memoize } from "../../util/collections.ts";
import { eitherEndsWith, folded, hasCommonName, nameOf, stemOf } from "../../util/paths.ts";
import type { ImplementationJob } from "./job.ts";

type Exists = (path: string) => boolean;

/** The `paths` that a step says it creates, changes or deletes. */
export function documentsEditedBy(plan: Plan, paths: string[]): string[] {
  const steps = unitsOfWork(plan);
  const promised = PlanIndex.of(plan).paths.filter(
    (reference) => stepAt({ steps }, reference.line) && isWork(reference),
  );
  return paths.filter((path) => promised.some(({ subject }) => eitherEndsWith(path, subject)));
}

/** The `paths` that a plan names, other than as a non-goal. A name that `exists` as written means only that file. */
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
  const named = PlanIndex.of(plan).paths.filter(
    (reference) => isWork(reference) || !plan.nonGoals.some((text) => text.includes(reference.subject)),
  );
  const byName = groupBy(named, ({ subject }) => nameOf(subject));
  const symbols = plan.references
    .flatMap((reference) => (reference.kind === "symbol" ? [reference.name, reference.owner ?? ""] : []))
    .filter((name) => /[A-Z_]/.test(name));
  const imports = named.filter(({ shape }) => shape === "unknown").map(({ subject }) => nameOf(subject));
  const modules = new Set([...symbols, ...imports].map(folded));
  // Naming a folder names all its files, unless the plan also names particular files in it.
  const folders = named.filter(
    (folder) =>
      folder.shape !== "file" &&
      (folder.intent === "deletes" ||
        (isWork(folder) && !named.some(({ subject }) => subject.startsWith(`${folder.subject}/`)))),
  );
  const pasted = plan.blocks.flatMap(({ code }) => code).join("\n");
  const means = (subject: string, path: string, exists: Exists) =>
    subject === path ||
    (eitherEndsWith(path, subject) && !exists(subject) && (subject.includes("/") || !hasCommonName(subject)));
  return (path: string, exists: Exists) =>
    (byName.get(nameOf(path)) ?? []).some(({ subject }) => means(subject, path, exists)) ||
    modules.has(folded(stemOf(path))) ||
    folders.some(({ subject }) => `/${path}`.includes(`/${subject}/`)) ||
    (path.includes("/") && pasted.includes(path));
});

/**
 * Whether a change seems to implement a plan. Old plans also name often-edited files, so the change must
 * add one of the plan's files or, if the plan creates none, edit most of them.
 */
export function seemsImplemented(plan: Plan, shared: string[], added: string[]): boolean {
  if (shared.some((path) => added.includes(path))) return true;
  const planIndex = PlanIndex.of(plan);
  const promises = promisesIn(planIndex.paths, planIndex);
  if (plan.isTicked || promises.some(({ intent }) => intent === "creates")) return false;
  const edited = promises.filter(isEdit);
  const changed = edited.filter(({ subject }) => shared.some((path) => eitherEndsWith(path, subject)));
  return isMost(changed.length, edited.length);
}
