import { Change } from "../change/change.ts";
import { changedPlans, namedPlan } from "../change/discover.ts";
import type { ImplementationJob } from "../change/implementation/job.ts";
import { implementedPlans } from "../change/implementation/links.ts";
import type { PlanJob } from "../change/job.ts";
import { planMatcher } from "../config/globs.ts";
import type { Settings } from "../config/schema.ts";
import { recordFor, recordsIn } from "../ledger/ledger.ts";
import { withDismissals } from "../ledger/lifecycle.ts";
import type { Ledger, ReviewRequest } from "../ledger/schema.ts";
import type { Jobs } from "../pipeline.ts";
import { unique } from "../util/collections.ts";
import { endsWithPath } from "../util/paths.ts";
import { count } from "../util/text.ts";
import { isSerious } from "../verdict/finding.ts";
import { type PullRequest, repositoryUrl } from "./pull-request.ts";

export interface Plans {
  jobs: Required<Jobs>;
  notices: string[];
  ledger: Ledger;
  /** With each plan under its full path. */
  requests: ReviewRequest[];
  /** Names that lead to no file. */
  missing: string[];
}

/** The plans that the change edits or implements, and those that a maintainer named. */
export async function plansToReview(
  change: Change,
  pull: PullRequest,
  settings: Settings,
  ledger: Ledger,
  pending: ReviewRequest[],
): Promise<Plans> {
  const isPlan = planMatcher(settings.plans);
  const jobs = await changedPlans(change, isPlan);
  const requests = pending.map((request) => {
    // A plan that the change edits may be named by the end of its path.
    const plans = request.plans.map(
      (name) => jobs.find(({ path }) => endsWithPath(path, name))?.path ?? name,
    );
    // "README.md has the background" asks for no review of that file.
    const isSentence =
      request.focus !== "" && !plans.some((path) => isPlan(path) || ledger.named.includes(path));
    return isSentence
      ? { ...request, plans: [], focus: [...plans, request.focus].join(" ") }
      : { ...request, plans };
  });
  const named: string[] = [];
  const missing: string[] = [];
  for (const path of unique([...ledger.named, ...requests.flatMap(({ plans }) => plans)])) {
    const job = await namedPlan(change, path);
    if (!job) missing.push(path);
    else if (!jobs.some((other) => other.path === job.path)) {
      jobs.push(job);
      named.push(job.path);
    }
  }
  const { implementations, notices } =
    settings.implementation === "off"
      ? { implementations: [], notices: [] }
      : await implementedPlans(change, {
          settings,
          description: pull.description,
          repositoryUrl: repositoryUrl(),
          remembered: recordsIn(ledger).map(({ path }) => path),
        });
  jobs.push(...(await withdrawnPlans(implementations, jobs, ledger)));
  return {
    jobs: { plans: jobs, implementations },
    notices: [
      ...notices,
      ...(settings.implementation === "off" ? [] : await unlinked(change, implementations, ledger)),
    ],
    ledger: { ...ledger, named },
    requests,
    missing,
  };
}

/** A reviewed plan that the change has since deleted or filed away is still reviewed, for as long as its code stays. */
async function withdrawnPlans(
  implementations: ImplementationJob[],
  due: PlanJob[],
  ledger: Ledger,
): Promise<PlanJob[]> {
  const jobs: PlanJob[] = [];
  for (const { change, merged, latest, isDeleted, planToVerify } of implementations) {
    if (
      merged ||
      !latest?.commit ||
      !planToVerify ||
      "refusal" in planToVerify ||
      due.some(({ path }) => path === latest.path)
    )
      continue;
    if (
      !(await recordFor(ledger.plans, latest.path, planToVerify.plan.lines, change.store.tree(change.head)))
    )
      continue;
    const job = await namedPlan(
      isDeleted ? await Change.between(change.store, change.base, latest.commit) : change,
      latest.path,
    );
    if (job) jobs.push({ ...job, isDeleted });
  }
  return jobs;
}

/** Taking a `Plan:` line out is allowed, but does not happen unseen. */
async function unlinked(
  change: Change,
  linked: ImplementationJob[],
  { implementations = [], dismissals }: Ledger,
): Promise<string[]> {
  if (implementations.length === 0) return [];
  const merged = await change.store.tree(change.base).entries();
  return implementations.flatMap(({ path, findings }) => {
    const open = withDismissals(findings, dismissals).filter(isSerious);
    return open.length > 0 && merged.has(path) && !linked.some((job) => job.path === path)
      ? [
          `This pull request no longer says that it implements \`${path}\`. The review against that plan had left ${count(open.length, "finding")} open.`,
        ]
      : [];
  });
}
