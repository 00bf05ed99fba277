import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { InputError } from "../errors.ts";
import { inheritedEnvironment } from "../repo/git.ts";

/** A hook may fail in a fresh worktree, and a signature may ask for a passphrase. Neither may cost the work. */
const SETTINGS = ["core.hooksPath=/dev/null", "commit.gpgSign=false", "core.safecrlf=false"].flatMap(
  (setting) => ["-c", setting],
);
const STAND_IN = ["-c", "user.name=plangate", "-c", "user.email=plangate@localhost"];

/** It waits for git, so that it also works while the process exits. */
function attempt(folder: string, args: string[]) {
  return spawnSync("git", [...SETTINGS, ...args], {
    cwd: folder,
    env: inheritedEnvironment(),
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
}

export function git(folder: string, ...args: string[]): string {
  const { status, stdout, stderr, error } = attempt(folder, args);
  if (status !== 0)
    throw new InputError(`git failed in ${folder}: ${error?.message ?? stderr.trim().split("\n").at(-1)}`);
  return stdout.replace(/\n$/, "");
}

/** Where a run's commands work: a second checkout, on a branch of its own. */
export class Worktree {
  private constructor(
    private readonly repository: string,
    readonly folder: string,
    private readonly branch: string,
  ) {}

  /** Makes the worktree if it is not there, and with `start` the branch too. */
  static open(repository: string, folder: string, branch: string, start?: string): Worktree {
    if (!existsSync(join(folder, ".git"))) {
      // A restart may have emptied the temporary folder, while git still has it on record.
      attempt(repository, ["worktree", "remove", "--force", folder]);
      git(
        repository,
        "worktree",
        "add",
        "--quiet",
        ...(start ? ["-b", branch, folder, start] : [folder, branch]),
      );
    }
    return new Worktree(repository, folder, branch);
  }

  get head(): string {
    return git(this.folder, "rev-parse", "HEAD");
  }

  /** Commits all that has changed, or just `paths`, on the run's branch, wherever a command has left HEAD. */
  commit(message: string, paths?: string[]): void {
    this.returnToBranch();
    // A command that was killed inside git leaves this behind.
    rmSync(git(this.folder, "rev-parse", "--path-format=absolute", "--git-path", "index.lock"), {
      force: true,
    });
    const pathspecs = paths?.map((path) => `:(literal)${path}`) ?? [];
    attempt(this.folder, [
      "add",
      "--all",
      "--ignore-errors",
      ...(paths ? ["--force", "--", ...pathspecs] : []),
    ]);
    if (attempt(this.folder, ["diff", "--cached", "--quiet", "--", ...pathspecs]).status === 0) return;
    const identity = attempt(this.folder, ["var", "GIT_COMMITTER_IDENT"]).status === 0 ? [] : STAND_IN;
    git(this.folder, ...identity, "commit", "--quiet", "-m", message, "--", ...pathspecs);
  }

  /** The files that are new or differ from `commit`, committed or not. */
  changedSince(commit: string): string[] {
    const tracked = git(this.folder, "diff", "--name-only", "--no-renames", "-z", commit, "--");
    const untracked = git(this.folder, "ls-files", "--others", "--exclude-standard", "-z");
    return `${tracked}\0${untracked}`.split("\0").filter(Boolean);
  }

  read(path: string): Buffer | undefined {
    const file = join(this.folder, path);
    return existsSync(file) && statSync(file).isFile() ? readFileSync(file) : undefined;
  }

  /** No link that the repository holds may lead the write elsewhere. */
  write(path: string, content: string | Uint8Array): void {
    const file = join(this.folder, path);
    let parent = dirname(file);
    while (!existsSync(parent)) parent = dirname(parent);
    if (!`${realpathSync(parent)}${sep}`.startsWith(`${realpathSync(this.folder)}${sep}`))
      throw new InputError(`${path} leads out of the repository. Make its folder a plain one.`);
    mkdirSync(dirname(file), { recursive: true });
    rmSync(file, { force: true, recursive: true });
    writeFileSync(file, content);
  }

  restore(commit: string, path: string): void {
    git(this.folder, "checkout", commit, "--", `:(literal)${path}`);
  }

  /** Takes away what is not committed. Ignored files, such as installed dependencies, stay. */
  clean(): void {
    git(this.folder, "reset", "--hard", "--quiet");
    git(this.folder, "clean", "-d", "--force", "--quiet");
  }

  remove(): void {
    attempt(this.repository, ["worktree", "remove", "--force", this.folder]);
  }

  private returnToBranch(): void {
    const ref = `refs/heads/${this.branch}`;
    if (attempt(this.folder, ["symbolic-ref", "--quiet", "HEAD"]).stdout?.trim() === ref) return;
    // The files stay as they are, so the next commit has them on top of all that the branch had.
    git(this.folder, "symbolic-ref", "HEAD", ref);
  }
}
