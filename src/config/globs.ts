import picomatch from "picomatch";
import { isProse } from "../file-kinds.ts";

/** Matches paths against globs, of which those that start with `!` exclude. A folder covers what it holds. */
export function pathMatcher(globs: string[]): (path: string) => boolean {
  const matcher = (patterns: string[]) => {
    const clean = patterns
      .map((glob) => glob.replace(/^!?(?:\.?\/)?/, "").replace(/\/$/, ""))
      .filter(Boolean);
    return picomatch(
      clean.flatMap((glob) => (glob.includes("*") ? [glob] : [glob, `${glob}/**`])),
      {
        dot: true,
        nocase: true,
      },
    );
  };
  const included = matcher(globs.filter((glob) => !glob.startsWith("!")));
  const excluded = matcher(globs.filter((glob) => glob.startsWith("!")));
  return (path) => included(path) && !excluded(path);
}

export const DEFAULT_PLANS = [
  "**/plans/**/*.{md,markdown}",
  "!**/README?(.*).{md,markdown}",
  "!**/*([0_.-])?(plan[_.-])template?([_.-]plan).{md,markdown}",
  "!**/*.template.{md,markdown}",
  "!**/plans/**/?([_.]){template,templates,archive,archived,completed,done}/**",
];

export function planMatcher(globs: string[]): (path: string) => boolean {
  // Exclusions alone narrow the default; taken literally they would match nothing and pass every change.
  const onlyExclusions = globs.every((glob) => glob.startsWith("!"));
  const matches = pathMatcher(onlyExclusions ? [...DEFAULT_PLANS, ...globs] : globs);
  return (path) => isProse(path) && matches(path);
}
