import { posix } from "node:path";
import { DEFAULT_PLANS, planMatcher } from "../config/globs.ts";
import { isWork } from "../plan/plan.ts";
import { planIn } from "../plan/read.ts";
import type { Tree } from "../repo/tree.ts";
import { flatMapAsync, unique } from "../util/collections.ts";
import { isProse } from "../util/file-kinds.ts";

/** Where planning tools keep their plans, and the files that show a tool's root: the part before the match. */
const LAYOUTS = [
  {
    glob: "openspec/changes/*/",
    sign: /(?<=^|\/)openspec\/(?:changes\/|project\.md$|config\.ya?ml$)/,
  },
  { glob: ".kiro/specs/*/", sign: /(?<=^|\/)\.kiro\/specs\// },
  { glob: ".planning/**/*PLAN.md", sign: /(?<=^|\/)\.planning\/.*PLAN\.md$/i },
  { glob: "specs/*/", sign: /(?<=^|\/)(?:\.specify\/|specs\/[^/]+\/(?:plan|tasks)\.md$)/i },
];
/** Names of plans, and folders of plans, that can lie anywhere. */
const NAMES = ["PLAN.md", "*.plan.md", "*-plan.md", "*_plan.md"];
const FOLDER = /(?:^|\/)(?:plan|planning|implementation-plans|exec-plans\/active)$/i;
const NOT_CURRENT = /(?:^|\/)(?:archived?|completed|done|templates?|examples?)\/|template|readme/i;
/** A folder of test data or of other people's code, up to the first such name. */
const NOT_OWN =
  /^(?:.*?\/)??(?:_*(?:tests?|(?:test[-_]?)?fixtures?|snapshots|mocks)_*|test[-_]?data|e2e|node_modules|vendor|third_party)(?=\/)/i;

/** Folders whose documents are about something else, even if one has a plan's name. */
const NOT_PLANS = /(?:^|\/)(?:bugs?|issues|incidents|skills|commands|agents)\//i;
const NAME_ENDS_IN_PLAN = /[-_]plan\.md$/i;

/**
 * The files of a tree that may be plans. A symlink cannot be reviewed, and `crash-on-empty-plan.md` is no plan, so a
 * document with only such a name must say which files it changes.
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
  const passedOver = await flatMapAsync(byNameAlone, async (path) => {
    const references = planIn(await tree.bytesIfAny(path))?.references;
    return references?.every((reference) => reference.kind !== "path" || !isWork(reference)) ? [path] : [];
  });
  return { paths: files.filter((path) => !passedOver.includes(path)), passedOver };
}

/** What the default globs lack: globs for the plans that they miss, and exclusions for the fixtures that they match. */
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
      // Only what lies above the folder counts: `plans/tests/` holds plans for tests.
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

/** Only the folders that hold such plans now: a glob for all would take in archives too. */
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

/** The config reads a backslash as a slash, so a special character cannot be escaped, only matched. */
const asGlob = (folder: string) => folder.replace(/[^\p{L}\p{M}\p{N}_./ @-]/gu, "?");
