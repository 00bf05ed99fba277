import { cpSync, existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import DataLoader from "dataloader";
import { InputError } from "../util/errors.ts";
import { splitLines } from "../util/text.ts";
import { errorOf, Git } from "./git.ts";
import type { Store } from "./store.ts";

const DEFAULT_BRANCHES = ["origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk"];

/** The user's own repository, which is only ever read. */
export class Checkout {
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
    const layout = await git.attempt(["rev-parse", "--show-object-format", ...paths, "--show-toplevel"]);
    const [format, objects = "", shallow = "", index, workTree] = splitLines(layout.stdout.toString());
    if (!format || !index) {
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
    const { stdout } = await this.git.attempt(["cat-file", "--batch-check=%(objectname)"], { input });
    const answers = splitLines(stdout.toString());
    return revisions.map((_, index) => /^[\da-f]+$/.exec(answers[index] ?? "")?.[0]);
  });

  async defaultBranchCommit(): Promise<string | undefined> {
    return (await Promise.all(DEFAULT_BRANCHES.map((name) => this.commitOf(name)))).find(Boolean);
  }

  originUrl(): Promise<string | undefined> {
    return this.git.tryText(["remote", "get-url", "origin"]);
  }

  async isPartialClone(): Promise<boolean> {
    return (await this.git.tryText(["config", "--get-regexp", "^remote\\..*\\.promisor$"])) !== undefined;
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
    const added = await this.git.attempt([...config, "add", "--all", "--ignore-errors"], { env });
    // 1 means that some entry was skipped, such as a nested repository with no commit.
    if (added.end !== 0 && added.end !== 1) {
      throw new InputError(`Cannot read the working tree: ${errorOf(added)}. Try --head HEAD.`);
    }
    const [tree, parent] = await Promise.all([
      this.git.text([...config, "write-tree", "--missing-ok"], { env }),
      this.commitOf("HEAD"),
    ]);
    return store.commitWorkingTree(tree, parent, this.workTree);
  }
}
