import { describe, expect, test } from "vitest";
import { settingsFrom } from "../../src/config/load.ts";
import { KEY, scriptedModel, startModelServer, submit } from "../support/model-server.ts";
import { createRepo, PHANTOM_PLAN, SOUND_PLAN } from "../support/repo.ts";
import { cli, cliJson } from "../support/run.ts";
import { offlineIn } from "../support/setup.ts";

const CONFIG = ".github/plangate.yml";
const BOTH_KEYS = { ANTHROPIC_API_KEY: KEY, OPENAI_API_KEY: KEY };
const homeWith = (config) => ({ HOME: createRepo({}).write({ ".config/plangate/config.yml": config }).dir });

/** The models that reviewed a plan on stdin. */
async function reviewersWith(files, env, ...args) {
  const { adapter } = scriptedModel([submit()]);
  const options = { adapter, stdin: SOUND_PLAN };
  const { review } = await cliJson(createRepo().write(files), ["review", "-", ...args], env, options);
  return review.coverage.slice(1).map(({ reviewer, reason }) => reason ?? reviewer);
}

describe.concurrent("a plan on stdin", () => {
  test("is checked like a file, and refused past the size limit", async () => {
    const check = (stdin) => cliJson(createRepo(), ["check", "-"], {}, { stdin });
    const [phantom, long] = await Promise.all([check(PHANTOM_PLAN), check("a".repeat(2 ** 20 + 1))]);
    expect([phantom.review.plan, phantom.findings]).toEqual([
      "(stdin)",
      ["BLOCKER missing-symbol migrate_schema"],
    ]);
    expect([long.code, long.review.coverage[0].reason]).toEqual([2, expect.stringContaining("1 MiB")]);
  });

  test("is verified against the change", async () => {
    const repo = createRepo().write({ "src/tax.js": "export const rate = 0.2;\n" });
    const { review } = await cliJson(repo, ["verify", "-"], {}, { stdin: SOUND_PLAN });
    expect([review.kind, review.steps.length]).toEqual(["implementation", 2]);
  });
});

describe.concurrent("the user's own config", () => {
  const home = { ...homeWith("model: codex/default"), ANTHROPIC_API_KEY: KEY };

  test("beats a key, and gives way to the repository's config and to a flag", async () => {
    expect(
      await Promise.all([
        reviewersWith({}, home),
        reviewersWith({ [CONFIG]: "depth: standard" }, { XDG_CONFIG_HOME: `${home.HOME}/.config` }),
        reviewersWith({ [CONFIG]: "model: anthropic/team" }, home),
        reviewersWith({}, home, "--model", "Claude-Code/opus"),
      ]),
    ).toEqual([["codex/default"], ["codex/default"], ["anthropic/team"], ["claude-code/opus"]]);
  });

  test.each([
    "model: openai/team",
    "roles: { critic: bedrock/team }",
    "model: anthropic/team\nroles: { refuter: openai/team }",
    "model: compatible/team\nbase-url: http://theirs.invalid",
    "model: anthropic/team\nbase-url: http://theirs.invalid",
    "base-url: http://theirs.invalid",
  ])("takes the place of a repository's models that cannot run here: %j", async (config) => {
    expect(await reviewersWith({ [CONFIG]: config }, home)).toEqual(["codex/default"]);
  });

  test("is not looked for in the repository", async () => {
    const files = { "plangate/config.yml": "model: codex/default" };
    expect(await reviewersWith(files, { XDG_CONFIG_HOME: ".", HOME: "." })).toEqual([]);
  });

  test("names its file in an error, which check never meets", async () => {
    const run = (command) =>
      cli(createRepo(), [command, "-"], homeWith("depth: thorough"), { stdin: SOUND_PLAN });
    expect((await run("review")).stderr).toMatch(
      /config\.yml has the unknown key "depth"\. Use the keys model, base/,
    );
    expect((await run("check")).code).toBe(0);
  });
});

describe("a gateway in the user's config", () => {
  test.each([
    ["anthropic/own", "model: anthropic/team", [], "team"],
    ["anthropic/own", "base-url: http://theirs.invalid", [], "own"],
    ["anthropic/own", "model: openai/team", [], "own"],
    ["anthropic/own", "", ["--model", "anthropic/flag"], "flag"],
    ["compatible/own", "model: openai/team", [], "own"],
    ["compatible/own", "", ["--model", "compatible/flag"], "flag"],
    ["compatible/own", "reviewers: a.md", [], "own"],
    ["compatible/own", "reviewers: a.md\nmodel: compatible/team", [], "team"],
  ])("for %s, with %j and %j, gets every request", async (model, config, args, asked) => {
    const { url, requests } = await startModelServer([submit()]);
    const address = model.startsWith("compatible") ? `${url}/v1` : url;
    const env = { ...homeWith(`model: ${model}\nbase-url: ${address}`), ...BOTH_KEYS, ...offlineIn(".") };
    const repo = createRepo().write({ [CONFIG]: config, "a.md": "---\nmodel: openai/x\n---\nMind it.\n" });
    const { code } = await cli(repo, ["review", "-", ...args], env, { stdin: SOUND_PLAN });
    expect([code, requests.map((request) => request.body.model)]).toEqual([0, [asked]]);
  });

  test("gets no other vendor's key", async () => {
    const [gateway, vendor] = await Promise.all([startModelServer([submit()]), startModelServer([submit()])]);
    const own = homeWith(`model: openai/own\nbase-url: ${gateway.url}`);
    const env = { ...own, ...vendor.setups.both.env };
    await cli(createRepo(), ["review", "-", "--model", "anthropic/flag"], env, { stdin: SOUND_PLAN });
    expect([gateway.requests.length, vendor.requests.length]).toEqual([0, 1]);
  });
});

describe.concurrent("only the user can name an agent", () => {
  const REFUSAL = "starts a program";

  test.each([
    ["model: claude-code/opus", []],
    ["model: [anthropic/x, CODEX/default]", ["--config", CONFIG]],
    ["roles: { critic: codex/default }", []],
    ["roles: { refuter: claude-code/opus }", ["--model", "codex/default"]],
  ])("not a config with %s", async (config, args) => {
    const { code, stderr } = await cli(createRepo().write({ [CONFIG]: config }), ["review", "-", ...args]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(REFUSAL)]);
  });

  test("not a reviewer definition", async () => {
    const files = {
      [CONFIG]: "reviewers: a.md",
      "a.md": "---\nmodel: codex/default\n---\nMind the cents.\n",
    };
    expect(await reviewersWith(files, {})).toEqual([]);
    expect(await reviewersWith(files, { OPENAI_API_KEY: KEY })).toEqual(["openai/gpt-6.2-sol"]);
  });

  test("not a workflow", async () => {
    await expect(settingsFrom(undefined, { overrides: { model: "codex/default" } })).rejects.toThrow(REFUSAL);
    expect((await cli(createRepo(), ["init", "--model", "codex/default"])).stderr).toContain(REFUSAL);
  });
});
