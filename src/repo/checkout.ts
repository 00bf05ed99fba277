import { cpSync, existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import DataLoader from "dataloader";
import { InputError } from "../util/errors.ts";
import { splitLines } from "../util/text.ts";
import { errorOf, Git, type GitOutcome } from "./git.ts";
import type { Store } from "./store.ts";

const DEFAULT_BRANCHES = ["origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk"];
/** Git's error messages are parsed here, so they must not be translated. */
const IN_ENGLISH = { LANGUAGE: "en", LC_MESSAGES: "C" };
/** Matches what `git add` prints for a path that it skips, such as "error: unable to index file 'a.js'". */
const SKIPPED =
  /^(?:error|warning): (?:unable to (?:index file|stat) |could not open directory |(?='.*' does not have a commit))'(.*)'/gm;

/** The user's own repository, which is only ever read. */
export class Checkout {
  /** The paths that `snapshot` could not read. The snapshot has their last staged version, if any. */
  skipped: string[] = [];

  private constructor(
    private readonly git: Git,
    readonly objectFormat: string,
    readonly objects: string,
    readonly shallowFile: string,
    private readonly indexFile: string,
    /** Absent in a bare repository. */
    readonly workTree: string | undefined,
  ) {}

  static async open(folder: string): Promise<Checkout> {
    if (!existsSync(folder) || !statSync(folder).isDirectory()) {
      throw new InputError(`${folder} is not a folder. Give --repo the path of a git repository.`);
    }
    const git = new Git(folder);
    const paths = ["objects", "shallow", "index"].flatMap((name) => ["--git-path", name]);
    // In a bare repository `--show-toplevel` fails, but only after the other values are printed.
    const layout = await git.attempt(["rev-parse", "--show-object-format", ...paths, "--show-toplevel"], {
      env: IN_ENGLISH,
    });
    const [format, objects = "", shallow = "", index, workTree] = splitLines(layout.stdout.toString());
    const isBare = layout.end !== 0 && /work ?tree/.test(layout.stderr);
    if (!format || !index || (layout.end !== 0 && !isBare)) {
      throw new InputError(
        `Cannot open ${resolve(folder)}: ${errorOf(layout)}. Run inside a git repository, or name one with --repo.`,
      );
    }
    const at = (file: string) => resolve(folder, file);
    return new Checkout(new Git(workTree ?? folder), format, at(objects), at(shallow), at(index), workTree);
  }

  /** Lookups made together share one git process. */
  async commitOf(revision: string): Promise<string | undefined> {
    return /[\r\n]/.test(revision) ? undefined : this.commits.load(revision);
  }

  private readonly commits = new DataLoader(async (revisions: readonly string[]) => {
    const input = revisions.map((revision) => `${revision}^{commit}\n`).join("");
    // A name such as `@{upstream}` that git cannot resolve ends the whole batch.
    const isNone = ({ stderr }: GitOutcome) => revisions.some((name) => name.includes("@{")) && stderr !== "";
    const output = await this.git.textIfAny(["cat-file", "--batch-check=%(objectname)"], { input, isNone });
    const answers = splitLines(output ?? "");
    return revisions.map((_, index) => /^[\da-f]+$/.exec(answers[index] ?? "")?.[0]);
  });

  async defaultBranchCommit(): Promise<string | undefined> {
    return (await Promise.all(DEFAULT_BRANCHES.map((name) => this.commitOf(name)))).find(Boolean);
  }

  /** The local default branch, if it is not the one checked out. It may have commits that are not pushed yet. */
  async otherLocalDefaultCommit(): Promise<string | undefined> {
    const format = "--format=%(HEAD)%(refname) %(objectname) %(symref:lstrip=3)";
    const listing = await this.git.text(["for-each-ref", format, "refs/heads", "refs/remotes/origin/HEAD"]);
    const refs = splitLines(listing).map((row) => row.slice(1).split(" ").concat(row.charAt(0)));
    const names = [...refs.flatMap(([, , target]) => target || []), ...DEFAULT_BRANCHES];
    const [, commit, , mark] =
      names.flatMap((name) => refs.filter(([ref]) => ref === `refs/heads/${name}`))[0] ?? [];
    return mark === "*" ? undefined : commit;
  }

  originUrl(): Promise<string | undefined> {
    return this.git.textIfAny(["remote", "get-url", "origin"], { isNone: ({ end }) => end === 2 });
  }

  async isPartialClone(): Promise<boolean> {
    return (await this.git.textIfAny(["config", "--get-regexp", "^remote\\..*\\.promisor$"])) !== undefined;
  }

  /**
   * Records the working tree, untracked files included, as a commit in `store`. All later reading is then
   * of git objects: no symlink is followed, and no ignored file, such as `.env`, can reach a model.
   */
  async snapshot(store: Store): Promise<string> {
    const index = join(store.folder, "snapshot-index");
    // Git compares the index's time with each file's to spot edits made just after it was written.
    if (existsSync(this.indexFile)) cpSync(this.indexFile, index, { preserveTimestamps: true });
    const env = { GIT_INDEX_FILE: index, GIT_OBJECT_DIRECTORY: join(store.folder, "objects") };
    const config = ["splitIndex=false", "safecrlf=false", "fsmonitor=false", "looseCompression=0"].flatMap(
      (setting) => ["-c", `core.${setting}`],
    );
    const sparse = existsSync(join(this.indexFile, "../info/sparse-checkout")) ? ["--sparse"] : [];
    const added = await this.git.attempt([...config, "add", "--all", "--ignore-errors", ...sparse], {
      env: { ...env, ...IN_ENGLISH },
    });
    const skipped = [...added.stderr.matchAll(SKIPPED)].map(([, path = ""]) => path);
    // A nested repository with no commit is skipped too, but its files do not belong to this one.
    this.skipped = skipped.filter((path) => !added.stderr.includes(`'${path}' does not have a commit`));
    if (added.end !== 0 && !(added.end === 1 && skipped.length > 0)) {
      throw new InputError(`Cannot read the working tree: ${errorOf(added)}. Try --head HEAD.`);
    }
    const [tree, parent] = await Promise.all([
      this.git.text([...config, "write-tree", "--missing-ok"], { env }),
      this.commitOf("HEAD"),
    ]);
    return store.commitWorkingTree(tree, parent, this.workTree);
  }
}
