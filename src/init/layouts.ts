import { posix } from "node:path";
import { DEFAULT_PLANS, planMatcher } from "../config/globs.ts";
import { unique } from "../util/collections.ts";
import { isProse } from "../util/file-kinds.ts";

/** Where planning tools keep their plans. */
const LAYOUTS = [
  "openspec/changes/*/tasks.md",
  "specs/*/plan.md",
  ".kiro/specs/*/tasks.md",
  ".planning/**/*PLAN.md",
];
/** Names of plans, and folders of plans, that can lie anywhere. */
const NAMES = ["PLAN.md", "*.plan.md", "*-plan.md", "*_plan.md"];
const FOLDER = /(?:^|\/)(?:plan|planning|implementation-plans|exec-plans\/active)$/i;
const NOT_CURRENT = /(?:^|\/)(?:archived?|completed|done|templates?)\/|template|readme/i;

/** Globs for the plans that the default does not find. */
export function findExtraPlanGlobs(paths: string[]): string[] {
  const isDefault = planMatcher(DEFAULT_PLANS);
  const documents = paths.filter((path) => isProse(path) && !isDefault(path) && !NOT_CURRENT.test(path));
  const layouts = LAYOUTS.filter((glob) => documents.some(planMatcher([glob])));
  const isInLayout = planMatcher(LAYOUTS);
  const names = NAMES.map((glob) => ({ glob, matches: planMatcher([glob]) }));
  // Only the folders that hold such plans now: a glob for all would take in archives too.
  const inFolders = documents
    .filter((path) => !isInLayout(path) && /^[\w./ -]+\.md$/i.test(path))
    .flatMap((path) => {
      const folder = posix.dirname(path);
      const name = FOLDER.test(folder)
        ? "*.md"
        : names.find(({ matches }) => matches(posix.basename(path)))?.glob;
      return name ? [posix.join(folder, name)] : [];
    });
  return unique([...layouts, ...inFolders]);
}
