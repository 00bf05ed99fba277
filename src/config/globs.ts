import picomatch from "picomatch";
import { once } from "../util/collections.ts";
import { hasKnownExtension, isProse } from "../util/file-kinds.ts";
import { nameOf } from "../util/paths.ts";

// Without `posix`, `[!a]` would match `a` instead of every other character.
const OPTIONS = { dot: true, nocase: true, posix: true };

/** Matches paths against globs. A leading `!` excludes, and a folder matches everything in it. */
export function pathMatcher(globs: string[]): (path: string) => boolean {
  // Compiled on use, which is slow, and many runs never ask.
  const matcher = (patterns: string[]) => once(() => picomatch(patterns.flatMap(expanded), OPTIONS));
  const included = matcher(globs.filter((glob) => !glob.startsWith("!")));
  const excluded = matcher(globs.filter((glob) => glob.startsWith("!")));
  return (path) => globs.length > 0 && included()(path) && !excluded()(path);
}

function expanded(written: string): string[] {
  const glob = written
    .replace(/^!?(?:\.?\/)?|\/$/g, "")
    // Picomatch would read a folder such as `(auth)` as a regex group.
    .replace(/(?<![?*+@!])\(([^()]*)\)/g, "\\($1\\)");
  if (glob === "") return [];
  return /\*[^/]*$/.test(glob) ? [glob] : [glob, `${glob}/**`];
}

const ARCHIVES = ["archive", "archived", "completed", "done"];
const ARCHIVE_FOLDER = new RegExp(`(?<=^|/)[_.]?(?:${ARCHIVES.join("|")})/`, "i");

/** A plan's path before it was archived; undefined if it is not in an archive folder. */
export function unarchived(path: string): string | undefined {
  return ARCHIVE_FOLDER.test(path) ? path.replace(ARCHIVE_FOLDER, "") : undefined;
}

/** Whether only its archive folder keeps a document from being a plan. Some projects have `active/` beside that folder. */
export function isFinishedPlan(path: string, isPlan: (path: string) => boolean): boolean {
  return !isPlan(path) && ["", "active/"].some((folder) => isPlan(path.replace(ARCHIVE_FOLDER, folder)));
}

export const DEFAULT_PLANS = [
  "**/plans/**/*.{md,markdown}",
  "!**/README?(.*).{md,markdown}",
  "!**/*([0_.-])?(plan[_.-])template?([_.-]plan).{md,markdown}",
  "!**/*.template.{md,markdown}",
  `!**/plans/**/?([_.]){template,templates,${ARCHIVES.join()}}/**`,
];

export const areDefaultPlans = (globs: string[]) => globs.join() === DEFAULT_PLANS.join();

/** Exclusions alone narrow the default; taken literally they would match nothing and pass every change. */
const withDefault = (globs: string[]) =>
  globs.every((glob) => glob.startsWith("!")) ? [...DEFAULT_PLANS, ...globs] : globs;

export const STEPS_DOCUMENT = "tasks.md";
/** Of OpenSpec, Spec Kit and Kiro, in the order in which they are written. */
export const FOLDER_DOCUMENTS = [
  "proposal.md",
  "requirements.md",
  "spec.md",
  "plan.md",
  "design.md",
  STEPS_DOCUMENT,
];
export const isFolderDocument = (path: string) => FOLDER_DOCUMENTS.includes(nameOf(path).toLowerCase());
/** A folder is reported by its own name, and stored by the path of its tasks. This gives the name for either. */
export const asFolderPlan = (path: string) => path.replace(/\/(?:tasks\.md)?$/i, "");
/** `specs/*` means the files in `specs`. OpenSpec and Kiro keep none beside their folders, so there the slash is optional. */
const OF_FOLDERS = /\*\/$|(?:^|\/)(?:openspec\/changes|\.kiro\/specs)\/\*$/;

export interface PlanMatcher {
  (path: string): boolean;
  /** Whether the file is one of the documents of a folder that is one plan. */
  isInFolder(path: string): boolean;
}

export function planMatcher(given: string[]): PlanMatcher {
  const globs = withDefault(given);
  const matches = pathMatcher(globs);
  const inFolders = pathMatcher(
    globs.flatMap((glob) => {
      if (glob.startsWith("!")) return glob;
      return OF_FOLDERS.test(glob) ? `${glob.replace(/\/$/, "")}/*` : [];
    }),
  );
  const isInFolder = (path: string) =>
    isFolderDocument(path) && inFolders(path) && !ARCHIVE_FOLDER.test(path);
  return Object.assign((path: string) => isProse(path) && (matches(path) || isInFolder(path)), {
    isInFolder,
  });
}

/** Matches the folders that the globs name, such as `specs` and `specs/001` for a plan in each folder of `specs`. */
export function planFolderMatcher(given: string[]): (path: string) => boolean {
  const globs = withDefault(given);
  const folders = globs
    .filter((glob) => !glob.startsWith("!"))
    .flatMap(expanded)
    .flatMap((glob) => [...`${glob}/`.matchAll(/\/(?![^{]*\})/g)].map(({ index }) => glob.slice(0, index)))
    .filter((folder) => /[^*/]/.test(folder));
  const isNamed = picomatch(folders, OPTIONS);
  const isAllowed = pathMatcher(["**", ...globs]);
  return (path) => !hasKnownExtension(path) && isNamed(path) && isAllowed(`${path}/plan.md`);
}

/** Those of `paths` that only a change with a plan may touch. A plan never needs one itself. */
export function needingPlan(paths: string[], globs: string[] | undefined, isPlan: (path: string) => boolean) {
  return paths
    .filter(pathMatcher(globs ?? []))
    .filter((path) => !isPlan(path) && !isFinishedPlan(path, isPlan));
}
