import type { PlanJob } from "../change/job.ts";
import { planMatcher } from "../config/globs.ts";
import type { Settings } from "../config/schema.ts";
import { mergeBase } from "../repo/history.ts";
import { asGitPath, findJobs } from "./jobs.ts";
import type { Scope } from "./scope.ts";

/** The plans among the files that pre-commit passes, as their pull request would see them. */
export async function jobsForHook(files: string[], scope: Scope, settings: Settings): Promise<PlanJob[]> {
  const plans = files.map(asGitPath).filter(planMatcher(settings.plans));
  return plans.length > 0
    ? findJobs(plans, { ...scope, base: scope.base ?? (await baseOf(scope)) }, settings)
    : [];
}

/** Nothing before a repository's first commit. A shallow clone may lack the way to its default branch. */
async function baseOf({ checkout, store, head }: Scope): Promise<string | undefined> {
  const from = process.env.PRE_COMMIT_FROM_REF;
  const candidates = [
    from && checkout.commitOf(from),
    checkout.defaultBranchCommit(),
    checkout.commitOf("HEAD"),
  ];
  for (const commit of await Promise.all(candidates))
    if (commit && (await mergeBase(store, commit, head))) return commit;
  return undefined;
}
