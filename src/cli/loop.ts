import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { runStages } from "../loop/loop.ts";
import { Run, type Stop } from "../loop/run.ts";
import { RunFolder, stateToResume } from "../loop/run-folder.ts";
import { loopFlagsSchema, newState, type State } from "../loop/state.ts";
import { git, Worktree } from "../loop/worktree.ts";
import { literal } from "../repo/git.ts";
import { changesBetween } from "../repo/history.ts";
import { oneLine, renderJson, withoutCommands } from "../report/escape.ts";
import { renderReviews } from "../report/terminal.ts";
import { once } from "../util/collections.ts";
import { InputError } from "../util/errors.ts";
import type { Result } from "../verdict/schema.ts";
import { resultOf } from "../verdict/verdict.ts";
import { openLedger } from "./ledger-file.ts";
import { parseLoopInput } from "./loop-input.ts";
import { reviewOptionsFor } from "./options.ts";
import { log, paintOf, type Runtime } from "./runtime.ts";
import { openScope, type Scope } from "./scope.ts";

const ENDINGS = {
  failed: { code: 1, verdict: "NO-GO", label: "Not approved" },
  paused: { code: 2, verdict: "INCOMPLETE", label: "Paused" },
  stopped: { code: 2, verdict: "INCOMPLETE", label: "Stopped" },
} as const;

export type LoopFlags = State["flags"] & { repo: string; format: "text" | "json"; resume?: boolean };

export async function runLoop(typed: string[], flags: LoopFlags, runtime: Runtime): Promise<number> {
  const scope = await openScope({ repo: flags.repo }, runtime);
  const root = scope.checkout.workTree;
  if (!root) throw new InputError("A bare repository has no checkout to start from. Run this in a clone.");
  const { state, plans } = flags.resume
    ? { state: stateToResume(root, typed), plans: undefined }
    : await startState(typed, scope, root);
  const config = flags.config && { config: resolve(runtime.fromCwd(flags.config)) };
  Object.assign(state.flags, loopFlagsSchema.parse({ ...flags, ...config }));
  const { planner, coder, test } = state.flags;
  if (!coder?.trim())
    throw new InputError(
      "--coder is needed. Give it the command of your coding agent, which gets its prompt on stdin.",
    );
  const options = await reviewOptionsFor(scope, { ...state.flags, repo: root }, true, () => state.worktree);
  if (state.stage === "plan" && !planner && !options.teamFor)
    throw new InputError(
      "A task needs someone to plan it. Give --planner CMD or a model, or name a plan file.",
    );

  const folder = new RunFolder(root, state.id);
  const worktree = new Worktree(root, state.worktree, state.branch);
  worktree.create(flags.resume ? undefined : state.start);
  if (plans?.size) {
    for (const [path, bytes] of plans) worktree.write(path, bytes);
    worktree.add([...plans.keys()]);
    worktree.commitAll("Add the plan");
  }
  const answers = once(() =>
    createInterface({ input: runtime.openStdin(), terminal: false })[Symbol.asyncIterator](),
  );
  const ask = async (question: string) => {
    log(runtime, `${question} [y/N]`);
    const { done, value } = await answers().next();
    return done ? undefined : /^\s*y(?:es)?\s*$/i.test(value);
  };
  const ledger = once(() => openLedger(folder.ledger));
  const run = new Run(state, folder, worktree, scope.store, options, ledger, ask);
  run.log(`working on the branch ${state.branch}, in ${state.worktree}`);
  if (!options.teamFor)
    run.notice(
      `No model is named and no key is set, so the loop works from facts${test ? " and tests" : ""} alone: no model has read the plan or the code.`,
    );
  if (!test) run.notice("No --test command was given, so nothing was tested.");

  const stop = await runStages(run, () => run.log(`interrupted. ${howToResume(state)}`));
  if (state.flags.approve) runtime.openStdin().destroy();
  runtime.stdout.write(
    flags.format === "json" ? jsonReport(run, stop) : textReport(run, stop, root, runtime),
  );
  return stop ? ENDINGS[stop.outcome].code : 0;
}

async function startState(typed: string[], scope: Scope, root: string) {
  const start = await scope.checkout.commitOf("HEAD");
  if (!start) throw new InputError("The repository has no commit to start from. Make one first.");
  const { task, plans } = parseLoopInput(typed, scope, root);
  const uncommitted = await changesBetween(scope.store, start, scope.head);
  if (uncommitted.some(({ path }) => !plans.has(path)))
    log(scope.runtime, "the branch starts at HEAD, without your uncommitted changes");
  return { state: newState({ arguments: typed, task, plans: [...plans.keys()], start }), plans };
}

function howToResume({ branch, worktree }: State): string {
  return `The work is on the branch ${branch}, checked out in ${worktree}. To go on: plangate loop --resume ${branch}`;
}

function howToMerge({ branch, plans }: State, root: string): string {
  // Git refuses to merge over a file that is not committed.
  const uncommitted = plans.filter((path) =>
    git(root, ["--no-optional-locks", "status", "--porcelain", "--", literal(path)]),
  );
  const first = uncommitted.length > 0 ? `, move your uncommitted ${uncommitted.join(", ")} away, then` : "";
  return `The work is on the branch ${branch}. To take it${first}: git merge ${branch}`;
}

function jsonReport({ state, folder }: Run, stop: Stop | undefined): string {
  const { id, branch, reviews, notices } = state;
  const result = resultOf(reviews);
  const loop: Result["loop"] = {
    outcome: stop?.outcome ?? "passed",
    reason: stop?.message,
    id,
    branch,
    worktree: stop && state.worktree,
    folder: folder.path,
  };
  return renderJson({
    ...result,
    verdict: stop ? ENDINGS[stop.outcome].verdict : result.verdict,
    notices,
    loop,
  });
}

function textReport({ state, folder }: Run, stop: Stop | undefined, root: string, runtime: Runtime): string {
  const lines = [
    stop ? `${ENDINGS[stop.outcome].label}: ${stop.message.replace(/\.$/, "")}.` : "Passed.",
    stop ? howToResume(state) : howToMerge(state, root),
    ...(stop?.outcome === "failed"
      ? [`To dismiss a finding first: plangate dismiss ID --ledger ${folder.ledger} --reason TEXT`]
      : []),
    `The prompts, outputs and reviews are in ${folder.path}`,
    ...state.notices,
  ];
  const parts = [...renderReviews(state.reviews, paintOf(runtime)), lines.map(oneLine).join("\n")];
  return withoutCommands(`${parts.join("\n\n")}\n`);
}
