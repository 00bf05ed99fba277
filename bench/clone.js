import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { gitIn, run } from "./git.js";

const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));

/** One repository of the corpus. It is only read. */
export class Clone {
  constructor(clones, repo) {
    const names = [repo, repo.replace("/", "+"), repo.split("/")[1]];
    const places = names
      .flatMap((name) => [`${name}/repo`, `${name}.git`, name])
      .map((name) => join(clones, name));
    this.folder = places.find((place) => existsSync(join(place, "HEAD")) || existsSync(join(place, ".git")));
    if (!this.folder)
      throw new Error(`No clone of ${repo} in ${clones}. Run: git clone --bare URL ${join(clones, repo)}`);
    this.git = gitIn(this.folder);
  }

  async check(path, base, head, repo = this.folder) {
    const { review, stderr } = await this.plangate("check", path, base, head, ["--repo", repo]);
    if (!review) return { verdict: "CRASH", problem: stderr, findings: [] };
    const { verdict, findings, references, coverage } = review;
    return { verdict, findings, references, problem: coverage[0].reason };
  }

  async plangate(command, path, base, head, flags, program = CLI) {
    const args = [program, command, path, "--base", base, "--head", head, "--format", "json", ...flags];
    const { stdout, stderr } = await run(process.execPath, args).catch((failure) => failure);
    return { review: stdout ? JSON.parse(stdout).reviews[0] : undefined, stderr };
  }

  /** Checks the row's commit as it would be with another text for the plan. */
  checkRewritten({ path, parent, commit }, text) {
    return this.withAltered(commit, parent, { [path]: text }, (altered, repo) =>
      this.check(path, parent, altered, repo),
    );
  }

  /** Calls `use` with a commit like `commit`, in a scratch repository. A file given as null is taken out. */
  async withAltered(commit, parent, files, use) {
    const scratch = mkdtempSync(join(tmpdir(), "plangate-bench-"));
    const git = async (...args) => (await gitIn(scratch)(...args)).trim();
    try {
      await git("init", "--bare", "--template=");
      const objects = resolve(this.folder, (await this.git("rev-parse", "--git-path", "objects")).trim());
      writeFileSync(join(scratch, "objects/info/alternates"), objects);
      await git("read-tree", commit);
      for (const [path, text] of Object.entries(files)) {
        writeFileSync(join(scratch, "file"), text ?? "");
        const entry = `100644,${await git("hash-object", "-w", "file")},${path}`;
        const edit = text === null ? ["--force-remove", path] : ["--add", "--cacheinfo", entry];
        await git("--work-tree=.", "update-index", ...edit);
      }
      const tree = await git("write-tree", "--missing-ok");
      const identity = ["-c", "user.name=bench", "-c", "user.email=bench@localhost"];
      return await use(await git(...identity, "commit-tree", "-p", parent, "-m", "Plant", tree), scratch);
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  }
}
