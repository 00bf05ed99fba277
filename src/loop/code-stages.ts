import { Change } from "../change/change.ts";
import { jobOf } from "../change/implementation/links.ts";
import { runJobs } from "../pipeline.ts";
import { count } from "../util/text.ts";
import { isByModel, isSerious, isStepFinding } from "../verdict/finding.ts";
import type { Review } from "../verdict/schema.ts";
import { commitManualEdits, commitWork, discardingChanges } from "./commits.ts";
import { coderPrompt, testerPrompt } from "./prompts.ts";
import { type Run, Stop } from "./run.ts";
import type { Stage } from "./state.ts";
import { runTests } from "./tests.ts";

// The stages from a locked plan to code that has passed. Each function returns the next stage.

export async function writeCode(run: Run): Promise<Stage> {
  const { state, worktree } = run;
  const before = worktree.head;
  await run.runAgent("coder", coderPrompt(run));
  commitWork(run, "coder", run.hasCode ? "Answer the review" : "Implement the plan");
  const touched = worktree.changedSince(before).filter((path) => state.tests?.files.includes(path));
  if (touched.length > 0) run.notice(`The coder changed what the tester wrote: ${touched.join(", ")}.`);
  return state.flags.tester && !state.tests ? "write-tests" : "check";
}

export async function writeTests(run: Run): Promise<Stage> {
  const { state, worktree } = run;
  const before = worktree.head;
  await run.runAgent("tester", testerPrompt(run));
  commitWork(run, "tester", "Test the plan");
  state.tests = {
    commit: worktree.head,
    files: worktree.changedSince(before).filter((path) => worktree.read(path)),
  };
  return "check";
}

export async function checkCode(run: Run): Promise<Stage> {
  const { state, worktree } = run;
  const { test, coder } = state.flags;
  const tests = test
    ? await discardingChanges(run, () => runTests(test, run.shellOptions("test")))
    : undefined;

  const change = await Change.between(run.store, state.base ?? "", worktree.head);
  const locked = {
    path: run.plan,
    commit: state.lock,
    bytes: worktree.readAt(state.lock ?? "", run.plan) ?? new Uint8Array(),
  };
  const job = jobOf(change, run.plan, { merged: locked }, "each");
  const { result, ledger } = await discardingChanges(run, () =>
    runJobs({ implementations: [job] }, { ...run.reviewOptions(coder), tests }),
  );
  const [review] = result.reviews as [Review];
  const gatePasses = run.recordReview(review, ledger);

  const hasWork = change.files.some(
    ({ path }) => !state.tests?.files.includes(path) && !state.plans.includes(path),
  );
  const faults = [
    ...state.faults,
    ...(hasWork ? [] : ["Nothing was changed, so the plan is not implemented."]),
  ];
  const serious = review.findings.filter(isSerious);
  // A passing gate is not enough, because a missing step that only the fact check found does not fail the gate.
  const passes =
    gatePasses &&
    faults.length === 0 &&
    !serious.some((finding) => !isByModel(finding) || isStepFinding(finding));
  Object.assign(state, { faults: [], feedback: [...faults, state.feedback].join("\n\n") });
  if (passes && (serious.length === 0 || run.isOutOfRounds)) return nextPhase(run);
  if (!run.isOutOfRounds) return "code";
  throw new Stop(
    "failed",
    [`the code has not passed after ${count(state.round, "round")}`, ...faults.slice(0, 1)].join(". "),
  );
}

function nextPhase({ state }: Run): Stage {
  if (state.phase + 1 === state.plans.length) return "finish";
  Object.assign(state, {
    phase: state.phase + 1,
    round: 0,
    feedback: "",
    base: undefined,
    lock: undefined,
    tests: undefined,
  });
  return "review";
}

export async function finish(run: Run): Promise<Stage> {
  await run.awaitApproval(`the work on ${run.state.branch}`);
  return commitManualEdits(run) ?? "done";
}
