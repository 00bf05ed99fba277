import { EMPTY_STATE } from "../ledger/ledger.ts";
import { messageOf } from "../util/errors.ts";
import { failedResult, gateOf } from "../verdict/verdict.ts";
import { waiversIn } from "../verdict/waivers.ts";
import { readSetup } from "./change.ts";
import { applyCommands, withOverrideAndNotices } from "./commands/apply.ts";
import type { ActionContext } from "./context.ts";
import type { Decision } from "./publish.ts";
import type { Snapshot } from "./read.ts";
import { reviewPull } from "./review.ts";
import { statusOfOthers, withOthersRecords } from "./same-commit.ts";
import { jobsSharing } from "./shared-name.ts";
import { stateIn } from "./stored.ts";
import { withTestResult } from "./tests.ts";
import { hadComment } from "./traces.ts";
import { checkSkipLabel } from "./waivers.ts";

const LEDGER_LOST = "The record of earlier reviews is missing or unreadable, so this review starts afresh.";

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
    known.isGuest = sharing.isTakenOnHead;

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
    const skip = await checkSkipLabel(pull, known.state?.ledger, setup.policy, context).catch(
      () => undefined,
    );
    return {
      ...known,
      result: skip?.result ?? { ...failedResult(messageOf(error)), notices: skip?.notices },
    };
  }
}

/** What the comment remembers, or what this run has decided already. */
async function openLedger(snapshot: Snapshot, context: ActionContext, earlier?: Decision) {
  const { pull, thread } = snapshot;
  const stored = earlier?.state ?? stateIn(thread);
  const isDamaged = !stored && thread.sticky !== undefined;
  const { ledger, queue } = stored ?? EMPTY_STATE;
  return {
    state: { ledger: await withOthersRecords(ledger, pull, context), queue },
    isDamaged,
    isLost: earlier?.isLedgerLost || isDamaged || (!stored && (await hadComment(pull, context))),
  };
}
