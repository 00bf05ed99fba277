import { hasEdited } from "./guard.ts";
import type { Run } from "./run.ts";
import type { Stage } from "./state.ts";

/** Takes in what a person has changed in the worktree. Returns the stage that must look at it, if the run is past that. */
export function afterPerson(run: Run): Stage | undefined {
  const { state, worktree } = run;
  worktree.recover();
  const editsPlan = state.lock !== undefined && hasEdited(run, run.plan);
  worktree.commit("Add what was changed by hand");
  if (state.lock) state.lock = worktree.head;

  if (editsPlan) {
    Object.assign(state, { lock: undefined, round: 0 });
    return "review";
  }
  if (worktree.head === state.reviewed || (state.stage !== "lock" && state.stage !== "finish"))
    return undefined;
  state.isFreeRound = true;
  return state.stage === "lock" ? "review" : "check";
}
