import { execSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { createRepo, git, PHANTOM_PLAN, tempFolder } from "../support/repo.ts";
import { PROJECT } from "../support/run.ts";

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
    for (const name of [
      ".claude-plugin",
      "package.json",
      "package-lock.json",
      "action.yml",
      "dist",
      "schemas",
    ])
      cpSync(join(PROJECT, name), join(repo.dir, name), { recursive: true });
    repo.commit();
    return `git+${pathToFileURL(repo.dir)}`;
  },
};

test.each(Object.keys(SOURCES))(
  "installed globally from a %s, review, init and the plugin work",
  (source) => {
    const prefix = tempFolder();
    npm(tempFolder(), `install --global --prefix "${prefix}" "${SOURCES[source]()}"`);
    const { dir } = createRepo().write({ "plans/tax.md": PHANTOM_PLAN });
    const env = {
      ...process.env,
      ANTHROPIC_API_KEY: "",
      OPENAI_API_KEY: "",
      PATH: [join(prefix, "bin"), prefix, process.env.PATH].join(delimiter),
    };
    const plangate = (args) =>
      spawnSync(`plangate ${args}`, { cwd: dir, env, shell: true, encoding: "utf8" });
    expect(plangate("review")).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("`migrate_schema` does not exist"),
    });
    expect([plangate("init").status, existsSync(join(dir, ".github/workflows/plangate.yml"))]).toEqual([
      0,
      true,
    ]);

    const root = join(npm(dir, `root --global --prefix "${prefix}"`), "plangate");
    const jsonIn = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));
    const plugin = join(root, jsonIn(root, ".claude-plugin/marketplace.json").plugins[0].source);
    const { hooks, version } = jsonIn(plugin, ".claude-plugin/plugin.json");
    const event = {
      hook_event_name: "PreToolUse",
      tool_name: "ExitPlanMode",
      tool_input: { plan: PHANTOM_PLAN },
    };
    const { stdout } = spawnSync(hooks.PreToolUse[0].hooks[0].command.replace(/\$\{\w+\}/, plugin), {
      ...{ cwd: dir, shell: true, encoding: "utf8", input: JSON.stringify(event) },
      env: { ...env, XDG_STATE_HOME: tempFolder() },
    });
    expect([version, stdout]).toEqual([
      jsonIn(root, "package.json").version,
      expect.stringContaining('"deny"'),
    ]);
  },
);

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
