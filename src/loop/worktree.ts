import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { inheritedEnvironment, literal, STAND_IN_IDENTITY } from "../repo/git.ts";
import { InputError } from "../util/errors.ts";

/** A hook may fail in a fresh worktree, and a signature may ask for a passphrase. Neither may cost the work. */
const SETTINGS = ["core.hooksPath=/dev/null", "commit.gpgSign=false", "core.safecrlf=false"].flatMap(
  (setting) => ["-c", setting],
);
const FROM_INPUT = ["--pathspec-from-file=-", "--pathspec-file-nul"];

const listed = (output: string) => output.split("\0").filter(Boolean);

/** It waits for git, so that it also works while the process exits. */
function attempt(folder: string, args: string[], input: string[] = []) {
  return spawnSync("git", [...SETTINGS, ...args], {
    cwd: folder,
    env: inheritedEnvironment(),
    input: input.join("\0"),
    maxBuffer: 2 ** 28,
  });
}

export function git(folder: string, args: string[], input?: string[]): string {
  const { status, stdout, stderr, error } = attempt(folder, args, input);
  if (status !== 0)
    throw new InputError(
      `git failed in ${folder}: ${error?.message ?? String(stderr).trim().split("\n").at(-1)}`,
    );
  return String(stdout).replace(/\n$/, "");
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
    const worktree = new Worktree(repository, folder, branch);
    if (!existsSync(join(folder, ".git"))) {
      // A restart may have emptied the temporary folder, while git still has it on record.
      worktree.remove();
      git(repository, [
        "worktree",
        "add",
        "--quiet",
        ...(start ? ["-b", branch, folder, start] : [folder, branch]),
      ]);
    }
    return worktree;
  }

  get head(): string {
    return git(this.folder, ["rev-parse", "HEAD"]);
  }

  /** Has the next commit take these, even if git ignores them. */
  add(paths: string[]): void {
    const present = paths.filter((path) => this.read(path));
    if (present.length > 0) git(this.folder, ["add", "--force", ...FROM_INPUT], present.map(literal));
  }

  /** Commits all that has changed. */
  commit(message: string): void {
    this.stage();
    if (!this.succeeds("diff", "--cached", "--quiet"))
      git(this.folder, [...this.identity, "commit", "--quiet", "-m", message]);
  }

  /** After a command: it may have left HEAD on another branch, or been killed inside git. Its files stay as they are. */
  recover(): void {
    rmSync(git(this.folder, ["rev-parse", "--path-format=absolute", "--git-path", "index.lock"]), {
      force: true,
    });
    git(this.folder, ["symbolic-ref", "HEAD", `refs/heads/${this.branch}`]);
  }

  /** Merges `commit` back if the branch has lost it, and says whether it had. */
  regain(commit: string): boolean {
    if (this.succeeds("merge-base", "--is-ancestor", commit, "HEAD")) return false;
    if (this.succeeds(...this.identity, "merge", "--no-edit", "--ff", commit)) return true;
    this.succeeds("merge", "--abort");
    throw new InputError(
      `a command has rewritten the branch, which no longer holds ${commit}. Merge that commit in the worktree`,
    );
  }

  /** The files that are new or differ from `commit`, committed or not. */
  changedSince(commit: string): string[] {
    const tracked = git(this.folder, [
      "diff",
      "--name-only",
      "--no-renames",
      "--ignore-submodules=dirty",
      "-z",
      commit,
      "--",
    ]);
    return [...listed(tracked), ...this.untracked().filter((path) => !path.endsWith("/"))];
  }

  /** Those that have appeared since `commit`, and are no submodules. */
  nestedRepositories(commit: string): string[] {
    const added = git(this.folder, [
      "diff",
      "--raw",
      "-z",
      "--no-renames",
      "--diff-filter=A",
      commit,
      "HEAD",
    ]);
    const links = [...added.matchAll(/ 160000 [^\0]*\0([^\0]+)/g)].map(([, path = ""]) => path);
    const modules = String(this.read(".gitmodules") ?? "");
    return [...this.untrackedRepositories(), ...links.filter((path) => !modules.includes(path))];
  }

  ignoredAmong(paths: string[]): string[] {
    const present = paths.filter((path) => !/^\/|\.\./.test(path) && this.read(path));
    return listed(String(attempt(this.folder, ["check-ignore", "-z", "--stdin"], present).stdout));
  }

  patchSince(commit: string, paths: string[]): Buffer {
    this.stage();
    // Past a few hundred, the names would not fit on a command line, and the whole diff holds them too.
    const scope = paths.length > 200 ? [] : paths.map(literal);
    return attempt(this.folder, [
      "diff",
      "--cached",
      "--binary",
      "--no-color",
      "--no-ext-diff",
      commit,
      "--",
      ...scope,
    ]).stdout;
  }

  read(path: string): Buffer | undefined {
    const file = join(this.folder, path);
    return existsSync(file) && statSync(file).isFile() ? readFileSync(file) : undefined;
  }

  readAt(commit: string, path: string): Buffer | undefined {
    const { status, stdout } = attempt(this.folder, ["cat-file", "blob", `${commit}:${path}`]);
    return status === 0 ? stdout : undefined;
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

  /** A file that `commit` lacks is removed. */
  restore(commit: string, paths: string[]): void {
    git(
      this.folder,
      ["restore", `--source=${commit}`, "--staged", "--worktree", ...FROM_INPUT],
      paths.map(literal),
    );
  }

  /** Takes away all that is not in `commit`. Ignored files, such as installed dependencies, stay. */
  resetTo(commit: string): void {
    this.recover();
    git(this.folder, ["reset", "--hard", "--quiet", commit]);
    git(this.folder, ["clean", "-d", "--force", "--force", "--quiet"]);
  }

  remove(): void {
    attempt(this.repository, ["worktree", "remove", "--force", this.folder]);
  }

  /** A nested repository is left out: git would record a link to it, and none of its files. */
  private stage(): void {
    const nested = this.untrackedRepositories();
    git(
      this.folder,
      ["add", "--all", ...FROM_INPUT],
      [".", ...nested.map((path) => `:(exclude,literal)${path}`)],
    );
  }

  private untracked(): string[] {
    return listed(git(this.folder, ["ls-files", "--others", "--exclude-standard", "-z"]));
  }

  /** Git lists one as a folder, and everything else file by file. */
  private untrackedRepositories(): string[] {
    return this.untracked().filter((path) => path.endsWith("/"));
  }

  private get identity(): string[] {
    return this.succeeds("var", "GIT_COMMITTER_IDENT") ? [] : STAND_IN_IDENTITY;
  }

  private succeeds(...args: string[]): boolean {
    return attempt(this.folder, args).status === 0;
  }
}
