import picomatch from "picomatch";
import { isProse } from "../util/file-kinds.ts";

/** Matches paths against globs. A leading `!` excludes, and a folder matches everything in it. */
export function pathMatcher(globs: string[]): (path: string) => boolean {
  const matcher = (patterns: string[]) => picomatch(patterns.flatMap(expanded), { dot: true, nocase: true });
  const included = matcher(globs.filter((glob) => !glob.startsWith("!")));
  const excluded = matcher(globs.filter((glob) => glob.startsWith("!")));
  return (path) => included(path) && !excluded(path);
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

export const DEFAULT_PLANS = [
  "**/plans/**/*.{md,markdown}",
  "!**/README?(.*).{md,markdown}",
  "!**/*([0_.-])?(plan[_.-])template?([_.-]plan).{md,markdown}",
  "!**/*.template.{md,markdown}",
  `!**/plans/**/?([_.]){template,templates,${ARCHIVES.join()}}/**`,
];

export const areDefaultPlans = (globs: string[]) => globs.join() === DEFAULT_PLANS.join();

export function planMatcher(globs: string[]): (path: string) => boolean {
  // Exclusions alone narrow the default; taken literally they would match nothing and pass every change.
  const onlyExclusions = globs.every((glob) => glob.startsWith("!"));
  const matches = pathMatcher(onlyExclusions ? [...DEFAULT_PLANS, ...globs] : globs);
  return (path) => isProse(path) && matches(path);
}
