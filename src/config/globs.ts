import picomatch from "picomatch";
import { once } from "../util/collections.ts";
import { hasKnownExtension, isProse } from "../util/file-kinds.ts";
import { nameOf } from "../util/paths.ts";

// Without `posix`, `[!a]` would match `a` instead of every other character.
const OPTIONS = { dot: true, nocase: true, posix: true };

/** Matches paths against globs. A leading `!` excludes, and a folder matches everything in it. */
export function pathMatcher(globs: string[]): (path: string) => boolean {
  // Compiling is slow and many runs never match a path, so it is done on first use.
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

/** Whether a document would be a plan but for its archive folder. Current plans may be in a sibling `active/`. */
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

/** A list of only exclusions narrows the default. Taken literally, it would match nothing and pass every change. */
const withDefault = (globs: string[]) =>
  globs.every((glob) => glob.startsWith("!")) ? [...DEFAULT_PLANS, ...globs] : globs;

export const STEPS_DOCUMENT = "tasks.md";
/** The documents of a folder plan in OpenSpec, Spec Kit and Kiro, in the order in which they are written. */
export const FOLDER_DOCUMENTS = [
  "proposal.md",
  "requirements.md",
  "spec.md",
  "plan.md",
  "design.md",
  STEPS_DOCUMENT,
];
export const isFolderDocument = (path: string) => FOLDER_DOCUMENTS.includes(nameOf(path).toLowerCase());
/** Gives a folder plan's folder, from either that folder or the path of its tasks.md, under which it is stored. */
export const asFolderPlan = (path: string) => path.replace(/\/(?:tasks\.md)?$/i, "");
/**
 * Matches the globs that name folder plans, which end in a star and a slash. OpenSpec and Kiro keep no files beside
 * their folders, so for those the slash is optional.
 */
const OF_FOLDERS = /\*\/$|(?:^|\/)(?:openspec\/changes|\.kiro\/specs)\/\*$/;

export interface PlanMatcher {
  (path: string): boolean;
  /** Whether the file is one of the documents of a folder plan. */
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

/** Keeps the paths that only a change with a plan may touch. Editing a plan never needs a plan. */
export function needingPlan(paths: string[], globs: string[] | undefined, isPlan: (path: string) => boolean) {
  return paths
    .filter(pathMatcher(globs ?? []))
    .filter((path) => !isPlan(path) && !isFinishedPlan(path, isPlan));
}
