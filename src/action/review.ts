import { planLinesIn } from "../change/implementation/plan-lines.ts";
import { withCounts } from "../ledger/counts.ts";
import { bindDismissals } from "../ledger/dismissals.ts";
import type { StoredState } from "../ledger/schema.ts";
import { runJobs } from "../pipeline.ts";
import type { ReviewOptions } from "../review/options.ts";
import { Spending } from "../review/spending.ts";
import { teamFactoryFor } from "../review/team.ts";
import { memoize } from "../util/collections.ts";
import { isPaidFor } from "../verdict/coverage.ts";
import { failedResult, resultOf } from "../verdict/verdict.ts";
import { applyAcceptances } from "./commands/accept.ts";
import { waitReasonFor } from "./commands/authorize.ts";
import { disputesIn } from "./commands/dispute.ts";
import type { CommandComment } from "./commands/queue.ts";
import { proposeRevisions } from "./commands/revise.ts";
import type { ActionContext } from "./context.ts";
import { withInherited } from "./inherited.ts";
import { IssuePlans } from "./issue-plans.ts";
import { requestsForUnstored } from "./lost-reviews.ts";
import { plansToReview } from "./plans.ts";
import { progressKeeper } from "./progress.ts";
import type { Decision } from "./publish.ts";
import type { Snapshot } from "./read.ts";
import { baseDefinitions, type Setup } from "./setup.ts";
import { type jobsSharing, SHARED_NAME } from "./shared-name.ts";
import { noticesOnTests, testResultForHead } from "./tests.ts";
import { authorOf, checkSkipLabel } from "./waivers.ts";

/** If a run decides more than once, all its passes share one spending cap. */
const spendingIn = memoize((_: ActionContext) => new Spending());

interface ReviewInput {
  snapshot: Snapshot;
  setup: Setup;
  /** The state before this run's commands were applied. */
  opened: { state: StoredState; isDamaged: boolean; isLost: boolean };
  state: StoredState;
  sharing: ReturnType<typeof jobsSharing>;
  toAnswer: CommandComment[];
  earlier: Decision | undefined;
}

type Outcome = Omit<Decision, "failOn">;

/** Finds a pull request's plans and reviews them, unless the skip label is set or another job has the same `name`. */
export async function reviewPull(given: ReviewInput, context: ActionContext): Promise<Outcome> {
  const { snapshot, setup, opened, state, sharing, earlier } = given;
  const work = await findWork(given, context);
  const { ledger, hasJobs, notices } = work;
  const missingPlans = [...(earlier?.missingPlans ?? []), ...work.missing];
  const ending = (outcome: Outcome, more: string[] = []): Outcome => {
    const all = [...notices, ...more, ...(outcome.result.notices ?? [])];
    return { ...outcome, missingPlans, result: { ...outcome.result, notices: all } };
  };

  if (!hasJobs && sharing.othersHavePlans) {
    context.warn(SHARED_NAME);
    // The commands are left unread, for the job that has plans.
    const withOwn = { ...opened.state, ledger: sharing.withThisJob(opened.state.ledger, false) };
    return ending({ result: resultOf([]), state: withOwn, belongsToOtherJob: true, toAnswer: [] });
  }
  // The requests are cleared only here, so a run that ends earlier leaves them queued for the next.
  const queue = { ...state.queue, requests: [] };
  if (!hasJobs) {
    const result = { ...resultOf([]), nothingToReview: work.nothingToReview };
    return ending({ result, state: { ledger: withCounts(ledger, ledger, []), queue } });
  }

  const skip = await checkSkipLabel(snapshot.pull, ledger, setup.policy, context, work.jobs);
  if (sharing.othersHavePlansOnHead) {
    context.warn(SHARED_NAME);
    const withOwn = { ...state, ledger: sharing.withThisJob(state.ledger, true) };
    return ending({ result: skip.result ?? failedResult(SHARED_NAME), state: withOwn }, skip.notices);
  }
  if (skip.result) return ending({ result: skip.result, state: { ledger, queue } });
  return ending(await runReviews(given, work, context), skip.notices);
}

async function findWork(
  { snapshot, setup, opened, state, sharing, toAnswer }: ReviewInput,
  context: ActionContext,
) {
  const { pull } = snapshot;
  const { change, settings, policy } = setup;
  const tested = await testResultForHead(change, state.ledger, context.inputs.tests);
  const issues = new IssuePlans(opened.state.ledger.issues, snapshot, policy, context, opened.isDamaged);
  const scope = { settings, description: pull.description, repositoryUrl: context.repositoryUrl };
  const planLinesOfPulls = async (commit: string) =>
    (await context.api.pullsThatMerged(commit).catch(() => [])).flatMap(({ description }) =>
      planLinesIn(description, context.repositoryUrl),
    );
  const found = await plansToReview(
    change,
    { ...scope, readIssue: issues.read, planLinesOfPulls, isLedgerShared: sharing.othersHavePlans },
    tested.ledger,
    state.queue,
  );
  const { plans } = found.jobs;
  const { implementations, acceptances } = await applyAcceptances(
    toAnswer,
    { jobs: found.jobs.implementations, ledger: found.ledger, head: pull.head },
    context,
  );
  const hasJobs = plans.length + implementations.length > 0;
  return {
    ...found,
    jobs: { plans, implementations },
    hasJobs,
    hasNewIssue: issues.hasNew,
    tests: tested.tests,
    ledger: sharing.withThisJob(
      { ...found.ledger, acceptances, issues: hasJobs ? issues.toStore : found.ledger.issues },
      hasJobs,
    ),
    notices: found.notices.concat(
      issues.notices,
      setup.notices,
      sharing.isShared ? SHARED_NAME : [],
      implementations.some(({ required }) => !required) ? noticesOnTests(tested.tests, pull, context) : [],
    ),
  };
}

async function runReviews(
  { snapshot, setup, opened, state, toAnswer, earlier }: ReviewInput,
  work: Awaited<ReturnType<typeof findWork>>,
  context: ActionContext,
): Promise<Outcome> {
  const { pull } = snapshot;
  const { change, settings, notes, policy } = setup;
  const teamFor = teamFactoryFor(
    settings,
    context.inputs.credentials,
    await baseDefinitions(change, settings, context.sharedReader),
  );
  const waitReason = () => waitReasonFor(pull, work.ledger, context);
  const reminders = teamFor && !earlier ? await requestsForUnstored(pull, opened.isLost, context) : [];
  // A reminder is a request, and so would start a waiting review. Only someone with write access may do that.
  const mayRemind =
    reminders.length > 0 && (work.requests.some(({ plans }) => plans.length === 0) || !(await waitReason()));
  // Inherited findings are looked up only for a model, since the fact check cannot tell whether code avoids them.
  const { ledger, implementations } = teamFor
    ? await withInherited(work.ledger, work.jobs.implementations, context.api)
    : { ledger: work.ledger, implementations: work.jobs.implementations };

  const options: ReviewOptions = {
    settings,
    teamFor,
    ledger,
    author: authorOf(pull, policy, context),
    requests: [...work.requests, ...(mayRemind ? reminders : [])],
    disputes: disputesIn(toAnswer, earlier?.disputeReviews),
    tests: work.tests,
    dependencies:
      settings.dependencies?.length === 0
        ? undefined
        : {
            root: context.workspace,
            folders: settings.dependencies ?? [],
            mayLeaveRoot: true,
            clientEnv: process.env,
          },
    waitReason,
    // Anyone can start a run by commenting, and must not be able to repeat a costly failure that way.
    noRetry: context.isCommentEvent || earlier !== undefined,
    spending: spendingIn(context),
    clock: context.clock,
    progress: context.log,
  };
  await context.statusOn(pull.head).start();
  const { plans } = work.jobs;
  const ran = await runJobs({ plans, implementations }, options, progressKeeper(snapshot, context));
  const reviewed = {
    reviews: ran.result.reviews,
    ledger: bindDismissals(ran.ledger ?? ledger, ran.result.reviews),
  };
  const revised = await proposeRevisions(toAnswer, plans, reviewed, options, earlier?.revisions);

  const reviews = revised.reviews.map((review) => ({ ...review, notes: [...review.notes, ...notes] }));
  return {
    result: { ...ran.result, reviews },
    state: { ledger: revised.ledger, queue: { ...state.queue, requests: [] } },
    isUnstored:
      earlier?.isUnstored || work.hasNewIssue || reviews.some(({ coverage }) => isPaidFor(coverage)),
    disputeReviews: [...(earlier?.disputeReviews ?? []), ...reviews.filter(({ disputes }) => disputes)],
    revisions: revised.revisions,
  };
}
