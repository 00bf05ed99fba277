import { execSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { DEFAULT_PLANS, planMatcher } from "../src/config/globs.ts";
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
  const exitCodeIn = async (repo) =>
    (await cli(repo, [...hook.entry.split(" ").slice(1), "plans/tax.md"])).code;

  test("stops a phantom, also in a repository's first commit", async () => {
    const repo = createRepo().write({ "plans/tax.md": PHANTOM_PLAN });
    expect(await exitCodeIn(repo)).toBe(1);
    repo.git("checkout", "--orphan", "first");
    expect(await exitCodeIn(repo)).toBe(1);
  });

  test("lets a step be ticked as it is carried out", async () => {
    const plan = "- [ ] Delete `src/retry.js`.\n- [ ] Modify `src/cart.js`.\n";
    const repo = createRepo({ ...SHOP, "plans/tax.md": plan });
    repo.write({ "plans/tax.md": plan.replace("[ ]", "[x]"), "src/retry.js": null, "src/cart.js": null });
    expect(await exitCodeIn(repo)).toBe(0);
  });

  test.each(
    "plans/a.md a/Plans/b/A.MD plans/email-template.md archive/plans/a.md plans/README.md plans/_template.md plans/PLAN_TEMPLATE.md plans/a.template.md plans/templates/a.md plans/a/done/a.md plans/a.ts myplans/a.md".split(
      " ",
    ),
  )("takes %s as the Action does", (path) => {
    const matches = (pattern) => new RegExp(pattern.replace("(?i)", ""), "i").test(path);
    expect(matches(hook.files) && !matches(hook.exclude)).toBe(planMatcher(DEFAULT_PLANS)(path));
  });
});

test("a release moves its major tag, unless a later one is out or its version is wrong", () => {
  const origin = tempFolder();
  git(origin, "init", "--bare");
  const repo = createRepo();
  repo.git("remote", "add", "origin", origin);
  const release = (version, tag = `v${version}`) => {
    const commit = repo.commit({ "package.json": JSON.stringify({ version }) });
    repo.git("tag", "--annotate", "--message", tag, tag);
    const { status } = spawnSync(process.execPath, [`${PROJECT}scripts/move-major-tag.mjs`, tag], {
      cwd: repo.dir,
    });
    return [status, git(origin, "rev-parse", "v1") === commit];
  };
  expect([release("1.9.0"), release("1.10.0"), release("1.9.1"), release("1.10.0", "v1.11.0")]).toEqual([
    [0, true],
    [0, true],
    [0, false],
    [1, false],
  ]);
});
