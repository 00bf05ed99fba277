import { execSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { PROSE_EXTENSIONS } from "../src/util/file-kinds.ts";
import { createRepo, git, PHANTOM_PLAN, SHOP, tempFolder } from "./support/repo.ts";
import { cli, PROJECT } from "./support/run.ts";

const npm = (cwd, args) =>
  execSync(`npm ${args} --offline --silent --no-audit --no-fund --cache "${tempFolder()}"`, {
    cwd,
    encoding: "utf8",
  }).trim();

const SOURCES = {
  tarball() {
    const folder = tempFolder();
    return join(folder, npm(PROJECT, `pack --pack-destination "${folder}"`));
  },
  "git URL"() {
    const repo = createRepo({});
    for (const name of ["package.json", "package-lock.json", "action.yml", "dist", "schemas"])
      cpSync(join(PROJECT, name), join(repo.dir, name), { recursive: true });
    repo.commit();
    return `git+${pathToFileURL(repo.dir)}`;
  },
};

test.each(Object.keys(SOURCES))("installed globally from a %s, review and init work", (source) => {
  const prefix = tempFolder();
  npm(tempFolder(), `install --global --prefix "${prefix}" "${SOURCES[source]()}"`);
  const { dir } = createRepo().write({ "plans/tax.md": PHANTOM_PLAN });
  const env = {
    ...process.env,
    ANTHROPIC_API_KEY: "",
    OPENAI_API_KEY: "",
    PATH: [join(prefix, "bin"), prefix, process.env.PATH].join(delimiter),
  };
  const plangate = (args) => spawnSync(`plangate ${args}`, { cwd: dir, env, shell: true, encoding: "utf8" });
  expect(plangate("review")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("`migrate_schema` does not exist"),
  });
  expect([plangate("init").status, existsSync(join(dir, ".github/workflows/plangate.yml"))]).toEqual([
    0,
    true,
  ]);
});

describe("the pre-commit hook", () => {
  const [hook] = parse(readFileSync(`${PROJECT}.pre-commit-hooks.yaml`, "utf8"));
  const exitCodeIn = async (repo, env) =>
    (await cli(repo, [...hook.entry.split(" ").slice(1), "README.md", "plans/tax.md"], env)).code;
  const PHANTOM = { "plans/tax.md": PHANTOM_PLAN, "README.md": "Read me." };

  test("stops a phantom, also in a repository's first commit", async () => {
    const repo = createRepo().write(PHANTOM);
    expect(await exitCodeIn(repo)).toBe(1);
    repo.git("checkout", "--orphan", "first");
    expect(await exitCodeIn(repo)).toBe(1);
  });

  test("stops one that is committed, on a branch or since --from-ref", async () => {
    const repo = createRepo().branch();
    repo.commit(PHANTOM);
    expect(await exitCodeIn(repo)).toBe(1);
    repo.git("branch", "--force", "main");
    expect([await exitCodeIn(repo), await exitCodeIn(repo, { PRE_COMMIT_FROM_REF: "HEAD~1" })]).toEqual([
      0, 1,
    ]);
  });

  test("lets a step be ticked as it is carried out", async () => {
    const plan = "- [ ] Delete `src/retry.js`.\n- [ ] Modify `src/cart.js`.\n";
    const repo = createRepo().branch();
    repo.commit({ "plans/tax.md": plan });
    repo.write({ "plans/tax.md": plan.replace("[ ]", "[x]"), "src/retry.js": null, "src/cart.js": null });
    expect(await exitCodeIn(repo)).toBe(0);
  });

  test("takes the plans from the config that is being committed", async () => {
    const repo = createRepo({ ...SHOP, ".github/plangate.yml": "fail_on: never" });
    expect(
      await exitCodeIn(repo.write({ ...PHANTOM, ".github/plangate.yml": "plans: '!plans/tax.md'" })),
    ).toBe(0);
  });

  test("is given every kind of document", () => {
    const files = new RegExp(hook.files.replace("(?i)", ""));
    expect(PROSE_EXTENSIONS.filter((extension) => !files.test(`a.${extension}`))).toEqual([]);
  });
});

test("a release moves its major tag, unless a later one is out", () => {
  const origin = tempFolder();
  git(origin, "init", "--bare");
  const repo = createRepo();
  repo.git("remote", "add", "origin", origin);
  const release = (tag) => {
    const commit = repo.commit();
    repo.git("tag", "--annotate", "--message", tag, tag);
    const { status } = spawnSync(process.execPath, [`${PROJECT}scripts/move-major-tag.mjs`, tag], {
      cwd: repo.dir,
    });
    return [status, git(origin, "rev-parse", "v1") === commit];
  };
  expect([release("v1.9.0"), release("v1.10.0"), release("v1.9.1"), release("v1.11.0-rc.1")]).toEqual([
    [0, true],
    [0, true],
    [0, false],
    [1, false],
  ]);
});
