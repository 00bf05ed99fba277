import type { Change } from "../change/change.ts";
import { claimsOf } from "../change/implementation/claims.ts";
import { codeAmong } from "../change/implementation/code.ts";
import type { ImplementationJob } from "../change/implementation/job.ts";
import { jobOf } from "../change/implementation/links.ts";
import { filesNamedBy } from "../change/implementation/plan-files.ts";
import { planMatcher } from "../config/globs.ts";
import type { Settings } from "../config/schema.ts";
import { checkDiff } from "../facts/diff/check.ts";
import { isWork } from "../plan/plan.ts";
import { PlanIndex } from "../plan/plan-index.ts";
import { relativeTo } from "../plan/read.ts";
import { changesBetween } from "../repo/history.ts";
import { unique } from "../util/collections.ts";
import type { Approval } from "./approval.ts";
import type { WorkSinceStart } from "./start.ts";

/** The name that an agent's plan has in reports and in the ledger, in place of a path. */
export const PLAN_NAME = "(plan)";

/** The change began at the approval, so it claims each step that was not ticked by then. */
export function jobForApproved({ plan: text, start }: Approval, change: Change): ImplementationJob {
  const job = jobOf(change, PLAN_NAME, { merged: { path: PLAN_NAME, bytes: Buffer.from(text) } }, "each");
  const read = job.planToVerify;
  if (!read || "refusal" in read) return job;
  const plan = relativeTo(start.workTree, read.plan);
  const steps = plan.steps.filter(({ isTicked }) => !isTicked);
  return { ...job, planToVerify: { ...read, plan: steps.length > 0 ? { ...plan, steps } : plan } };
}

/**
 * The files that the agent changed. A file that equals any version from before the start is left out, because it came
 * from a stash, a pull or another branch.
 */
export async function filesWorkedOn({ change, before }: WorkSinceStart): Promise<Approval["checked"]> {
  const changes = await Promise.all(
    before.map((commit) => changesBetween(change.store, commit, change.head)),
  );
  const differing = changes.map((files) => new Set(files.map(({ path }) => path)));
  return change.files
    .filter(({ path }) => differing.every((paths) => paths.has(path)))
    .map(({ path, after = "" }) => [path, after]);
}

export function pathsThatDiffer(earlier: Approval["checked"], later: Approval["checked"]): string[] {
  const [before, now] = [new Map(earlier), new Map(later)];
  return unique([...before.keys(), ...now.keys()]).filter((path) => before.get(path) !== now.get(path));
}

/**
 * Keeps the paths that the plan names, or that contain a symbol which it promises. If the plan names no files or
 * symbols, all code files are kept.
 */
export async function concernedAmong(paths: string[], job: ImplementationJob, settings: Settings) {
  const { planToVerify: read, change } = job;
  const plan = read && "plan" in read ? read.plan : undefined;
  const claims = plan && claimsOf(job, plan, false);
  if (!plan || !claims || "refusal" in claims) return paths;
  const { diff, steps } = await checkDiff(job, plan, claims, settings);
  const namesWork =
    PlanIndex.of(plan).paths.some(isWork) || steps.some(({ observations }) => observations[0]);
  if (!namesWork) return codeAmong(paths, change.store.tree(change.base), planMatcher(settings.plans));
  const concerned = new Set([
    ...filesNamedBy(job, paths, diff.exists),
    ...steps.flatMap(({ observations }) =>
      observations.flatMap(({ files }) => files.map(({ path }) => path)),
    ),
  ]);
  return paths.filter((path) => concerned.has(path));
}
