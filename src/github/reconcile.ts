import { context } from "@actions/github";
import { DEFAULTS } from "../config/defaults.ts";
import { decodeLedger } from "../ledger/encoding.ts";
import { EMPTY_LEDGER, EMPTY_STATE } from "../ledger/ledger.ts";
import type { CommandQueue, Ledger } from "../ledger/schema.ts";
import { runJobs } from "../pipeline.ts";
import type { ReviewOptions } from "../review/options.ts";
import { teamFactoryFor } from "../review/team.ts";
import { SYSTEM_CLOCK } from "../util/clock.ts";
import { messageOf } from "../util/errors.ts";
import { failedResult, resultOf } from "../verdict/decide.ts";
import type { Bot, Snapshot } from "./bot.ts";
import { changeOf } from "./change.ts";
import { overrideOf, waiverOf, withDecisions } from "./decisions.ts";
import { type Order, takeOrders } from "./orders.ts";
import { plansToReview } from "./plans.ts";
import type { Decision } from "./publish.ts";
import { type PullRequest, workspace } from "./pull-request.ts";
import { type Offer, offerRevisions } from "./revise.ts";
import { log } from "./runner.ts";
import { reviewersFor, settingsFor } from "./settings.ts";
import { testsOn, withTestResult } from "./tests.ts";

const LEDGER_LOST = "The record of earlier reviews is missing or unreadable, so this review starts afresh.";

export interface Outcome extends Decision {
  /** Absent if the stored one could not be opened, and so must not be overwritten. */
  ledger?: Ledger;
  queue: CommandQueue;
  orders: Order[];
  isLedgerLost?: boolean;
  missingPlans?: string[];
  /** What `/review-plan revise` came to. */
  offers?: Offer[];
}

/** Works out what is owed to a pull request as it stands. `earlier` is work of this run that is not yet stored. */
export async function reconcile(snapshot: Snapshot, bot: Bot, earlier?: Outcome): Promise<Outcome> {
  const { pull } = snapshot;
  const outcome: Outcome = {
    orders: [],
    queue: EMPTY_STATE.queue,
    failOn: bot.failOn,
    ...earlier,
    result: resultOf([]),
  };
  const notices: string[] = [];
  let skipLabel: string = DEFAULTS["skip-label"];
  const isSkipped = async () => {
    const skipped = await waiverOf(skipLabel, pull, bot, notices);
    if (skipped) outcome.result = { ...resultOf([]), skipped };
    return skipped !== undefined;
  };

  // A failure is a result too, and is published with whatever had been learnt before it.
  try {
    const { sticky } = snapshot.thread;
    const stored = earlier?.ledger
      ? { ledger: earlier.ledger, queue: earlier.queue }
      : decodeLedger(sticky?.body ?? "");
    Object.assign(outcome, stored ?? EMPTY_STATE);
    const taken = await takeOrders(stored ?? EMPTY_STATE, snapshot, bot);
    outcome.ledger = taken.ledger;
    outcome.queue = taken.queue;
    outcome.orders = [...outcome.orders, ...taken.orders];
    // Apart, so that a wrong "tests" input loses no command.
    outcome.ledger = withTestResult(taken.ledger, bot.inputs.tests, pull);

    const change = await changeOf(pull, bot.inputs.token);
    const { settings, notes } = await settingsFor(change, bot.inputs);
    outcome.failOn = settings["fail-on"];
    skipLabel = settings["skip-label"];
    const tested = await testsOn(change, outcome.ledger, bot.inputs.tests);
    const { jobs, ledger, requests, missing, ...found } = await plansToReview(
      change,
      pull,
      settings,
      tested.ledger,
      taken.queue.requests,
    );
    notices.push(...found.notices);
    outcome.missingPlans = [...(outcome.missingPlans ?? []), ...missing];
    if (jobs.plans.length + jobs.implementations.length === 0 || (await isSkipped()))
      Object.assign(outcome, { ledger, queue: { ...taken.queue, requests: [] } });
    else {
      outcome.isLedgerLost ||= !stored && (sticky !== undefined || (await hadComment(pull, bot)));
      const teamFor = teamFactoryFor(settings, bot.inputs.credentials, await reviewersFor(change, settings));
      await bot.statusOn(pull.head).begin();
      const options: ReviewOptions = {
        settings,
        teamFor,
        ledger,
        requests,
        clock: SYSTEM_CLOCK,
        tests: tested.tests,
        dependencies: { root: workspace(), folders: settings.dependencies ?? [], mayLeaveRoot: true },
        hold: async () =>
          overrideOf(ledger, pull) ? "override" : (await bot.trust.maySpend(pull)) ? undefined : "outsider",
        // Anyone can start a run by commenting, and must not be able to repeat a costly failure that way.
        noRetry: context.eventName === "issue_comment" || earlier !== undefined,
        progress: log,
      };
      const reviewed = await runJobs(jobs, options);
      for (const review of reviewed.result.reviews) review.notes.push(...notes);
      Object.assign(outcome, reviewed, { queue: { ...taken.queue, requests: [] } });
      outcome.offers = await offerRevisions(jobs.plans, outcome, options);
    }
  } catch (error) {
    // The label is for emergencies too, so it works when the review cannot.
    if (!(await isSkipped().catch(() => false))) outcome.result = failedResult(messageOf(error));
  }
  return {
    ...outcome,
    result: withDecisions(outcome.result, outcome.ledger ?? EMPTY_LEDGER, pull, [
      ...notices,
      ...(outcome.isLedgerLost ? [LEDGER_LOST] : []),
    ]),
  };
}

/** A deleted comment leaves one trace: the statuses that link to it. */
async function hadComment({ head }: PullRequest, bot: Bot): Promise<boolean> {
  const heads: string[] =
    context.payload.action === "synchronize" && context.payload.before
      ? [head, context.payload.before]
      : [head];
  const verdicts = await Promise.all(heads.map((sha) => bot.statusOn(sha).verdicts()));
  return verdicts.flat().some(({ target_url }) => target_url?.includes("#issuecomment-"));
}
