import type { Change } from "../change/change.ts";
import { filesNamedBy } from "../change/implementation/plan-files.ts";
import { latestApproval } from "../hook/approval.ts";
import { changeSince } from "../hook/start.ts";
import { stateFolder } from "../hook/state-folder.ts";
import { jobForApproved } from "../hook/work.ts";
import { oneLine } from "../report/escape.ts";
import { InputError } from "../util/errors.ts";
import { clip } from "../util/text.ts";
import type { Scope } from "./scope.ts";

/**
 * The job for the plan that was last approved in this work tree, with the work since the approval or since `--base`.
 */
export async function approvedImplementation(scope: Scope, sinceBase: Change | undefined) {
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
