import { EMPTY_STATE } from "../ledger/ledger.ts";
import { messageOf } from "../util/errors.ts";
import { failedResult, gateOf } from "../verdict/verdict.ts";
import { readSetup } from "./change.ts";
import { applyCommands, withOverrideAndNotices } from "./commands/apply.ts";
import type { ActionContext } from "./context.ts";
import { openLedger } from "./ledger.ts";
import type { Decision } from "./publish.ts";
import type { Snapshot } from "./read.ts";
import { reviewPull } from "./review.ts";
import { closedElsewhere } from "./same-commit.ts";
import { jobsSharing } from "./shared-name.ts";
import { withTestResult } from "./tests.ts";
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

  const other = await closedElsewhere(pull, context);
  const notices = other ? [other.notice, ...(own.result.notices ?? [])] : own.result.notices;
  return { ...own, result: { ...own.result, notices }, otherStatus: other };
}

/** Reads the config and the ledger, applies the commands, and reviews. */
async function decideOwn(snapshot: Snapshot, context: ActionContext, earlier?: Decision): Promise<Decision> {
  const { pull } = snapshot;
  const setup = await readSetup(pull, context);
  const { policy } = setup;
  let known: Omit<Decision, "result"> = {
    ...earlier,
    otherStatus: undefined,
    failOn: "error" in setup ? context.inputs.failOn : setup.settings["fail-on"],
    hasThreads: "settings" in setup && setup.settings.inline,
  };
  try {
    const opened = await openLedger(snapshot, context, earlier);
    const sharing = jobsSharing(opened.state.ledger, pull.head, context);
    known = { ...known, state: opened.state, isLedgerLost: opened.isLost, isGuest: sharing.isTakenOnHead };

    const commands = await applyCommands(opened.state, snapshot, policy, context);
    const toAnswer = [...(earlier?.toAnswer ?? []), ...commands.applied];
    known = { ...known, state: commands.state, toAnswer };

    const state = { ...commands.state, ledger: withTestResult(commands.state.ledger, pull.head, context) };
    known = { ...known, state };
    if ("error" in setup) throw setup.error;

    return {
      ...known,
      ...(await reviewPull({ snapshot, setup, opened, state, sharing, toAnswer, earlier }, context)),
    };
  } catch (error) {
    // The label is for emergencies too, so it works when the review cannot.
    const skip = await checkSkipLabel(pull, known.state?.ledger, undefined, policy, context).catch(
      () => undefined,
    );
    return {
      ...known,
      result: skip?.result ?? { ...failedResult(messageOf(error)), notices: skip?.notices },
    };
  }
}
