import { messageOf } from "../errors.ts";
import { checkCode, finish, writeCode, writeTests } from "./building.ts";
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
  const { state, folder, worktree } = run;
  const keepWork = () => {
    try {
      // While the tests run, all that is uncommitted is theirs.
      if (run.isTesting) worktree.clean();
      else worktree.commit("Keep unfinished work");
    } catch (error) {
      run.notice(
        `The latest work could not be committed, and is in ${worktree.folder} (${messageOf(error)}).`,
      );
    }
    folder.save({ ...state, pid: undefined });
  };
  const interrupted = () => {
    keepWork();
    onInterrupt();
  };
  process.once("exit", interrupted);
  try {
    while (state.stage !== "done") {
      folder.save({ ...state, pid: process.pid });
      state.stage = await STAGES[state.stage](run);
    }
    folder.save({ ...state, pid: undefined });
    worktree.remove();
    return undefined;
  } catch (error) {
    const stop = error instanceof Stop ? error : new Stop("stopped", messageOf(error));
    // Resuming is a person's request for as many rounds again.
    if (stop.outcome === "failed") state.round = 0;
    keepWork();
    return stop;
  } finally {
    process.off("exit", interrupted);
  }
}
