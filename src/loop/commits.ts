import { fingerprint } from "../plan/edits.ts";
import { planIn } from "../plan/read.ts";
import { isGeneratedPath, isProse, isSource } from "../util/file-kinds.ts";
import { type Run, Stop } from "./run.ts";
import type { Stage } from "./state.ts";

// Decides what is committed after each command, so that no role does another role's work and no work is lost.

const NOTHING = new Uint8Array();

function isPlanEdited({ worktree, state }: Run, path: string): boolean {
  const locked = worktree.readAt(state.lock ?? "HEAD", path);
  return fingerprint(worktree.read(path) ?? NOTHING) !== fingerprint(locked ?? NOTHING);
}

/** Commits a coder's or a tester's work, and undoes its changes to plans. A ticked box is undone without a notice. */
export function commitWork(run: Run, who: "coder" | "tester", subject: string): void {
  const { state, worktree } = run;
  const { lock = "HEAD" } = state;
  const report = (notice: string, fault: string) => {
    run.notice(notice);
    if (who === "coder") state.faults.push(fault);
  };
  const changed = worktree.changedSince(lock);
  for (const path of state.plans.filter((plan) => changed.includes(plan))) {
    if (isPlanEdited(run, path)) {
      const copy = run.folder.addFile("edited-plan.md", worktree.read(path));
      report(
        `The ${who} edited the locked plan ${path}, which was put back. The edit is in ${copy}.`,
        `The locked plan ${path} was edited, and is put back. Build what it says.`,
      );
    }
    worktree.restore(lock, [path]);
  }
  const deleted = state.tests?.files.filter((path) => !worktree.read(path)) ?? [];
  if (state.tests && deleted.length > 0) {
    worktree.restore(state.tests.commit, deleted);
    report(
      `The ${who} deleted what the tester wrote, which was put back: ${deleted.join(", ")}.`,
      `The tester's ${deleted.join(", ")} was deleted, and is put back. Make it pass.`,
    );
  }
  const ignored = ignoredPlannedFiles(run).filter((path) => isSource(path) && !isGeneratedPath(path));
  if (ignored.length > 0)
    run.notice(`Git ignores ${ignored.join(", ")}, which the plan creates. It was committed all the same.`);
  worktree.add(ignored);
  worktree.commitAll(`${subject}\n\nPlan: ${run.plan}`);
  if (worktree.mergeBackIfLost(lock))
    run.notice(`The ${who} threw earlier commits of the branch away, and they were merged back.`);
}

/** The files that a plan creates and that exist in the worktree, but which git ignores. */
export function ignoredPlannedFiles({ state, worktree }: Run): string[] {
  const references = state.plans.flatMap((path) => planIn(worktree.read(path))?.references ?? []);
  const paths = references.filter(({ kind, intent }) => kind === "path" && intent === "creates");
  return worktree.ignoredAmong(paths.map(({ subject }) => subject));
}

/** Commits only a planner's documents. Any code that it wrote would join the baseline, and so escape review. */
export function commitDocuments(run: Run, since: string, subject: string): void {
  const code = run.worktree
    .changedSince(since)
    .filter((path) => !isProse(path) && !run.state.plans.includes(path));
  if (code.length > 0) revertToPatch(run, "The planner's changes outside documents", since, code);
  run.worktree.add(run.state.plans);
  run.worktree.commitAll(subject);
}

/** Runs tests or reviewers on the committed work, then discards whatever they wrote. */
export async function discardingChanges<T>(run: Run, action: () => Promise<T>): Promise<T> {
  const { state, worktree } = run;
  const [nested] = worktree.nestedRepositories(state.start);
  if (nested)
    throw new Stop(
      "stopped",
      `${nested} is a git repository of its own, so its files cannot reach the branch. Remove its .git, and any entry for it in the index`,
    );
  const { head } = worktree;
  state.scratchOn = head;
  run.save();
  const result = await action();
  worktree.resetTo(head);
  state.scratchOn = undefined;
  return result;
}

/** Undoes changes, and saves them as a patch in the run's folder. */
export function revertToPatch(run: Run, what: string, since: string, paths: string[]): void {
  const patch = run.folder.addFile("set-aside.patch", run.worktree.patchSince(since, paths));
  run.notice(`${what} were taken out, and are in ${patch}.`);
  run.worktree.restore(since, paths);
}

/** Commits a person's edits in the worktree. Returns the stage to go back to, if they need a review. */
export function commitManualEdits(run: Run): Stage | undefined {
  const { state, worktree } = run;
  worktree.recover();
  const editsPlan = state.lock !== undefined && isPlanEdited(run, run.plan);
  worktree.commitAll("Add what was changed by hand");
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
