import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { DEFAULT_PLANS } from "../../src/config/globs.ts";
import { withPlans } from "../../src/init/config.ts";
import { planSetupFor } from "../../src/init/plans.ts";
import { openPullRequest, runAction } from "../support/action.ts";
import { createRepo, PHANTOM_PLAN, SHOP, SOUND_PLAN } from "../support/repo.ts";
import { cli, cliJson } from "../support/run.ts";

const MAIN = ".github/workflows/plangate.yml";
const CONFIG = ".github/plangate.yml";
const FORKS = ".github/workflows/plangate-forks.yml";
const secret = (name) => `\${{ secrets.${name} }}`;

async function init(files = {}, args = [], env = {}) {
  const repo = createRepo({ ...SHOP, ...files });
  const run = await cli(repo, ["init", ...args], env);
  const text = (path) =>
    existsSync(join(repo.dir, path)) ? readFileSync(join(repo.dir, path), "utf8") : undefined;
  const jobIn = (path) => parse(text(path)).jobs.review;
  return { ...run, repo, text, jobIn, inputs: () => jobIn(MAIN).steps[1].with };
}

describe.concurrent("init", () => {
  test("fills its placeholder in without --force, and keeps that reference from then on", async () => {
    const { repo, jobIn } = await init();
    const usesAfter = async (...args) => [
      (await cli(repo, ["init", ...args])).code,
      jobIn(MAIN).steps[1].uses,
    ];
    expect(await usesAfter("--uses", "o/gate@v0")).toEqual([0, "o/gate@v0"]);
    expect(await usesAfter("--uses", "o/gate@v1")).toEqual([2, "o/gate@v0"]);
    expect(await usesAfter("--model", "none", "--force")).toEqual([0, "o/gate@v0"]);
    const onGitea = "https://git.example:3000/o/gate@v0";
    expect(await usesAfter("--uses", onGitea, "--force")).toEqual([0, onGitea]);
  });

  test.each([
    ["o/gate@v0", "o/gate@v0", "Action: o/gate@v0, as the workflow had it"],
    ["o/gate", "OWNER/plangate@main", 'Replace "uses: OWNER/plangate@main"'],
  ])("over a workflow that uses %s, writes %s and says so", async (before, after, message) => {
    const workflow = `jobs: { review: { steps: [{ uses: ${before} }] } }`;
    const { stdout, jobIn } = await init({ [MAIN]: workflow }, ["--force"]);
    expect([jobIn(MAIN).steps[1].uses, stdout]).toEqual([after, expect.stringContaining(message)]);
  });

  test("gives Gitea's next steps for an action that has a server's address", async () => {
    const args = ["--uses", "https://git.example/o/gate@v0"];
    const [plain, withFolder] = [await init({}, args), await init({ ".gitea/workflows/ci.yml": "" }, args)];
    expect(plain.stdout).toMatch(/ANTHROPIC_API_KEY: Settings > Actions > Secrets.*Enable Status Check/s);
    expect(plain.stdout).not.toMatch(/gh secret|Rulesets|\.gitea/);
    expect(withFolder.stdout).toContain("to .gitea/workflows/");
  });

  test("writes a workflow of least privilege, and says what is left to do", async () => {
    const { code, stdout, text, jobIn } = await init({ "docs/plans/a.md": "" });
    expect([code, text(FORKS)]).toEqual([0, undefined]);
    expect(parse(text(MAIN))).not.toHaveProperty("concurrency");
    expect(jobIn(MAIN).permissions).toEqual({
      contents: "read",
      issues: "read",
      "pull-requests": "write",
      statuses: "write",
    });
    expect(jobIn(MAIN)).toMatchObject({
      if: expect.stringContaining("'/review-plan'"),
      concurrency: { "cancel-in-progress": false },
    });
    expect(stdout).toMatch(
      /Plans: 1 file.*claude-sonnet-5-6.*Replace "uses: OWNER.*not on the Marketplace.*ANTHROPIC_API_KEY.*require the status "plangate".*--forks/s,
    );
  });

  test.each([
    [
      {},
      [],
      { OPENAI_API_KEY: "x" },
      { model: "openai/gpt-6.2-sol", "openai-api-key": secret("OPENAI_API_KEY") },
    ],
    [{}, ["--model", "none"], {}, undefined],
    [
      {},
      ["--model", "compatible/m", "--base-url", "http://localhost/v1"],
      {},
      {
        model: "compatible/m",
        "base-url": "http://localhost/v1",
        "openai-api-key": secret("OPENAI_API_KEY"),
      },
    ],
    [
      {
        ".github/plangate.yml": "model: openai/a\nroles: { refuter: anthropic/b }\nplans: rfcs",
        "PLAN.md": "",
      },
      [],
      {},
      { "openai-api-key": secret("OPENAI_API_KEY"), "anthropic-api-key": secret("ANTHROPIC_API_KEY") },
    ],
  ])("with %j and %j names the model and its secrets", async (files, args, env, inputs) => {
    expect((await init(files, args, env)).inputs()).toEqual(inputs);
  });

  test("writes the plans outside plans/ to the config, and the Action and the CLI review those alone", async () => {
    const { inputs, stdout, text } = await init(
      {
        "openspec/changes/tax/tasks.md": "",
        "apps/web/specs/001-tax/plan.md": "",
        "docs/tax-plan.md": "",
        "tests/fixtures/plans/bad.md": "",
      },
      ["--model", "none"],
    );
    expect([inputs(), stdout]).toEqual([
      undefined,
      expect.stringMatching(/Plans: 3 files.*Left out.*tests/s),
    ]);
    const paths = [
      "apps/web/specs/002-vat/plan.md",
      "apps/web/specs/002-vat/tasks.md",
      "docs/vat-plan.md",
      "openspec/changes/vat/tasks.md",
      "plans/vat.md",
      "openspec/changes/archive/old/tasks.md",
      "apps/web/specs/002-vat/research.md",
      "docs/archive/old-plan.md",
      "tests/fixtures/plans/worse.md",
    ];
    const plans = Object.fromEntries(paths.map((path) => [path, PHANTOM_PLAN + path]));
    const hub = await openPullRequest(plans, { [CONFIG]: text(CONFIG) });
    for (const { report } of [await runAction(hub), await cliJson(hub.repo, ["check"])])
      expect(report.reviews.map(({ plan }) => plan)).toEqual([
        "apps/web/specs/002-vat",
        "docs/vat-plan.md",
        "openspec/changes/vat",
        "plans/vat.md",
      ]);
  });

  test.each([
    [["apps/web/.specify/memory/constitution.md"], ["apps/web/specs/*/"]],
    [["svc/[id]/.kiro/specs/tax/tasks.md"], ["svc/?id?/.kiro/specs/*/"]],
    [["api/openspec/project.md", "examples/a/specs/1/plan.md"], ["api/openspec/changes/*/"]],
    [["pkg/testdata/plans/a.md", "pkg/testdata/specs/1/plan.md"], ["!pkg/testdata/**"]],
    [["src/__fixtures__/a/plans/a.md", "test/a-plan.md", "plans/tests/a.md"], ["!src/__fixtures__/**"]],
  ])("beside %j adds %j to the default", (paths, globs) => {
    const { forConfig } = planSetupFor({ paths });
    expect(forConfig.filter((glob) => !DEFAULT_PLANS.includes(glob))).toEqual(globs);
  });

  test.each([
    "# Ours\ndepth:   thorough # slow",
    "# Ours\n{ depth: thorough } # slow\n",
    "# Ours\nplans: # slow\ndepth: thorough\n",
    "# Ours\n---\n  depth: thorough # slow\n...\n",
    "# Ours\n---\n# slow\n...\n",
  ])("keeps the settings and comments of %j", (before) => {
    const after = withPlans(before, ["!a"]);
    expect([parse(after), after]).toEqual([
      { ...parse(before), plans: ["!a"] },
      expect.stringMatching(/# Ours.*# slow/s),
    ]);
  });

  test("adds to a config as it is spelled, once, even if git ignores it", async () => {
    const [path, before] = [".github/plangate.yaml", "# Ours\r\ndepth:   thorough\r\n"];
    const { repo, text } = await init({ [path]: before, ".gitignore": path, "specs/1/plan.md": "" });
    const after = text(path);
    expect([after.startsWith(`${before}plans:\r\n`), text(CONFIG)]).toEqual([true, undefined]);
    expect([(await cli(repo, ["init"])).code, text(path)]).toEqual([0, after]);
  });

  test("leaves a config's own settings alone, and says what its plans miss", async () => {
    const config = "plans: rfcs\ninline: false";
    const { stdout, text } = await init({ [CONFIG]: config, "specs/1/tasks.md": "" }, ["--force"]);
    expect([text(CONFIG), stdout]).toEqual([config, expect.stringContaining("Not watched: specs/*/")]);
  });

  test("keeps a workflow's plans input, until --force moves it to the config", async () => {
    const { repo, text, inputs } = await init();
    repo.write({ [MAIN]: text(MAIN).replace(/anthropic-api-key:.*\n/, "$&          plans: rfcs\n") });
    expect((await cli(repo, ["init"])).stdout).toMatch(/is up to date.*give --force/s);
    expect([inputs().plans, text(CONFIG)]).toEqual(["rfcs", "inline: true\n"]);
    await cli(repo, ["init", "--force"]);
    expect([inputs().plans, parse(text(CONFIG))]).toEqual([undefined, { inline: true, plans: ["rfcs"] }]);
  });

  test("adds the follow-up for forks, with the same step", async () => {
    const { repo, text, jobIn } = await init({}, ["--uses", "o/gate@v1", "--model", "none"]);
    repo.write({ [MAIN]: text(MAIN).replace("Plan review", "Gate") });
    expect((await cli(repo, ["init", "--forks"])).stdout).toContain(`Wrote ${FORKS}`);
    expect(parse(text(FORKS)).on.workflow_run.workflows).toEqual([parse(text(MAIN)).name]);
    expect([jobIn(FORKS).steps, jobIn(MAIN).steps[1].uses]).toEqual([jobIn(MAIN).steps, "o/gate@v1"]);
  });

  test("overwrites nothing unasked", async () => {
    const { code, stderr, repo, text } = await init({ [MAIN]: "mine" }, ["--forks"]);
    expect([code, stderr, text(MAIN), text(FORKS)]).toEqual([
      2,
      expect.stringContaining("--force"),
      "mine",
      undefined,
    ]);
    await cli(repo, ["init", "--force"]);
    expect(text(MAIN)).toContain("issue_comment");
  });
});

test.concurrent("init takes neither a symlinked skill nor a bug note for a plan", async () => {
  const repo = createRepo({
    ...SHOP,
    "shared/review.md": SOUND_PLAN,
    "notes/crash-on-empty-plan.md": "It crashes in `src/cart.js`.\n",
  });
  repo.write({ ".claude/commands/.keep": "" });
  symlinkSync("../../shared/review.md", join(repo.dir, ".claude/commands/review-plan.md"));
  repo.commit();
  await cli(repo, ["init"]);
  repo.commit();
  const { code, report } = await cliJson(repo, ["check", "--all"]);
  expect([code, report.reviews]).toEqual([0, []]);
});
