import { execFileSync, execSync, spawnSync } from "node:child_process";
import { appendFileSync, cpSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { read } from "../support/docs.ts";
import { createRepo, git, PHANTOM_PLAN, tempFolder } from "../support/repo.ts";
import { PROJECT } from "../support/run.ts";

const npm = (cwd, args) =>
  execSync(`npm ${args} --offline --silent --no-audit --no-fund --cache "${tempFolder()}"`, {
    cwd,
    encoding: "utf8",
    // The default of npm 12, which npm 11 obeys too.
    env: { ...process.env, npm_config_allow_git: "none" },
  }).trim();

/** The manual's command for a source of that kind, without the source. */
const documentedFor = (source) =>
  read("docs/install.md").match(source.startsWith("git+") ? /^npm (.*) git\+/m : /^npm (.*) \S+\.tgz$/m)[1];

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
    const address = SOURCES[source]();
    npm(tempFolder(), `${documentedFor(address)} --prefix "${prefix}" "${address}"`);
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
    expect([version.split("+")[0], stdout]).toEqual([
      jsonIn(root, "package.json").version,
      expect.stringContaining('"deny"'),
    ]);
  },
);

test("the plugin's version changes with its files, and only then", () => {
  const cwd = tempFolder();
  for (const name of ["package.json", "tsconfig.json", "plugin", "scripts", "src"])
    cpSync(join(PROJECT, name), join(cwd, name), { recursive: true });
  symlinkSync(join(PROJECT, "node_modules"), join(cwd, "node_modules"), "junction");
  const versionAfter = (path, addition) => {
    appendFileSync(join(cwd, path), addition);
    execFileSync(process.execPath, ["scripts/bundle.mjs"], { cwd });
    return JSON.parse(readFileSync(join(cwd, "dist/.claude-plugin/plugin.json"), "utf8")).version;
  };
  const first = JSON.parse(read("dist/.claude-plugin/plugin.json")).version;
  expect(versionAfter("src/cli.ts", "// A comment is not bundled.\n")).toBe(first);
  expect(versionAfter("src/cli.ts", 'process.title = "fixed";\n')).not.toBe(first);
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
