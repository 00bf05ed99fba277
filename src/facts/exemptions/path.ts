import { posix } from "node:path";
import { type PathReference, stepAt } from "../../plan/plan.ts";
import { memoize } from "../../util/collections.ts";
import { isTest } from "../../util/file-kinds.ts";
import { endsWithPath, folded, nameOf, stemOf } from "../../util/paths.ts";
import type { RuleContext } from "../context.ts";
import { CREATED_BY_PLAN } from "../rule.ts";

const MAX_PLACES = 20;
/** Often ignored and often named, but not a place where files are edited. */
const OUTPUT_FOLDER =
  /(?:^|\/)\.?(?:dist|build|out|target|bin|node_modules|coverage|venv|next|cache|te?mp|logs?|data)(?:\/|$)/;

/** Why a path may be absent from the tree although the plan is right. */
export async function pathExemption(
  reference: PathReference,
  context: RuleContext,
): Promise<string | undefined> {
  const path = reference.subject;
  if (isOutside(reference, context)) return "it lies outside the repository";
  if (endsWithPath(path, nameOf(context.planPath))) return "it is the plan itself";
  if (context.created.provides(reference)) return CREATED_BY_PLAN;

  return spellingsOf(path, context).some((spelling) => isInNewFolder(spelling, context))
    ? "the plan creates its folder"
    : whyHidden(path, context);
}

/** Why the tree would not show a path even if it exists. */
export async function whyHidden(path: string, context: RuleContext): Promise<string | undefined> {
  const places = [...spellingsOf(path, context), ...placesOf(path, context)];
  const opaque = places.map((place) => context.index.opaqueParentOf(place)).find(Boolean);
  if (opaque) return `it may lie in the submodule or symlink ${opaque}`;
  const ignored = await Promise.all(places.map((place) => context.isIgnored(place)));
  return ignored.includes(true) ? "git ignores it" : undefined;
}

function spellingsOf(path: string, context: RuleContext): string[] {
  return [path, ...context.fullerSpellings(path).slice(0, MAX_PLACES)];
}

function isOutside({ subject: path, edits }: PathReference, context: RuleContext): boolean {
  const folder = posix.dirname(path);
  if (path.startsWith("../"))
    return !context.index.folders.has(posix.join(posix.dirname(context.planPath), folder));
  // An absolute path is in this repository if it ends in one of its folders, two or more levels deep.
  if (path.startsWith("/")) return !edits || !context.resolve(folder)[0]?.includes("/");
  return path.startsWith(".git/");
}

/** Whether earlier text may create the path, in words that cannot be read for certain. */
export function mayBeCreatedEarlier({ subject, line }: PathReference, context: RuleContext): boolean {
  const { plan, created } = context;
  if (plan.generatorLine !== undefined && plan.generatorLine <= line) return true;
  // "Create a `TaxBadge` component", "Create `tax.ts` and its test"
  const stem = folded(stemOf(subject).replace(/^test_|_(?:test|spec)$|Tests?$/, ""));
  if (created.stems.has(stem) && (isTest(subject) || created.creationsOfName(stemOf(subject)).length > 0))
    return true;
  const [first] = context.mentionsOf(subject);
  const step = first && stepAt(plan, first.line);
  return (
    first?.placement === "unexplained" &&
    first.certainty !== "stated" &&
    step !== undefined &&
    step.end < line
  );
}

/** A bare list in which a nearby item is missing too probably lists new files, whatever its language. */
export function isAmongNewFiles({ placement, line }: PathReference, context: RuleContext): boolean {
  return (
    placement === "listed" && [-2, -1, 1, 2].some((offset) => linesListingMissing(context).has(line + offset))
  );
}

const linesListingMissing = memoize((context: RuleContext) => {
  const listed = context.namedPaths().filter(({ placement }) => placement === "listed");
  return new Set(
    listed.filter(({ subject }) => context.resolve(subject).length === 0).map(({ line }) => line),
  );
});

/** A folder that is copied, moved or generated contains files that the plan never lists. */
function isInNewFolder(path: string, { created, resolve }: RuleContext): boolean {
  const holds = (folder: string, inner: string) => `/${inner}`.includes(`/${folder}/`);
  return created.paths.some(
    ({ subject, shape, certainty }) =>
      holds(path, subject) ||
      (shape !== "file" && certainty !== "hedged" && holds(subject, path) && resolve(subject).length === 0),
  );
}

/** Where else the path may lie: in a package that has its first folder, or else in a folder that the plan names. */
function placesOf(path: string, context: RuleContext): string[] {
  const { index } = context;
  if (index.folders.has(posix.dirname(path))) return [];
  const firstFolders = path.includes("/") ? index.withName(path.split("/")[0] ?? "") : [];
  const packages = firstFolders.map((folder) => posix.dirname(folder));
  const roots =
    packages.length > 0 ? packages : context.namedFolders().filter((folder) => !OUTPUT_FOLDER.test(folder));
  return roots.slice(0, MAX_PLACES).map((root) => posix.join(root, path));
}
