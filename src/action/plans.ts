import { Change } from "../change/change.ts";
import { changedPlans, namedPlanOrFolder } from "../change/discover.ts";
import type { ImplementationJob } from "../change/implementation/job.ts";
import { implementedPlans, type LinkOptions, unlinkedPlans } from "../change/implementation/links.ts";
import { missingPlan } from "../change/implementation/required.ts";
import type { PlanJob } from "../change/job.ts";
import { planMatcherOf } from "../change/plan-folders.ts";
import { unreviewedIn } from "../change/unreviewed.ts";
import type { PlanMatcher } from "../config/globs.ts";
import { recordOfCode } from "../jobs/implementation.ts";
import { recordFor, recordsIn } from "../ledger/ledger.ts";
import type { CommandQueue, Ledger, ReviewRecord } from "../ledger/schema.ts";
import { commitAsOf } from "../repo/history.ts";
import { flatMapAsync, unique } from "../util/collections.ts";
import { issueIn } from "../util/issue-path.ts";
import { endsWithPath } from "../util/paths.ts";
import { NO_PLAN } from "../verdict/constants.ts";

/** The plans that the change edits or implements, and those that a command named. */
export async function plansToReview(
  change: Change,
  scope: LinkOptions & Pick<ImplementationJob, "planLinesOfPulls"> & { isLedgerShared: boolean },
  ledger: Ledger,
  queue: CommandQueue,
) {
  const { settings, planLinesOfPulls } = scope;
  const isPlan = await planMatcherOf(change, settings.plans);
  const jobs = await changedPlans(change, isPlan);
  const requests = queue.requests.map((request) => {
    // A plan that the change edits may be named by the end of its path.
    const plans = request.plans.map(
      (name) =>
        jobs.find((job) => namesOf(job).some((path) => endsWithPath(path, name.replace(/\/$/, ""))))?.path ??
        name,
    );
    // A focus such as "README.md has the background" starts with a path, but does not ask to review that file.
    const isSentence =
      request.focus !== "" && !plans.some((path) => isPlan(path) || ledger.named.includes(path));
    return isSentence
      ? { ...request, plans: [], focus: [...plans, request.focus].join(" ") }
      : { ...request, plans };
  });
  // If jobs share the ledger, it also has plans that are another job's to review.
  const isOwn = (path: string) => path !== NO_PLAN && (!scope.isLedgerShared || isPlan(path));
  const named: string[] = [];
  const missing: string[] = [];
  for (const path of unique([...ledger.named.filter(isOwn), ...requests.flatMap(({ plans }) => plans)])) {
    const job = await namedPlanOrFolder(change, path, isPlan);
    if (!job) missing.push(path);
    else if (!jobs.some((other) => other.path === job.path)) {
      jobs.push(job);
      named.push(job.path);
    }
  }
  const isLinking = settings.implementation !== "off";
  const reviewedPlans = recordsIn(ledger).flatMap(({ path }) => (issueIn(path) || !isOwn(path) ? [] : path));
  const links =
    isLinking || settings["require-plan"]
      ? await implementedPlans(change, { ...scope, reviewedPlans })
      : undefined;
  const missingOne = links ? missingPlan(change, links, settings) : [];
  const { implementations: linked = [], notices = [], nothingToReview } = (isLinking && links) || {};
  const dropped = isLinking ? (await noLongerLinked(linked, ledger)).filter(isOwn) : [];
  const unlinked = (await unlinkedPlans(change, dropped, scope)).filter(
    ({ path }) => !linked.some((job) => job.path === path),
  );
  const implementations = [...linked, ...unlinked, ...missingOne].map((job) => ({
    ...job,
    planLinesOfPulls,
  }));
  const plans = [...jobs, ...(await removedPlans(linked, jobs, ledger, isPlan))];
  return {
    jobs: { plans: [...plans, ...(await flatMapAsync(implementations, planInIssue))], implementations },
    notices: [
      ...(await unreviewedIn(change, settings.plans, plans)),
      ...notices,
      ...unlinked.map(
        ({ path }) =>
          `This pull request no longer says that it implements \`${path}\`. Steps that it has not begun are put off, but what was found in its code still counts.`,
      ),
    ],
    nothingToReview,
    ledger: { ...ledger, named },
    /** The requests, with each plan's name resolved to its full path. */
    requests,
    /** The plan names that match no file. */
    missing,
  };
}

const namesOf = ({ path, folder }: PlanJob) =>
  folder ? [folder.path, ...folder.documents.map((document) => document.path)] : [path];

/** The reviewed plans that the change has since deleted or archived. They are reviewed while their code stays. */
async function removedPlans(
  implementations: ImplementationJob[],
  others: PlanJob[],
  ledger: Ledger,
  isPlan: PlanMatcher,
) {
  const jobs: PlanJob[] = [];
  for (const { change, merged, latest, isDeleted, planToVerify } of implementations) {
    if (merged || !latest?.commit || !planToVerify || "refusal" in planToVerify) continue;
    if (others.some((job) => [job.path, ...namesOf(job)].includes(latest.path))) continue;
    const head = change.store.tree(change.head);
    if (!(await recordFor(ledger.plans, latest.path, planToVerify.plan.lines, head))) continue;
    const withPlan = isDeleted ? await Change.between(change.store, change.base, latest.commit) : change;
    const job = await namedPlanOrFolder(withPlan, latest.path, isPlan);
    if (job) jobs.push({ ...job, isDeleted });
  }
  return jobs;
}

/** The plans that are no longer linked, though the change has had a serious finding against them. */
async function noLongerLinked(linked: ImplementationJob[], ledger: Ledger): Promise<string[]> {
  const hadSerious = ({ findings }: ReviewRecord) => findings.some(({ severity }) => severity !== "MINOR");
  const taken = await Promise.all(linked.map((job) => recordOfCode(job, linked, ledger)));
  const records = [
    ...(ledger.implementations ?? []).filter(
      (record) => !taken.includes(record) && (hadSerious(record) || record.foundInCode?.length),
    ),
    ...ledger.plans.filter((record) => issueIn(record.path) && hadSerious(record)),
  ];
  return unique(records.map(({ path }) => path)).filter((path) => !linked.some((job) => job.path === path));
}

/**
 * A plan in an issue has no pull request of its own, so its facts are checked along with its code. Earlier pull
 * requests may have implemented part of it, so the tree from when the issue was opened can confirm a reference too.
 */
async function planInIssue({ change, path, planToVerify, issue }: ImplementationJob): Promise<PlanJob[]> {
  if (!issue || !planToVerify || "refusal" in planToVerify) return [];
  const { store, base, head, mergeBase } = change;
  const opened = issue.createdAt ? await commitAsOf(store, mergeBase, new Date(issue.createdAt)) : mergeBase;
  const laterTrees = unique([head, base, opened])
    .filter((commit) => commit !== mergeBase)
    .map(store.tree);
  const trees = { baseline: store.tree(mergeBase), base: store.tree(base), head: store.tree(head) };
  return [{ path, source: { bytes: planToVerify.bytes }, ...trees, laterTrees, mergeBase, issue }];
}
