import { messageOf } from "../util/errors.ts";
import { checkCode, finish, writeCode, writeTests } from "./building.ts";
import { afterPerson } from "./by-hand.ts";
import { commitDocuments, commitWork, ignoredWork, setAside } from "./guard.ts";
import { lockThePlan, reviewThePlan, reviseThePlan, writePlans } from "./planning.ts";
import { type Run, Stop } from "./run.ts";
import type { Stage } from "./state.ts";

const STAGES: Record<Exclude<Stage, "done">, (run: Run) => Promise<Stage>> = {
  plan: writePlans,
  review: reviewThePlan,
  revise: reviseThePlan,
  lock: lockThePlan,
  code: writeCode,
  "write-tests": writeTests,
  check: checkCode,
  finish,
};

/** Runs the stages to the end. Returns why it stopped short, if it did. */
export async function drive(run: Run, onInterrupt: () => void): Promise<Stop | undefined> {
  const { state, worktree } = run;
  const interrupted = () => {
    close(run);
    onInterrupt();
  };
  try {
    // A process that is still on record was killed before it could tidy up.
    if (state.pid !== undefined) keepWork(run, true);
    state.stage = afterPerson(run) ?? state.stage;
    state.pid = process.pid;
    process.once("exit", interrupted);
    while (state.stage !== "done") {
      run.save();
      state.stage = await STAGES[state.stage](run);
    }
    const stranded = ignoredWork(run);
    if (stranded.length > 0)
      run.notice(`Git ignores ${stranded.join(", ")}, so that is only in ${worktree.folder}, which is kept.`);
    else worktree.remove();
    state.pid = undefined;
    run.save();
    return undefined;
  } catch (error) {
    const stop = error instanceof Stop ? error : new Stop("stopped", messageOf(error));
    // Resuming is a person's request for as many rounds again, after a look at what they have done meanwhile.
    if (stop.outcome === "failed") Object.assign(state, { round: 0, isFreeRound: true });
    close(run);
    return stop;
  } finally {
    process.off("exit", interrupted);
  }
}

function close(run: Run): void {
  try {
    keepWork(run, false);
  } catch (error) {
    run.notice(`The latest work is not committed, and is in ${run.worktree.folder} (${messageOf(error)}).`);
  }
  run.state.pid = undefined;
  run.save();
}

/** Ends the stage that was cut short as its command's own ending would have. Whatever changes after this is a person's. */
function keepWork(run: Run, mayBeByHand: boolean): void {
  const { state, worktree } = run;
  const subject = "Keep unfinished work";
  worktree.recover();
  if (state.scratchOn) {
    const changed = mayBeByHand ? worktree.changedSince(state.scratchOn) : [];
    if (changed.length > 0)
      setAside(run, "Changes made since the tests or the review began", state.scratchOn, changed);
    worktree.resetTo(state.scratchOn);
    state.scratchOn = undefined;
  } else if (state.stage === "code" || state.stage === "write-tests") {
    commitWork(run, state.stage === "code" ? "coder" : "tester", subject);
  } else if (state.stage === "plan" || state.stage === "revise") {
    commitDocuments(run, state.reviewed ?? state.start, subject);
  }
}
