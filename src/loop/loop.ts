import { messageOf } from "../util/errors.ts";
import { checkCode, finish, writeCode, writeTests } from "./code-stages.ts";
import {
  commitDocuments,
  commitManualEdits,
  commitWork,
  ignoredPlannedFiles,
  revertToPatch,
} from "./commits.ts";
import { lockPlan, reviewCurrentPlan, revisePlan, writePlans } from "./plan-stages.ts";
import { type Run, Stop } from "./run.ts";
import type { Stage } from "./state.ts";

const STAGES: Record<Exclude<Stage, "done">, (run: Run) => Promise<Stage>> = {
  plan: writePlans,
  review: reviewCurrentPlan,
  revise: revisePlan,
  lock: lockPlan,
  code: writeCode,
  "write-tests": writeTests,
  check: checkCode,
  finish,
};

/** Runs the stages to the end. If the run stops early, this returns the reason. */
export async function runStages(run: Run, onInterrupt: () => void): Promise<Stop | undefined> {
  const { state, worktree } = run;
  const interrupted = () => {
    suspend(run);
    onInterrupt();
  };
  try {
    // A stored pid means that the last process was killed before it could clean up.
    if (state.pid !== undefined) commitUnfinishedWork(run, true);
    state.stage = commitManualEdits(run) ?? state.stage;
    state.pid = process.pid;
    process.once("exit", interrupted);
    while (state.stage !== "done") {
      run.save();
      state.stage = await STAGES[state.stage](run);
    }
    const ignored = ignoredPlannedFiles(run);
    if (ignored.length > 0)
      run.notice(`Git ignores ${ignored.join(", ")}, so that is only in ${worktree.folder}, which is kept.`);
    else worktree.remove();
    state.pid = undefined;
    run.save();
    return undefined;
  } catch (error) {
    const stop = error instanceof Stop ? error : new Stop("stopped", messageOf(error));
    // A resumed run gets all its rounds again, after a free review of any manual edits.
    if (stop.outcome === "failed") Object.assign(state, { round: 0, isFreeRound: true });
    suspend(run);
    return stop;
  } finally {
    process.off("exit", interrupted);
  }
}

function suspend(run: Run): void {
  try {
    commitUnfinishedWork(run, false);
  } catch (error) {
    run.notice(`The latest work is not committed, and is in ${run.worktree.folder} (${messageOf(error)}).`);
  }
  run.state.pid = undefined;
  run.save();
}

/** Cleans up after an interrupted stage as if its command had ended. Any later change counts as a manual edit. */
function commitUnfinishedWork(run: Run, mayHaveManualEdits: boolean): void {
  const { state, worktree } = run;
  const subject = "Keep unfinished work";
  worktree.recover();
  if (state.scratchOn) {
    const changed = mayHaveManualEdits ? worktree.changedSince(state.scratchOn) : [];
    if (changed.length > 0)
      revertToPatch(run, "Changes made since the tests or the review began", state.scratchOn, changed);
    worktree.resetTo(state.scratchOn);
    state.scratchOn = undefined;
  } else if (state.stage === "code" || state.stage === "write-tests") {
    commitWork(run, state.stage === "code" ? "coder" : "tester", subject);
  } else if (state.stage === "plan" || state.stage === "revise") {
    commitDocuments(run, state.reviewed ?? state.start, subject);
  }
}
