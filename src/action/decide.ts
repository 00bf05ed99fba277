import { EMPTY_STATE } from "../ledger/ledger.ts";
import { messageOf } from "../util/errors.ts";
import { failedResult, gateOf } from "../verdict/verdict.ts";
import { waiversIn } from "../verdict/waivers.ts";
import { applyCommands, withOverrideAndNotices } from "./commands/apply.ts";
import type { ActionContext } from "./context.ts";
import { hadComment } from "./lost-reviews.ts";
import type { Decision } from "./publish.ts";
import type { Snapshot } from "./read.ts";
import { reviewPull } from "./review.ts";
import { statusOfOthers, withRecordsOfOtherPulls } from "./same-commit.ts";
import { readSetup } from "./setup.ts";
import { jobsSharing } from "./shared-name.ts";
import { stateIn } from "./stored.ts";
import { withTestResult } from "./tests.ts";
import { checkSkipLabel } from "./waivers.ts";

const LEDGER_LOST = "The record of earlier reviews is missing or unreadable, so this review starts afresh.";

/**
 * Decides the result for a pull request. `earlier` is this run's previous decision, if the pull request changed before
 * it could be published. A failure is returned as a result, never thrown.
 */
export async function decide(
  snapshot: Snapshot,
  context: ActionContext,
  earlier?: Decision,
): Promise<Decision> {
  const { pull } = snapshot;
  const decision = await decideOwn(snapshot, context, earlier);
  const { result, state = EMPTY_STATE, isLedgerLost } = decision;
  const lost = isLedgerLost && (result.reviews.length > 0 || result.error) ? [LEDGER_LOST] : [];
  const own = { ...decision, result: withOverrideAndNotices(result, state, pull.head, lost) };
  if (gateOf(own.result, own.failOn) !== "open") return own;

  const other = await statusOfOthers(pull, waiversIn(own.result).length > 0, context);
  const notices = other?.notice ? [other.notice, ...(own.result.notices ?? [])] : own.result.notices;
  return { ...own, result: { ...own.result, notices }, otherStatus: other };
}

/** Reads the config and the ledger, applies the commands, and reviews. */
async function decideOwn(snapshot: Snapshot, context: ActionContext, earlier?: Decision): Promise<Decision> {
  const { pull } = snapshot;
  const setup = await readSetup(pull, context);
  // Each step adds to this, so that a failure is published with everything that came before it.
  const known: Omit<Decision, "result"> = {
    ...earlier,
    otherStatus: undefined,
    failOn: "error" in setup ? context.inputs.failOn : setup.settings["fail-on"],
    hasThreads: "settings" in setup && setup.settings.inline,
  };
  try {
    const opened = await openLedger(snapshot, context, earlier);
    const sharing = jobsSharing(opened.state.ledger, pull.head, context);
    known.state = opened.state;
    known.isLedgerLost = opened.isLost;
    known.belongsToOtherJob = sharing.othersHavePlansOnHead;

    const { state, applied } = await applyCommands(opened.state, snapshot, setup.policy, context);
    const toAnswer = [...(earlier?.toAnswer ?? []), ...applied];
    known.state = state;
    known.toAnswer = toAnswer;

    state.ledger = withTestResult(state.ledger, pull.head, context);
    if ("error" in setup) throw setup.error;
    const given = { snapshot, setup, opened, state, sharing, toAnswer, earlier };
    return { ...known, ...(await reviewPull(given, context)) };
  } catch (error) {
    // The skip label is for emergencies too, so it must work when the review cannot.
    const skipping = checkSkipLabel(pull, known.state?.ledger, setup.policy, context);
    const skip = await skipping.catch(() => undefined);
    const result = skip?.result ?? { ...failedResult(messageOf(error)), notices: skip?.notices };
    return { ...known, result };
  }
}

/** The state from this run's earlier decision, or else from plangate's comment. */
async function openLedger(snapshot: Snapshot, context: ActionContext, earlier?: Decision) {
  const { pull, thread } = snapshot;
  const stored = earlier?.state ?? stateIn(thread);
  const isDamaged = !stored && thread.ownComment !== undefined;
  const { ledger, queue } = stored ?? EMPTY_STATE;
  return {
    state: { ledger: await withRecordsOfOtherPulls(ledger, pull, context), queue },
    isDamaged,
    isLost: earlier?.isLedgerLost || isDamaged || (!stored && (await hadComment(pull, context))),
  };
}
