import { posix } from "node:path";
import { groupBy, memoize } from "../../collections.ts";
import { pathMatcher } from "../../config/globs.ts";
import { isBinary, isByProduct, isProse, isSource } from "../../file-kinds.ts";
import { COMMON_STEMS, eitherEndsWith, folded, nameOf, stemOf } from "../../paths.ts";
import { type PathReference, type Plan, stepAt, unitsOfWork } from "../../plan/plan.ts";
import { DOUBT } from "../../plan/vocabulary.ts";
import type { Change } from "../change.ts";
import type { ImplementationJob } from "./job.ts";

const OWN_SETUP = /^\.github\/(?:workflows\/)?plangate[^/]*\.ya?ml$/;
const PLANNING_FOLDER = /^(?:\.planning|\.specify|\.kiro|\.beads|openspec|thoughts)\//;

/** Tells the files that come with work without being it: lockfiles, generated files, mocks and planning sidecars. */
export async function asideMatcher(change: Change, isPlan: (path: string) => boolean) {
  // The base branch's attributes, so that a change cannot declare its own code generated.
  const attributes = (await change.store.tree(change.base).lines(".gitattributes")) ?? [];
  const isDeclared = pathMatcher(
    attributes
      .flatMap(
        (line) =>
          /^([^\s#]+)\s.*(?<!-)\blinguist-(?:generated|vendored)(?:=true)?(?!\S)/.exec(line)?.[1] ?? [],
      )
      .map((glob) => (glob.includes("/") ? glob : `**/${glob}`)),
  );
  const liesWithPlans = memoize((folder: string) => isPlan(`${folder}/plan.md`) && folder !== ".");
  const isSidecar = (path: string) =>
    !isSource(path) && (PLANNING_FOLDER.test(path) || liesWithPlans(posix.dirname(path)));
  return (path: string) => isByProduct(path) || isDeclared(path) || isSidecar(path) || OWN_SETUP.test(path);
}

/** The changed files that are code, in the wide sense: config and data count. */
export async function codeIn(change: Change, isPlan: (path: string) => boolean): Promise<string[]> {
  const candidates = change.files.map(({ path }) => path).filter((path) => !isProse(path) && !isBinary(path));
  if (candidates.length === 0) return [];
  const isAside = await asideMatcher(change, isPlan);
  return candidates.filter((path) => !isAside(path));
}

/** Those of `paths` that a step says it creates, changes or deletes. */
export function documentsPromisedBy(plan: Plan, paths: string[]): string[] {
  const steps = unitsOfWork(plan);
  const promised = pathsIn(plan).filter(
    ({ line, edits, receives, intent, certainty }) =>
      stepAt({ steps }, line) && (edits || receives || (intent === "creates" && certainty === "stated")),
  );
  return paths.filter((path) => promised.some(({ subject }) => eitherEndsWith(path, subject)));
}

/** Those of `paths` that a plan names anywhere, other than to rule them out. A name that `exists` from the root means no namesake. */
export function filesNamedBy(
  { yardstick }: Pick<ImplementationJob, "yardstick">,
  paths: string[],
  exists: (path: string) => boolean = () => false,
): string[] {
  return yardstick && "plan" in yardstick
    ? paths.filter((path) => namingOf(yardstick.plan)(path, exists))
    : [];
}

const namingOf = memoize((plan: Plan) => {
  const isRuledOut = ({ certainty, line, subject }: PathReference) =>
    certainty === "hedged" &&
    (plan.nonGoals.some((text) => text.includes(subject)) ||
      DOUBT.negation.test(plan.lines[line - 1]?.split(subject)[0]?.slice(-30) ?? ""));
  const named = pathsIn(plan).filter((reference) => !isRuledOut(reference));
  const byName = groupBy(named, ({ subject }) => nameOf(subject));
  const modules = new Set(
    [
      ...plan.references.flatMap((reference) =>
        reference.kind === "symbol"
          ? [reference.name, reference.owner ?? ""].filter((name) => /[A-Z_]/.test(name))
          : [],
      ),
      ...named.filter(({ shape }) => shape === "unknown").map(({ subject }) => nameOf(subject)),
    ].map(folded),
  );
  // A folder stands for what it holds, unless the plan goes on to say which files those are.
  const folders = named.filter(
    ({ subject, shape, intent, certainty, edits }) =>
      shape !== "file" &&
      (intent === "deletes" ||
        ((edits || (intent === "creates" && certainty !== "hedged")) &&
          !named.some((other) => other.subject.startsWith(`${subject}/`)))),
  );
  const pasted = plan.fences.flatMap(({ code }) => code).join("\n");
  const means = ({ subject }: PathReference, path: string, exists: (path: string) => boolean) =>
    subject === path ||
    (eitherEndsWith(path, subject) &&
      !exists(subject) &&
      (subject.includes("/") || !COMMON_STEMS.has(folded(stemOf(subject)))));
  return (path: string, exists: (path: string) => boolean) =>
    (byName.get(nameOf(path)) ?? []).some((reference) => means(reference, path, exists)) ||
    modules.has(folded(stemOf(path))) ||
    folders.some(({ subject }) => `/${path}`.includes(`/${subject}/`)) ||
    (path.includes("/") && pasted.includes(path));
});

function pathsIn({ references }: Plan): PathReference[] {
  return references.filter((reference) => reference.kind === "path");
}
