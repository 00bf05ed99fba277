import type { Change } from "../change/change.ts";
import type { ClaimedSteps, ImplementationJob } from "../change/implementation/job.ts";
import { implementedPlans, jobOf, namedImplementation } from "../change/implementation/links.ts";
import { filesNamedBy } from "../change/implementation/plan-files.ts";
import { missingPlan } from "../change/implementation/required.ts";
import type { Settings } from "../config/schema.ts";
import { latestApproval } from "../hook/approval.ts";
import { changeSince } from "../hook/start.ts";
import { stateFolder } from "../hook/state-folder.ts";
import { jobForApproved } from "../hook/work.ts";
import { runTests } from "../loop/tests.ts";
import { forLog, oneLine } from "../report/escape.ts";
import { unique } from "../util/collections.ts";
import { InputError } from "../util/errors.ts";
import { clip } from "../util/text.ts";
import { asGitPath, changeIn, jobForArgument } from "./jobs.ts";
import type { FoundJobs, ReviewFlags } from "./review.ts";
import { log } from "./runtime.ts";
import type { Scope } from "./scope.ts";

export interface VerifyFlags extends ReviewFlags {
  steps?: string;
  test?: string;
}

export async function findImplementations(
  plans: string[],
  flags: VerifyFlags,
  scope: Scope,
  settings: Settings,
): Promise<FoundJobs> {
  if (flags.steps !== undefined && plans.length !== 1)
    throw new InputError("--steps needs one plan. Name it: plangate verify PLAN --steps 1-3.");
  const folder = flags.test === undefined ? undefined : await folderToTest(flags.test, scope);
  const hasBase = scope.base || (await scope.checkout.defaultBranchCommit());
  const branch = hasBase ? await changeIn(scope) : undefined;
  const linked = branch && (await linkedOrNamed(plans, flags, branch, scope, settings));
  const mayBeApproved = plans.length === 0 && !linked?.implementations[0];
  const found =
    (mayBeApproved && (await approvedImplementation(scope, scope.base ? branch : undefined))) || linked;
  if (!found) throw new InputError("There is no default branch to compare with. Give --base.");
  const { implementations, notices } = found;
  const change = implementations[0]?.change ?? branch;
  if (implementations.length === 0)
    notices.push(
      "No plan is named, and none is linked to this change, so nothing was verified. Name one, as in `plangate verify PLAN`, or put `Plan: PLAN` in a commit message.",
    );
  if (change?.files.length === 0)
    notices.push("The change is empty. Give --base the commit at which the work began.");
  // The working tree is already snapshotted, so files that the tests write are not reviewed.
  const command = flags.test;
  if (command) log(scope.runtime, `running the tests: ${command}`);
  const tests = command && folder ? await runTests(command, { folder }) : undefined;
  // With no plan there is no review to report the failed tests in, so they are reported as an error.
  const isUnreported = tests?.outcome === "failed" && implementations.length === 0;
  if (isUnreported) scope.runtime.stderr.write(`${forLog(tests.output ?? "")}\n`);
  const error = isUnreported ? `the tests failed: \`${clip(command ?? "", 200)}\`` : undefined;
  // A plan that was only approved in an agent will not be in the pull request until it is saved.
  const missing = branch && linked ? missingPlan(branch, linked, settings) : [];
  const jobs = [...implementations, ...missing];
  const nothingToReview = jobs.length === 0 ? "no plan is linked to this change" : undefined;
  return { implementations: jobs, tests, error, notices, nothingToReview };
}

async function linkedOrNamed(
  plans: string[],
  flags: VerifyFlags,
  change: Change,
  scope: Scope,
  settings: Settings,
): Promise<{ implementations: ImplementationJob[]; required: string[]; notices: string[] }> {
  if (plans.length === 0) return implementedPlans(change, { settings, isAsked: true });
  const claimed = flags.steps === undefined || /^all$/i.test(flags.steps) ? "all" : [flags.steps];
  const jobs = unique(plans).map((plan) => jobFor(plan, claimed, change, scope, settings));
  return { implementations: await Promise.all(jobs), required: [], notices: [] };
}

async function jobFor(
  argument: string,
  claimed: ClaimedSteps,
  change: Change,
  scope: Scope,
  settings: Settings,
): Promise<ImplementationJob> {
  const named = (path: string) => namedImplementation(change, path, claimed, settings);
  const found = await jobForArgument(argument, scope, undefined).catch(async (error: unknown) => {
    // The change may have moved or deleted the plan.
    const job = await named(asGitPath(argument));
    if (!job) throw error;
    return job;
  });
  if ("planToVerify" in found) return found;
  const { path, source } = found;
  const fromChange = await named(path);
  if (fromChange) return fromChange;
  if ("bytes" in source) return jobOf(change, path, { latest: { path, ...source } }, claimed);
  return { ...jobOf(change, path, {}, claimed), planToVerify: { refusal: `the plan ${source.unreadable}` } };
}

/** Tests run on the files on disk, which must be the code under review. */
async function folderToTest(command: string, { checkout, store, head }: Scope): Promise<string> {
  if (command.trim() === "")
    throw new InputError("--test is empty. Give it the command that runs the tests.");
  const isOnDisk =
    checkout.workTree &&
    (store.tree(head).workTree ||
      (await store.treeIdOf(await checkout.snapshot(store))) === (await store.treeIdOf(head)));
  if (!checkout.workTree || !isOnDisk)
    throw new InputError(
      "--test runs in the working tree, which is not what --head names. Check that commit out, or leave out --head.",
    );
  return checkout.workTree;
}

/** The job for this work tree's last approved plan, with the work since the approval or since `--base`. */
async function approvedImplementation(scope: Scope, sinceBase: Change | undefined) {
  const { env } = scope.runtime;
  const approval = latestApproval(scope.checkout.workTree, env);
  if (!approval) return undefined;
  const since = sinceBase
    ? { change: sinceBase, notices: [] }
    : await changeSince(approval.start, scope, stateFolder(env));
  if (!since)
    throw new InputError(
      "The code as it was when the plan was approved is not known. Give --base the commit at which the work began.",
    );
  const job = jobForApproved(approval, since.change);
  const paths = since.change.files.map(({ path }) => path);
  // If the plan is finished and the change since `--base` touches none of its files, that change is unrelated work.
  if (sinceBase && approval.hasLapsed && filesNamedBy(job, paths).length === 0) return undefined;
  const title = clip(oneLine(/[^\s#].*/.exec(approval.plan)?.[0] ?? ""), 80);
  const day = new Date(approval.start.time).toISOString().slice(0, 10);
  return {
    implementations: [job],
    notices: [
      `The plan is "${title}", which was approved in a coding agent on ${day}. \`plangate save\` adds it to the change.`,
      ...since.notices,
    ],
  };
}
