import picomatch from "picomatch";
import { isProse } from "../util/file-kinds.ts";

/** Matches paths against globs, of which those that start with `!` exclude. A folder covers what it holds. */
export function pathMatcher(globs: string[]): (path: string) => boolean {
  const matcher = (patterns: string[]) => picomatch(patterns.flatMap(expanded), { dot: true, nocase: true });
  const included = matcher(globs.filter((glob) => !glob.startsWith("!")));
  const excluded = matcher(globs.filter((glob) => glob.startsWith("!")));
  return (path) => included(path) && !excluded(path);
}

function expanded(written: string): string[] {
  const glob = written
    .replace(/^!?(?:\.?\/)?|\/$/g, "")
    // Picomatch would read a route group, `(auth)`, as a regular expression's.
    .replace(/(?<![?*+@!])\(([^()]*)\)/g, "\\($1\\)");
  if (glob === "") return [];
  return /\*[^/]*$/.test(glob) ? [glob] : [glob, `${glob}/**`];
}

const FINISHED = ["archive", "archived", "completed", "done"];
const FINISHED_FOLDER = new RegExp(`(?<=^|/)[_.]?(?:${FINISHED.join("|")})/`, "i");

/** Where a finished plan lay before it was filed away; nothing if the path is in no such folder. */
export function unarchived(path: string): string | undefined {
  return FINISHED_FOLDER.test(path) ? path.replace(FINISHED_FOLDER, "") : undefined;
}

export const DEFAULT_PLANS = [
  "**/plans/**/*.{md,markdown}",
  "!**/README?(.*).{md,markdown}",
  "!**/*([0_.-])?(plan[_.-])template?([_.-]plan).{md,markdown}",
  "!**/*.template.{md,markdown}",
  `!**/plans/**/?([_.]){template,templates,${FINISHED.join()}}/**`,
];

export const areDefaultPlans = (globs: string[]) => globs.join() === DEFAULT_PLANS.join();

export function planMatcher(globs: string[]): (path: string) => boolean {
  // Exclusions alone narrow the default; taken literally they would match nothing and pass every change.
  const onlyExclusions = globs.every((glob) => glob.startsWith("!"));
  const matches = pathMatcher(onlyExclusions ? [...DEFAULT_PLANS, ...globs] : globs);
  return (path) => isProse(path) && matches(path);
}
