import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { memoize } from "../util/collections.ts";
import { InputError, messageOf } from "../util/errors.ts";
import { replaceFile } from "../util/replace-file.ts";
import { type State, stateSchema } from "./state.ts";
import { git } from "./worktree.ts";

/** Inside git's own folder, so that neither a checkout nor a model's tools show it. */
const runsOf = memoize((repository: string) =>
  join(git(repository, ["rev-parse", "--path-format=absolute", "--git-common-dir"]), "plangate", "runs"),
);

/** A run's state, and all that its roles were told and have written. */
export class RunFolder {
  readonly path: string;

  constructor(repository: string, id: string) {
    this.path = join(runsOf(repository), id);
  }

  /** Newest first. */
  static idsIn(repository: string): string[] {
    const runs = runsOf(repository);
    return existsSync(runs)
      ? readdirSync(runs)
          .filter((id) => existsSync(join(runs, id, "state.json")))
          .sort()
          .reverse()
      : [];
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
    // A stored command may hold a secret.
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
    replaceFile(join(this.path, "state.json"), `${JSON.stringify(state, null, 2)}\n`);
  }

  /** Starts the next numbered file, and returns its path. */
  keep(name: string, content: string | Uint8Array = ""): string {
    const number = readdirSync(this.path).filter((file) => /^\d+-/.test(file)).length + 1;
    const file = join(this.path, `${String(number).padStart(3, "0")}-${name}`);
    appendFileSync(file, content);
    return file;
  }
}
