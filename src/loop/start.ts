import { randomBytes } from "node:crypto";
import { realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../util/errors.ts";
import { slugOf } from "./names.ts";
import { RunFolder } from "./run-folder.ts";
import type { State } from "./state.ts";

export function newState(given: Pick<State, "arguments" | "task" | "plans" | "start">): State {
  const suffix = randomBytes(2).toString("hex");
  // Ids sort by time.
  const id = `${new Date().toISOString().replace(/[-:.Z]/g, "")}-${suffix}`;
  const name = slugOf(given.task ?? posix.parse(given.plans[0] ?? "").name);
  return {
    ...{ format: 1, id, branch: `plangate/${name}-${suffix}`, flags: {}, ...given },
    // Not under .git, where agents refuse to write and test runners do not look.
    worktree: join(realpathSync(tmpdir()), `plangate-loop-${randomBytes(6).toString("hex")}`),
    ...{
      phase: 0,
      stage: given.task ? "plan" : "review",
      round: 0,
      faults: [],
      feedback: "",
      reviews: [],
      notices: [],
    },
  };
}

/** The latest unfinished run: any, or the one with this id or branch, or that was started with these arguments. */
export function stateToResume(repository: string, wanted: string[]): State {
  const ids = RunFolder.idsIn(repository);
  for (const id of ids.some((other) => other === wanted.join()) ? wanted : ids) {
    const state = new RunFolder(repository, id).load();
    const isMeant =
      wanted.length === 0 ||
      [id, state.branch].includes(wanted.join()) ||
      isDeepStrictEqual(state.arguments, wanted);
    if (state.stage === "done" || !isMeant) continue;
    if (state.pid !== undefined && isAlive(state.pid))
      throw new InputError(
        `The run on ${state.branch} is still going, as process ${state.pid}. Stop that first.`,
      );
    return state;
  }
  throw new InputError(
    `There is no unfinished run${wanted.length > 0 ? " of that" : ""} to resume. Leave out --resume to start one.`,
  );
}

function isAlive(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch {
    return false;
  }
}
