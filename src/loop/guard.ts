import { fingerprint } from "../plan/edits.ts";
import { planIn } from "../plan/read.ts";
import { isByProduct, isProse, isSource } from "../util/file-kinds.ts";
import { type Run, Stop } from "./run.ts";

/** What is done with the worktree after each command, so that no role does another's work and none is lost. */

const NOTHING = new Uint8Array();

export function hasEdited({ worktree, state }: Run, path: string): boolean {
  const locked = worktree.readAt(state.lock ?? "HEAD", path);
  return fingerprint(worktree.read(path) ?? NOTHING) !== fingerprint(locked ?? NOTHING);
}

/** Commits a coder's or a tester's work, without what it did to a plan. Ticking a box is no edit, but is undone too. */
export function commitWork(run: Run, who: "coder" | "tester", subject: string): void {
  const { state, worktree } = run;
  const { lock = "HEAD" } = state;
  const blame = (notice: string, fault: string) => {
    run.notice(notice);
    if (who === "coder") state.faults.push(fault);
  };
  const changed = worktree.changedSince(lock);
  for (const path of state.plans.filter((plan) => changed.includes(plan))) {
    if (hasEdited(run, path)) {
      const copy = run.folder.keep("edited-plan.md", worktree.read(path));
      blame(
        `The ${who} edited the locked plan ${path}, which was put back. The edit is in ${copy}.`,
        `The locked plan ${path} was edited, and is put back. Build what it says.`,
      );
    }
    worktree.restore(lock, [path]);
  }
  const deleted = state.tests?.files.filter((path) => !worktree.read(path)) ?? [];
  if (state.tests && deleted.length > 0) {
    worktree.restore(state.tests.commit, deleted);
    blame(
      `The ${who} deleted what the tester wrote, which was put back: ${deleted.join(", ")}.`,
      `The tester's ${deleted.join(", ")} was deleted, and is put back. Make it pass.`,
    );
  }
  const ignored = ignoredWork(run).filter((path) => isSource(path) && !isByProduct(path));
  if (ignored.length > 0)
    run.notice(`Git ignores ${ignored.join(", ")}, which the plan creates. It was committed all the same.`);
  worktree.add(ignored);
  worktree.commit(`${subject}\n\nPlan: ${run.plan}`);
  if (worktree.regain(lock))
    run.notice(`The ${who} threw earlier commits of the branch away, and they were merged back.`);
}

/** The files that a plan creates, and that lie in the worktree but not in git. */
export function ignoredWork({ state, worktree }: Run): string[] {
  const promised = state.plans.flatMap((path) => planIn(worktree.read(path))?.references ?? []);
  const paths = promised.filter(
    ({ kind, intent, certainty }) => kind === "path" && intent === "creates" && certainty === "stated",
  );
  return worktree.ignoredAmong(paths.map(({ subject }) => subject));
}

/** Commits a planner's documents. Its code would become part of the baseline, and so escape review. */
export function commitDocuments(run: Run, since: string, subject: string): void {
  const code = run.worktree
    .changedSince(since)
    .filter((path) => !isProse(path) && !run.state.plans.includes(path));
  if (code.length > 0) setAside(run, "The planner's changes outside documents", since, code);
  run.worktree.add(run.state.plans);
  run.worktree.commit(subject);
}

/** Runs tests or reviewers on committed work. What they write is no part of it. */
export async function leavingNoTrace<T>(run: Run, action: () => Promise<T>): Promise<T> {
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

/** Undoes changes, and keeps them with the run as a patch. */
export function setAside(run: Run, what: string, since: string, paths: string[]): void {
  run.notice(
    `${what} were taken out, and are in ${run.folder.keep("set-aside.patch", run.worktree.patchSince(since, paths))}.`,
  );
  run.worktree.restore(since, paths);
}
