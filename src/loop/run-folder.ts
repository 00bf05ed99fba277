import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { memoize } from "../util/collections.ts";
import { InputError, messageOf } from "../util/errors.ts";
import { replaceFile } from "../util/replace-file.ts";
import { type State, stateSchema } from "./state.ts";
import { git } from "./worktree.ts";

/** Runs are stored inside .git, so that neither a checkout nor a model's tools show them. */
const runsFolderOf = memoize((repository: string) =>
  join(git(repository, ["rev-parse", "--path-format=absolute", "--git-common-dir"]), "plangate", "runs"),
);

/** The folder that stores a run's state, prompts, outputs and reviews. */
export class RunFolder {
  readonly path: string;

  constructor(repository: string, id: string) {
    this.path = join(runsFolderOf(repository), id);
  }

  get ledger(): string {
    return join(this.path, "ledger");
  }

  load(): State {
    try {
      return stateSchema.parse(JSON.parse(readFileSync(join(this.path, "state.json"), "utf8")));
    } catch (error) {
      throw new InputError(
        `The run in ${this.path} is damaged, or from a later release (${messageOf(error).slice(0, 80)}). Its work is still on its branch.`,
      );
    }
  }

  save(state: State): void {
    // The folder is private, because a stored command line may contain a secret.
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
    replaceFile(join(this.path, "state.json"), `${JSON.stringify(state, null, 2)}\n`);
  }

  /** Creates the next numbered file, and returns its path. */
  addFile(name: string, content: string | Uint8Array = ""): string {
    const number = readdirSync(this.path).filter((file) => /^\d+-/.test(file)).length + 1;
    const file = join(this.path, `${String(number).padStart(3, "0")}-${name}`);
    appendFileSync(file, content);
    return file;
  }
}

/**
 * The state of the latest unfinished run. `wanted` may narrow the search to a run's id, its branch, or the arguments
 * that it was started with.
 */
export function stateToResume(repository: string, wanted: string[]): State {
  const runs = runsFolderOf(repository);
  const names = existsSync(runs) ? readdirSync(runs).sort().reverse() : [];
  const ids = names.filter((id) => existsSync(join(runs, id, "state.json")));
  for (const id of ids.includes(wanted.join()) ? wanted : ids) {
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
