// Jobs with the same `name` write the same comment and status. If they review different plans, one job's pass must not
// hide the other's failure.
import type { Ledger, WritingJob } from "../ledger/schema.ts";
import { digest } from "../util/text.ts";
import type { ActionContext } from "./context.ts";

export const SHARED_NAME =
  'Two jobs with other "plans" share this status. Set "name" on each, then push a commit.';

/** Compares this job with the other jobs that have written the ledger. */
export function jobsSharing(
  { writers = [] }: Ledger,
  head: string,
  { inputs, github, process }: ActionContext,
) {
  const globs = String(inputs.overrides.plans).match(/[^\s,]+/g) ?? [];
  const scope = digest(JSON.stringify([globs.sort(), inputs.namedConfig]), 8);
  const { GITHUB_WORKFLOW_REF: workflow = "", GITHUB_JOB: job, GITHUB_ACTION: step } = process.env;
  const place = job ? digest(JSON.stringify([workflow.split("@")[0], job, step]), 8) : undefined;
  const run = String(github.runId);

  const own = writers.find((other) => other.scope === scope);
  // If an earlier run had this workflow step with other inputs, the workflow was edited, and that is still this job.
  const isOwnBeforeEdit = (other: WritingJob) => !own && place && other.place === place && other.run !== run;
  // After a push the other job may not have run yet. If it is still behind at this job's next run, it is forgotten.
  const current = writers.filter(
    (other) => other !== own && (other.head === head || other.head === own?.head),
  );
  const others = current.filter((other) => !isOwnBeforeEdit(other));
  const withPlans = others.filter(({ hasPlans }) => hasPlans);
  return {
    isShared: others.some((other) => other.head === head),
    /** Also true if this job had plans under other inputs, since a matrix job cannot be told from a workflow edit. */
    othersHavePlans: current.some(({ hasPlans }) => hasPlans),
    othersHavePlansOnHead: withPlans.some((other) => other.head === head),
    withThisJob: (ledger: Ledger, hasPlans: boolean): Ledger => ({
      ...ledger,
      writers: [...(hasPlans ? others : current), { scope, place, run, head, hasPlans }],
    }),
  };
}
