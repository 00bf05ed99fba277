import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import DataLoader from "dataloader";
import { memoize } from "../util/collections.ts";
import { FALLBACK_IDENTITY, Git } from "./git.ts";
import { type ObjectStore, Tree } from "./tree.ts";

/** The parts of a checkout that a store borrows. */
type Borrowed = { objectFormat: string; objects: string; shallowFile: string };

/**
 * A scratch bare repository that borrows a checkout's objects. Reading here keeps the checkout unaltered
 * and keeps its config and attributes, which can hide files from grep and diff, out of the results.
 */
export class Store implements ObjectStore {
  readonly git: Git;
  private workingTree: { commit: string; folder: string | undefined } | undefined;

  private constructor(readonly folder: string) {
    const nothing = join(folder, "nothing");
    this.git = new Git(folder, {
      GIT_DIR: folder,
      GIT_CONFIG_GLOBAL: nothing,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CONFIG_COUNT: "0",
      GIT_CONFIG_PARAMETERS: "",
      GIT_ATTR_NOSYSTEM: "1",
      XDG_CONFIG_HOME: nothing,
      // Messages are parsed, and matching bytes is much faster than matching characters.
      LC_ALL: "C",
    });
  }

  /** The store is removed when the process exits. */
  static async create(borrowed?: Borrowed): Promise<Store> {
    const store = new Store(mkdtempSync(join(tmpdir(), "plangate-")));
    process.once("exit", () => rmSync(store.folder, { recursive: true, force: true, maxRetries: 5 }));
    // These few files make a valid repository. `git init` would take longer than most lookups.
    for (const name of ["objects/info", "refs"]) mkdirSync(join(store.folder, name), { recursive: true });
    const config = `[core]\nbare = true\nrepositoryformatversion = 1\n[extensions]\nobjectformat = ${borrowed?.objectFormat ?? "sha1"}\n`;
    writeFileSync(join(store.folder, "config"), config);
    writeFileSync(join(store.folder, "HEAD"), "ref: refs/heads/main\n");
    if (borrowed) {
      writeFileSync(join(store.folder, "objects/info/alternates"), `${borrowed.objects}\n`);
      if (existsSync(borrowed.shallowFile)) copyFileSync(borrowed.shallowFile, join(store.folder, "shallow"));
    }
    return store;
  }

  /** The same repository with an empty cache, so that a run over many plans can free what each one read. */
  withOwnCache(): Store {
    const store = new Store(this.folder);
    store.workingTree = this.workingTree;
    return store;
  }

  readonly tree = memoize((commit: string): Tree => {
    const live = commit === this.workingTree?.commit;
    return new Tree(this, commit, live ? this.workingTree?.folder : undefined);
  });

  async commitWorkingTree(tree: string, parent: string | undefined, folder: string | undefined) {
    const parents = parent ? ["-p", parent] : [];
    const args = [...FALLBACK_IDENTITY, "commit-tree", ...parents, "-m", "Working tree", tree];
    const commit = await this.git.text(args);
    this.workingTree = { commit, folder };
    return commit;
  }

  treeIdOf(commit: string): Promise<string | undefined> {
    return this.git.textIfAny(["rev-parse", "--verify", "--quiet", `${commit}^{tree}`]);
  }

  shallowCommits(): Set<string> {
    const file = join(this.folder, "shallow");
    return new Set(existsSync(file) ? readFileSync(file, "utf8").match(/\w+/g) : []);
  }

  /** Reads made together share one git process. */
  blob(id: string): Promise<Buffer | undefined> {
    return this.blobs.load(id);
  }

  private readonly blobs = new DataLoader(async (ids: readonly string[]) => {
    const output = await this.git.bytes(["cat-file", "--batch"], { input: `${ids.join("\n")}\n` });
    let position = 0;
    return ids.map(() => {
      const headerEnd = output.indexOf("\n", position);
      const size = output.toString("latin1", position, headerEnd).split(" ")[2];
      position = headerEnd + 1;
      if (size === undefined) return undefined;
      const content = output.subarray(position, position + Number(size));
      position += content.length + 1;
      return content;
    });
  });
}
