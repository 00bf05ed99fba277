import { DEFAULTS } from "../config/defaults.ts";
import { bindDismissals } from "../ledger/dismissals.ts";
import { decodeLedger } from "../ledger/encoding.ts";
import { EMPTY_STATE } from "../ledger/ledger.ts";
import { runJobs } from "../pipeline.ts";
import type { ReviewOptions } from "../review/options.ts";
import { Spending } from "../review/spending.ts";
import { teamFactoryFor } from "../review/team.ts";
import { memoize } from "../util/collections.ts";
import { InputError, messageOf } from "../util/errors.ts";
import { isPaidFor } from "../verdict/coverage.ts";
import { failedResult, resultOf } from "../verdict/verdict.ts";
import { whoSetLabel } from "./api/permissions.ts";
import type { PullRequest } from "./api/pull-request.ts";
import { baseDefinitions, baseSettings, readChange } from "./change.ts";
import { applyCommands, withOverrideAndNotices } from "./commands/apply.ts";
import { holdOn } from "./commands/authorize.ts";
import { disputesIn } from "./commands/dispute.ts";
import { withoutRequests } from "./commands/queue.ts";
import { proposeRevisions } from "./commands/revise.ts";
import type { ActionContext } from "./context.ts";
import { withInherited } from "./inherited.ts";
import { IssuePlans } from "./issue-plans.ts";
import { plansToReview } from "./plans.ts";
import { progressKeeper } from "./progress.ts";
import type { Decision } from "./publish.ts";
import type { Snapshot } from "./read.ts";
import { jobsSharing, SHARED_NAME } from "./shared-name.ts";
import { noticesOnTests, testResultForHead, withTestResult } from "./tests.ts";
import { hadComment, requestsForUnstored } from "./traces.ts";

const LEDGER_LOST = "The record of earlier reviews is missing or unreadable, so this review starts afresh.";

/** A run that decides again goes on under the same cap. */
const spendingIn = memoize((_: ActionContext) => new Spending());

type Draft = Decision & { skipLabel: string; notices: string[] };

/**
 * Carries on from this run's `earlier` decision, if one was outdated before it could be published. It never
 * throws: a failure is a result too, and is published with whatever had been learnt before it.
 */
export async function decide(
  snapshot: Snapshot,
  context: ActionContext,
  earlier?: Decision,
): Promise<Decision> {
  const { pull } = snapshot;
  const blank = { result: resultOf([]), skipLabel: DEFAULTS["skip-label"], notices: [] };
  let draft: Draft = { failOn: context.inputs.failOn, ...earlier, ...blank };
  try {
    for await (const learnt of stages(snapshot, context, earlier)) draft = { ...draft, ...learnt };
  } catch (error) {
    // The label is for emergencies too, so it works when the review cannot.
    const skip = await checkSkipLabel(pull, draft, context).catch(() => ({}));
    draft = { ...draft, result: failedResult(messageOf(error)), ...skip };
  }
  const notices = draft.notices.concat(draft.isLedgerLost ? LEDGER_LOST : []);
  return {
    ...draft,
    result: withOverrideAndNotices(draft.result, draft.state ?? EMPTY_STATE, pull.head, notices),
  };
}

/** Each stage yields what it has learnt, which is then kept even if a later one throws. */
async function* stages(
  snapshot: Snapshot,
  context: ActionContext,
  earlier?: Decision,
): AsyncGenerator<Partial<Draft>> {
  const { pull, thread } = snapshot;
  const { inputs } = context;
  const stored = earlier?.state ?? decodeLedger(thread.sticky?.body ?? "");
  const opened = stored ?? EMPTY_STATE;
  const sharing = jobsSharing(opened.ledger, pull.head, context);
  yield { state: opened, isGuest: sharing.isTakenOnHead };

  const { state, applied } = await applyCommands(opened, snapshot, context);
  const toAnswer = [...(earlier?.toAnswer ?? []), ...applied];
  yield { state, toAnswer };

  const withTests = withTestResult(state.ledger, pull.head, context);
  yield { state: { ...state, ledger: withTests } };

  const change = await readChange(pull, context);
  const { settings, notes, notice } = await baseSettings(change, inputs);
  const { "fail-on": failOn, "skip-label": skipLabel } = settings;
  yield { failOn, skipLabel, hasThreads: settings.inline };

  const tested = await testResultForHead(change, withTests, inputs.tests);
  const issues = new IssuePlans(opened.ledger.issues, snapshot, context, !stored && !!thread.sticky);
  const scope = { settings, description: pull.description, repositoryUrl: context.repositoryUrl };
  const found = await plansToReview(
    change,
    { ...scope, readIssue: issues.read, isLedgerShared: sharing.isTaken },
    tested.ledger,
    state.queue,
  );
  const { jobs, requests, missing } = found;
  const hasJobs = jobs.plans.length + jobs.implementations.length > 0;
  const ledger = sharing.withOwn(
    { ...found.ledger, issues: hasJobs ? issues.toStore : found.ledger.issues },
    hasJobs,
  );
  const notices = found.notices.concat(
    issues.notices,
    notice ?? [],
    sharing.isShared ? SHARED_NAME : [],
    jobs.implementations.length > 0 ? noticesOnTests(tested.tests, pull, context) : [],
  );
  yield { notices, missingPlans: [...(earlier?.missingPlans ?? []), ...missing] };

  if (hasJobs ? sharing.isTakenOnHead : sharing.isTaken) {
    context.warn(SHARED_NAME);
    // Commands are left to the job that has plans.
    if (!hasJobs)
      return yield {
        isGuest: true,
        toAnswer: [],
        state: { ...opened, ledger: sharing.withOwn(opened.ledger, false) },
      };
    yield { state: { ...state, ledger: sharing.withOwn(state.ledger, true) } };
    throw new InputError(SHARED_NAME);
  }

  const queue = withoutRequests(state.queue);
  const skip = hasJobs ? await checkSkipLabel(pull, { skipLabel, notices }, context) : {};
  yield skip;
  if (!hasJobs || skip.result) return yield { state: { ledger, queue } };
  if (!stored && (thread.sticky || (await hadComment(pull, context)))) yield { isLedgerLost: true };

  const teamFor = teamFactoryFor(settings, inputs.credentials, await baseDefinitions(change, settings));
  const hold = () => holdOn(pull, ledger, context);
  const reminders = teamFor && !earlier ? await requestsForUnstored(pull, context) : [];
  // A request ends a hold, which only a maintainer may do.
  if (reminders.length > 0 && (requests.some(({ plans }) => plans.length === 0) || !(await hold())))
    requests.push(...reminders);

  // Only a model can tell whether the code avoids them.
  const inheriting = await withInherited(ledger, teamFor ? jobs.implementations : [], context.client);
  yield { notices: [...(skip.notices ?? notices), ...inheriting.notices] };

  const options: ReviewOptions = {
    settings,
    teamFor,
    ledger: inheriting.ledger,
    requests,
    disputes: disputesIn(toAnswer, earlier?.weighed),
    tests: tested.tests,
    dependencies: { root: context.workspace, folders: settings.dependencies ?? [], mayLeaveRoot: true },
    hold,
    // Anyone can start a run by commenting, and must not be able to repeat a costly failure that way.
    noRetry: context.isCommentEvent || earlier !== undefined,
    spending: spendingIn(context),
    clock: context.clock,
    progress: context.log,
  };
  await context.statusOn(pull.head).start();
  const { result, ledger: reviewed = ledger } = await runJobs(
    jobs,
    options,
    progressKeeper(snapshot, context),
  );
  const reviews = result.reviews.map((review) => ({ ...review, notes: [...review.notes, ...notes] }));
  if (issues.hasNew || reviews.some(({ coverage }) => isPaidFor(coverage))) yield { isUnstored: true };
  yield { weighed: [...(earlier?.weighed ?? []), ...reviews.filter(({ disputes }) => disputes)] };
  yield { result: { ...result, reviews }, state: { ledger: bindDismissals(reviewed, reviews), queue } };

  const revising = { ...options, ledger: reviewed, disputes: [] };
  yield { revisions: await proposeRevisions(toAnswer, jobs.plans, reviews, revising, earlier?.revisions) };
}

/** The skip label gives the result if a maintainer set it, and a notice if anyone else did. */
async function checkSkipLabel(pull: PullRequest, draft: Omit<Draft, keyof Decision>, context: ActionContext) {
  const label = pull.labels.find((name) => name.toLowerCase() === draft.skipLabel.toLowerCase());
  if (!label) return {};
  const by = await whoSetLabel(context.client, pull.number, label);
  if (by && (await context.isMaintainer(by))) return { result: { ...resultOf([]), skipped: { by, label } } };
  const notice = `The label \`${label}\` skips nothing, because ${by ?? "whoever set it"} has no write access.`;
  return { notices: [...draft.notices, notice] };
}
