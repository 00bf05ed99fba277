import { posix } from "node:path";
import { DEFAULT_PLANS, planMatcher } from "../config/globs.ts";
import { isWork } from "../plan/plan.ts";
import { planIn } from "../plan/read.ts";
import type { Tree } from "../repo/tree.ts";
import { filterAsync, unique } from "../util/collections.ts";
import { isProse } from "../util/file-kinds.ts";

/**
 * The layouts of planning tools. `sign` matches a path that shows the tool is in use, and the text before the match is
 * the folder to which `glob` is relative.
 */
const LAYOUTS = [
  {
    glob: "openspec/changes/*/",
    sign: /(?<=^|\/)openspec\/(?:changes\/|project\.md$|config\.ya?ml$)/,
  },
  { glob: ".kiro/specs/*/", sign: /(?<=^|\/)\.kiro\/specs\// },
  { glob: ".planning/**/*PLAN.md", sign: /(?<=^|\/)\.planning\/.*PLAN\.md$/i },
  { glob: "specs/*/", sign: /(?<=^|\/)(?:\.specify\/|specs\/[^/]+\/(?:plan|tasks)\.md$)/i },
];
/** File names and folder names that mark plans anywhere in a repository. */
const NAMES = ["PLAN.md", "*.plan.md", "*-plan.md", "*_plan.md"];
const FOLDER = /(?:^|\/)(?:plan|planning|implementation-plans|exec-plans\/active)$/i;
const NOT_CURRENT = /(?:^|\/)(?:archived?|completed|done|templates?|examples?)\/|template|readme/i;
/** Matches a path up to its first folder of test data or third-party code. */
const NOT_OWN =
  /^(?:.*?\/)??(?:_*(?:tests?|(?:test[-_]?)?fixtures?|snapshots|mocks)_*|test[-_]?data|e2e|node_modules|vendor|third_party)(?=\/)/i;

/** Folders whose documents are about something else, even if one has a plan's name. */
const NOT_PLANS = /(?:^|\/)(?:bugs?|issues|incidents|skills|commands|agents)\//i;
const NAME_ENDS_IN_PLAN = /[-_]plan\.md$/i;

/**
 * Lists the files that may be plans. Symlinks are left out, because they cannot be reviewed. A name such as
 * `crash-on-empty-plan.md` does not make a plan, so a document with only such a name goes into `passedOver` unless it
 * says which files it changes.
 */
export async function survey(tree: Tree): Promise<{ paths: string[]; passedOver: string[] }> {
  const files = [...(await tree.entries())].flatMap(([path, { kind }]) => (kind === "file" ? path : []));
  const isDefault = planMatcher(DEFAULT_PLANS);
  const byNameAlone = files.filter(
    (path) =>
      NAME_ENDS_IN_PLAN.test(path) &&
      !isDefault(path) &&
      !FOLDER.test(posix.dirname(path)) &&
      !LAYOUTS.some(({ sign }) => sign.test(path)),
  );
  const passedOver = await filterAsync(byNameAlone, async (path) => {
    const references = planIn(await tree.bytesIfAny(path))?.references;
    return references?.every((reference) => reference.kind !== "path" || !isWork(reference));
  });
  return { paths: files.filter((path) => !passedOver.includes(path)), passedOver };
}

/** Finds globs for the plans that the defaults miss, and exclusions for the fixtures that the defaults match. */
export function findPlanGlobs(paths: string[]): { extra: string[]; excluded: string[] } {
  const isDefault = planMatcher(DEFAULT_PLANS);
  const layouts: string[] = [];
  const documents: string[] = [];
  const excluded: string[] = [];
  for (const path of paths) {
    const layout = LAYOUTS.find(({ sign }) => sign.test(path));
    if (layout) {
      const root = path.slice(0, path.search(layout.sign));
      if (!NOT_OWN.test(root) && !NOT_CURRENT.test(root)) layouts.push(asGlob(root) + layout.glob);
    }
    if (isDefault(path)) {
      // Only the folders above `plans/` count, because `plans/tests/` has plans about tests.
      const folder = NOT_OWN.exec(path.slice(0, path.search(/(?<=^|\/)plans\//i)))?.[0];
      if (folder) excluded.push(`!${asGlob(folder)}/**`);
    } else if (
      !layout &&
      isProse(path) &&
      !NOT_CURRENT.test(path) &&
      !NOT_OWN.test(path) &&
      !NOT_PLANS.test(path)
    )
      documents.push(path);
  }
  return { extra: unique([...layouts, ...inFolders(documents)]), excluded: unique(excluded) };
}

/** Gives one glob for each folder that has such plans. A glob for all folders would match archives too. */
function inFolders(documents: string[]): string[] {
  const names = NAMES.map((glob) => ({ glob, matches: planMatcher([glob]) }));
  return documents
    .filter((path) => /\.md$/i.test(path))
    .flatMap((path) => {
      const folder = posix.dirname(path);
      const name = FOLDER.test(folder)
        ? "*.md"
        : names.find(({ matches }) => matches(posix.basename(path)))?.glob;
      return name ? [posix.join(asGlob(folder), name)] : [];
    });
}

/** Replaces special characters with `?`. They cannot be escaped, because the config reads a backslash as a slash. */
const asGlob = (folder: string) => folder.replace(/[^\p{L}\p{M}\p{N}_./ @-]/gu, "?");
