import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { drive } from "../loop/loop.ts";
import { Run, type Stop } from "../loop/run.ts";
import { RunFolder } from "../loop/run-folder.ts";
import { newState, stateToResume } from "../loop/start.ts";
import { type LoopSettings, loopFlagsSchema, type State } from "../loop/state.ts";
import { git, Worktree } from "../loop/worktree.ts";
import { literal } from "../repo/git.ts";
import { changesBetween } from "../repo/history.ts";
import { oneLine, withoutCommands } from "../report/escape.ts";
import { renderJson } from "../report/json.ts";
import { renderReviews } from "../report/terminal.ts";
import { once } from "../util/collections.ts";
import { InputError } from "../util/errors.ts";
import { resultOf } from "../verdict/decide.ts";
import type { Result } from "../verdict/schema.ts";
import { openLedger } from "./ledger-file.ts";
import { loopInputOf } from "./loop-input.ts";
import { optionsFor } from "./options.ts";
import { paint, say } from "./say.ts";
import { openScope, type Scope } from "./scope.ts";

const ENDINGS = {
  failed: { code: 1, verdict: "NO-GO", label: "Not approved" },
  paused: { code: 2, verdict: "INCOMPLETE", label: "Paused" },
  stopped: { code: 2, verdict: "INCOMPLETE", label: "Stopped" },
} as const;

export interface LoopFlags extends LoopSettings {
  repo: string;
  format: "text" | "json";
  resume?: boolean;
}

export async function runLoop(written: string[], flags: LoopFlags): Promise<number> {
  const scope = await openScope({ repo: flags.repo });
  const root = scope.checkout.workTree;
  if (!root) throw new InputError("A bare repository has no checkout to start from. Run this in a clone.");
  const given = loopFlagsSchema.parse({ ...flags, ...(flags.config && { config: resolve(flags.config) }) });
  const { state, plans } = flags.resume
    ? { state: stateToResume(root, written), plans: undefined }
    : await begin(written, scope, root);
  Object.assign(state.flags, given);
  const { planner, coder, test } = state.flags;
  if (!coder?.trim())
    throw new InputError(
      "--coder is needed. Give it the command of your coding agent, which gets its prompt on stdin.",
    );
  const options = await optionsFor(scope, { ...state.flags, repo: root }, true, () => state.worktree);
  if (state.stage === "plan" && !planner && !options.teamFor)
    throw new InputError(
      "A task needs someone to plan it. Give --planner CMD or a model, or name a plan file.",
    );

  const folder = new RunFolder(root, state.id);
  const worktree = Worktree.open(root, state.worktree, state.branch, flags.resume ? undefined : state.start);
  for (const [path, bytes] of plans ?? []) worktree.write(path, bytes);
  if (plans) {
    worktree.add([...plans.keys()]);
    worktree.commit("Add the plan");
  }
  const answers = once(() =>
    createInterface({ input: process.stdin, terminal: false })[Symbol.asyncIterator](),
  );
  const run = new Run(state, folder, worktree, {
    store: scope.store,
    options,
    ledger: once(() => openLedger(folder.ledger)),
    async ask(question) {
      say(`${question} [y/N]`);
      const { done, value } = await answers().next();
      return done ? undefined : /^\s*y(?:es)?\s*$/i.test(value);
    },
  });
  say(`working on the branch ${state.branch}, in ${state.worktree}`);
  if (!options.teamFor)
    run.notice(
      `No model is named and no key is set, so the loop works from facts${test ? " and tests" : ""} alone: no model has read the plan or the code.`,
    );
  if (!test) run.notice("No --test command was given, so nothing was tested.");

  const stop = await drive(run, () => say(`interrupted. ${howToGoOn(state)}`));
  if (state.flags.approve) process.stdin.destroy();
  process.stdout.write(report(run, stop, flags.format, root));
  return stop ? ENDINGS[stop.outcome].code : 0;
}

async function begin(written: string[], scope: Scope, root: string) {
  const start = await scope.checkout.commitOf("HEAD");
  if (!start) throw new InputError("The repository has no commit to start from. Make one first.");
  const input = loopInputOf(written, scope, root);
  const [task, plans] = "task" in input ? [input.task, undefined] : [undefined, input.plans];
  const uncommitted = await changesBetween(scope.store, start, scope.head);
  if (uncommitted.some(({ path }) => !plans?.has(path)))
    say("the branch starts at HEAD, without your uncommitted changes");
  return { state: newState({ arguments: written, task, plans: [...(plans?.keys() ?? [])], start }), plans };
}

function howToGoOn({ branch, worktree }: State): string {
  return `The work is on the branch ${branch}, checked out in ${worktree}. To go on: plangate loop --resume ${branch}`;
}

function howToTake({ branch, plans }: State, root: string): string {
  // Git refuses to merge over a file that is not committed.
  const inTheWay = plans.filter((path) =>
    git(root, ["--no-optional-locks", "status", "--porcelain", "--", literal(path)]),
  );
  const first = inTheWay.length > 0 ? `, move your uncommitted ${inTheWay.join(", ")} away, then` : "";
  return `The work is on the branch ${branch}. To take it${first}: git merge ${branch}`;
}

function report(
  { state, folder }: Run,
  stop: Stop | undefined,
  format: LoopFlags["format"],
  root: string,
): string {
  const { id, branch, reviews, notices } = state;
  const ending = stop && ENDINGS[stop.outcome];
  const result = resultOf(reviews);
  if (format === "json") {
    const loop: Result["loop"] = {
      outcome: stop?.outcome ?? "passed",
      reason: stop?.message,
      id,
      branch,
      worktree: stop && state.worktree,
      folder: folder.path,
    };
    const whole = { ...result, verdict: ending?.verdict ?? result.verdict, notices, loop };
    return renderJson(whole);
  }
  const lines = [
    stop ? `${ending?.label}: ${stop.message.replace(/\.$/, "")}.` : "Passed.",
    stop ? howToGoOn(state) : howToTake(state, root),
    ...(stop?.outcome === "failed"
      ? [`To set a finding aside first: plangate dismiss ID --ledger ${folder.ledger} --reason TEXT`]
      : []),
    `The prompts, outputs and reviews are in ${folder.path}`,
    ...notices,
  ];
  return withoutCommands(
    `${[...renderReviews(reviews, paint), lines.map(oneLine).join("\n")].join("\n\n")}\n`,
  );
}
