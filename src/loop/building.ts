import { Change } from "../change/change.ts";
import { fingerprint } from "../change/edits.ts";
import { namedImplementation } from "../change/implementation/links.ts";
import { runJobs } from "../pipeline.ts";

import { count } from "../text.ts";
import { isGap, isSerious } from "../verdict/finding.ts";
import { FACTS } from "../verdict/result.ts";
import { coderPrompt, testerPrompt } from "./prompts.ts";
import { type Run, Stop } from "./run.ts";
import type { Stage } from "./state.ts";
import { runTests } from "./tests.ts";

/** The stages from a locked plan to code that has passed. Each returns the next. */

export async function writeCode(run: Run): Promise<Stage> {
  const { state, worktree } = run;
  const before = worktree.head;
  await run.prompt("coder", coderPrompt(run));
  await commitWork(run, "coder", state.round === 0 ? "Implement the plan" : "Answer the review");
  const touched = worktree.changedSince(before).filter((path) => state.tests?.includes(path));
  if (touched.length > 0) run.notice(`The coder changed what the tester wrote: ${touched.join(", ")}.`);
  return state.flags.tester && !state.tests ? "write-tests" : "check";
}

export async function writeTests(run: Run): Promise<Stage> {
  const before = run.worktree.head;
  await run.prompt("tester", testerPrompt(run));
  await commitWork(run, "tester", "Test the plan");
  run.state.tests = run.worktree.changedSince(before);
  return "check";
}

/** Puts back any plan that was edited, and keeps the edit with the run. Ticking a box is no edit. */
async function commitWork(run: Run, who: string, subject: string): Promise<void> {
  const { state, worktree, around } = run;
  const { lock = "HEAD" } = state;
  const changed = worktree.changedSince(lock);
  for (const path of state.plans.filter((plan) => changed.includes(plan))) {
    const edited = worktree.read(path) ?? new Uint8Array();
    const locked = (await around.store.tree(lock).bytesIfAny(path)) ?? new Uint8Array();
    if (fingerprint(edited) !== fingerprint(locked)) {
      const copy = run.folder.keep("edited-plan.md", edited);
      run.notice(`The ${who} edited the locked plan ${path}, which was put back. The edit is in ${copy}.`);
      if (who === "coder")
        state.faults.push(
          `You edited the locked plan ${path}, and it was put back. Leave it alone, and build what it says.`,
        );
    }
    worktree.restore(lock, path);
  }
  worktree.commit(`${subject}\n\nPlan: ${run.plan}`);
}

export async function checkCode(run: Run): Promise<Stage> {
  const { state, worktree, around } = run;
  await commitWork(run, "last change", "Add what was changed by hand");
  const { test, coder } = state.flags;
  run.isTesting = true;
  const tests = test ? await runTests(test, run.shellFor("test")) : undefined;
  // What the tests write is no part of the change.
  worktree.clean();
  run.isTesting = false;

  const options = run.optionsFor(coder);
  const change = await Change.between(around.store, state.lock ?? "", worktree.head);
  const job = await namedImplementation(change, run.plan, "each", options.settings);
  const { result, ledger } = await runJobs({ implementations: job && [job] }, { ...options, tests });
  const [review] = result.reviews;
  if (!review) throw new Stop("stopped", `${run.plan} is not on the branch`);
  const isOpen = run.record(review, ledger);

  const hasWork = change.files.some(({ path }) => !state.tests?.includes(path));
  const faults = [
    ...state.faults,
    ...(hasWork ? [] : ["Nothing was changed, so the plan is not implemented."]),
  ];
  const serious = review.findings.filter(isSerious);
  // A merge gate lets a lacking step through on names alone. The loop was asked for the whole plan.
  const passes =
    isOpen && faults.length === 0 && !serious.some((finding) => finding.reviewer === FACTS || isGap(finding));
  Object.assign(state, { faults: [], feedback: [...faults, state.feedback].join("\n\n") });
  if (passes && (serious.length === 0 || run.isOutOfRounds)) return nextPhase(run);
  if (!run.isOutOfRounds) return "code";
  const cause = !hasWork
    ? ": the coder changed nothing"
    : faults.length > 0
      ? ": the coder edited the locked plan"
      : "";
  throw new Stop("failed", `the code has not passed after ${count(state.round, "round")}${cause}`);
}

function nextPhase({ state }: Run): Stage {
  if (state.phase + 1 === state.plans.length) return "finish";
  Object.assign(state, { phase: state.phase + 1, round: 0, feedback: "", lock: undefined });
  return "review";
}

export async function finish(run: Run): Promise<Stage> {
  const { state, worktree } = run;
  const isAsReviewed = () => worktree.changedSince(state.reviewed ?? "HEAD").length === 0;
  if (isAsReviewed()) await run.awaitApproval(`the work on ${state.branch}`);
  return isAsReviewed() ? "done" : "check";
}
