import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { execaSync } from "execa";
import { FALLBACK_IDENTITY, inheritedEnvironment, literal } from "../repo/git.ts";
import { InputError } from "../util/errors.ts";
import { decode } from "../util/text.ts";

/** Hooks may fail in a fresh worktree, and signing may ask for a passphrase. Neither may block a commit. */
const SETTINGS = ["core.hooksPath=/dev/null", "commit.gpgSign=false", "core.safecrlf=false"].flatMap(
  (setting) => ["-c", setting],
);

const splitNul = (output: string) => output.split("\0").filter(Boolean);

/** Runs git, and gives its output or its failure. It is synchronous, so that it also works in an exit listener. */
function attempt(folder: string, args: string[], input: string[] = []) {
  const { failed, stdout, stderr, originalMessage } = execaSync("git", [...SETTINGS, ...args], {
    cwd: folder,
    env: inheritedEnvironment(),
    extendEnv: false,
    input: input.join("\0"),
    encoding: "buffer",
    stripFinalNewline: false,
    maxBuffer: 2 ** 28,
    reject: false,
  });
  if (!failed) return { stdout: Buffer.from(stdout) };
  return { failure: originalMessage || decode(stderr).trim().split("\n").at(-1) };
}

export const git = (folder: string, args: string[], input?: string[]) =>
  String(outputOf(folder, args, input)).replace(/\n$/, "");

function outputOf(folder: string, args: string[], input?: string[]): Buffer {
  const { stdout, failure } = attempt(folder, args, input);
  if (!stdout) throw new InputError(`git failed in ${folder}: ${failure}`);
  return stdout;
}

/** The second checkout, on a branch of its own, in which a run's commands work. */
export class Worktree {
  constructor(
    private readonly repository: string,
    readonly folder: string,
    private readonly branch: string,
  ) {}

  /** Creates the worktree if it is missing. With `start`, this also creates the branch at that commit. */
  create(start?: string): void {
    const { repository, folder, branch } = this;
    if (existsSync(join(folder, ".git"))) return;
    // A restart may have emptied the temporary folder, while git still has it on record.
    this.remove();
    const target = start ? ["-b", branch, folder, start] : [folder, branch];
    git(repository, ["worktree", "add", "--quiet", ...target]);
  }

  get head(): string {
    return this.git("rev-parse", "HEAD");
  }

  /** Stages these files, even if git ignores them. */
  add(paths: string[]): void {
    const present = paths.filter((path) => this.read(path));
    if (present.length > 0) this.gitOnPaths(["add", "--force"], present.map(literal));
  }

  commitAll(message: string): void {
    this.stage();
    if (!this.succeeds("diff", "--cached", "--quiet"))
      this.git(...this.identity, "commit", "--quiet", "-m", message);
  }

  /** Repairs HEAD and the index lock after a command, which may have switched branches or been killed inside git. */
  recover(): void {
    rmSync(this.git("rev-parse", "--path-format=absolute", "--git-path", "index.lock"), { force: true });
    this.git("symbolic-ref", "HEAD", `refs/heads/${this.branch}`);
  }

  /** Merges `commit` back if the branch no longer contains it, and returns whether that was needed. */
  mergeBackIfLost(commit: string): boolean {
    if (this.succeeds("merge-base", "--is-ancestor", commit, "HEAD")) return false;
    if (this.succeeds(...this.identity, "merge", "--no-edit", "--ff", commit)) return true;
    this.succeeds("merge", "--abort");
    throw new InputError(
      `a command has rewritten the branch, which no longer holds ${commit}. Merge that commit in the worktree`,
    );
  }

  /** The files that are new or differ from `commit`, committed or not. */
  changedSince(commit: string): string[] {
    const flags = ["--name-only", "--no-renames", "--ignore-submodules=dirty", "-z"];
    const tracked = this.git("diff", ...flags, commit, "--");
    return [...splitNul(tracked), ...this.untracked().filter((path) => !path.endsWith("/"))];
  }

  /** The repositories that have appeared in the worktree since `commit`, other than submodules. */
  nestedRepositories(commit: string): string[] {
    const added = this.git("diff", "--raw", "-z", "--no-renames", "--diff-filter=A", commit, "HEAD");
    const links = [...added.matchAll(/ 160000 [^\0]*\0([^\0]+)/g)].map(([, path = ""]) => path);
    const modules = String(this.read(".gitmodules") ?? "");
    return [...this.untrackedRepositories(), ...links.filter((path) => !modules.includes(path))];
  }

  ignoredAmong(paths: string[]): string[] {
    const present = paths.filter((path) => !/^\/|\.\./.test(path) && this.read(path));
    return splitNul(String(attempt(this.folder, ["check-ignore", "-z", "--stdin"], present).stdout ?? ""));
  }

  patchSince(commit: string, paths: string[]): Buffer {
    this.stage();
    // Several hundred names would not fit on a command line, so the whole diff is taken, which includes those files.
    const scope = paths.length > 200 ? [] : paths.map(literal);
    const flags = ["--cached", "--binary", "--no-color", "--no-ext-diff"];
    return outputOf(this.folder, ["diff", ...flags, commit, "--", ...scope]);
  }

  read(path: string): Buffer | undefined {
    const file = join(this.folder, path);
    return existsSync(file) && statSync(file).isFile() ? readFileSync(file) : undefined;
  }

  readAt(commit: string, path: string): Buffer | undefined {
    return attempt(this.folder, ["cat-file", "blob", `${commit}:${path}`]).stdout;
  }

  /** Refuses to follow a symlink out of the worktree. */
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

  /** Restores files as they are in `commit`. A file that is not in `commit` is removed. */
  restore(commit: string, paths: string[]): void {
    this.gitOnPaths(["restore", `--source=${commit}`, "--staged", "--worktree"], paths.map(literal));
  }

  /** Discards everything that is not in `commit`. Ignored files, such as installed dependencies, stay. */
  resetTo(commit: string): void {
    this.recover();
    this.git("reset", "--hard", "--quiet", commit);
    this.git("clean", "-d", "--force", "--force", "--quiet");
  }

  remove(): void {
    attempt(this.repository, ["worktree", "remove", "--force", this.folder]);
  }

  /** Stages everything but nested repositories, for which git would record only a link and none of the files. */
  private stage(): void {
    const excluded = this.untrackedRepositories().map((path) => `:(exclude,literal)${path}`);
    this.gitOnPaths(["add", "--all"], [".", ...excluded]);
  }

  private untracked(): string[] {
    return splitNul(this.git("ls-files", "--others", "--exclude-standard", "-z"));
  }

  /** Git lists a nested repository as a folder, and everything else file by file. */
  private untrackedRepositories(): string[] {
    return this.untracked().filter((path) => path.endsWith("/"));
  }

  private get identity(): string[] {
    return this.succeeds("var", "GIT_COMMITTER_IDENT") ? [] : FALLBACK_IDENTITY;
  }

  private git(...args: string[]): string {
    return git(this.folder, args);
  }

  private gitOnPaths(args: string[], pathspecs: string[]): void {
    git(this.folder, [...args, "--pathspec-from-file=-", "--pathspec-file-nul"], pathspecs);
  }

  private succeeds(...args: string[]): boolean {
    return attempt(this.folder, args).stdout !== undefined;
  }
}
