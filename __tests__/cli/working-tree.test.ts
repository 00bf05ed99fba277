import { chmodSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { saysNone } from "../../src/repo/git.ts";
import { createRepo, PHANTOM_PLAN, SHOP, SOUND_PLAN, tempFolder } from "../support/repo.ts";
import { cliJson } from "../support/run.ts";

const PLAN = "plans/tax.md";

test.concurrent.each([
  ["new", SHOP],
  ["edited", { ...SHOP, [PLAN]: SOUND_PLAN }],
])("a plan that is %s outside a sparse checkout is reviewed, against all the code", async (_, files) => {
  const repo = createRepo({ ...files, "lib/db.py": "def connect_all():\n    pass\n" });
  repo.git("sparse-checkout", "set", "src");
  repo.write({ [PLAN]: `${PHANTOM_PLAN}3. Call the existing \`connect_all()\`.\n` });
  expect((await cliJson(repo, ["check"])).findings).toEqual(["BLOCKER missing-symbol migrate_schema"]);
});

test.concurrent.each(["gen/lib/api.js", "local.json"])(
  "%s is ignored through a symlink, too",
  async (path) => {
    const repo = createRepo().write({ ".gitignore": "gen\nlocal.json\n", [PLAN]: `Modify \`${path}\`.\n` });
    symlinkSync(tempFolder(), join(repo.dir, "gen"));
    symlinkSync("package.json", join(repo.dir, "local.json"));
    expect((await cliJson(repo, ["check"])).review).toMatchObject({ verdict: "GO", findings: [] });
  },
);

test.concurrent("an empty repository among the plans is no plan", async () => {
  const repo = createRepo().write({ [PLAN]: SOUND_PLAN });
  repo.git("init", "plans/notes");
  expect((await cliJson(repo, ["check"])).report.verdict).toBe("GO");
});

test("git's trace is no complaint", () => {
  const traced = "06:38:01.123456 git.c:460 trace: built-in: git grep\n";
  expect([traced, `${traced}error: no\n`].map((stderr) => saysNone({ end: 1, stderr }))).toEqual([
    true,
    false,
  ]);
});

/** The superuser and Windows do not. */
function obeysFileModes() {
  const file = join(tempFolder(), "locked");
  writeFileSync(file, "", { mode: 0 });
  try {
    readFileSync(file);
    return false;
  } catch {
    return true;
  }
}

describe.runIf(obeysFileModes())("what cannot be read from the disk", () => {
  async function checkWithLocked(path, ...args) {
    const repo = createRepo().write({ [PLAN]: SOUND_PLAN, "data/db": "x" });
    chmodSync(join(repo.dir, path), 0);
    return cliJson(repo, ["check", ...args]).finally(() => chmodSync(join(repo.dir, path), 0o700));
  }

  test.each([[PLAN], [PLAN, PLAN], ["plans"]])("is INCOMPLETE if it is %s", async (...args) => {
    const { code, review } = await checkWithLocked(...args);
    expect([code, review.coverage[0].reason]).toEqual([2, expect.stringContaining("Check its permissions")]);
  });

  test("changes nothing if it holds no plan", async () => {
    expect((await checkWithLocked("data")).review.verdict).toBe("GO");
  });
});
