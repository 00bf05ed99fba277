import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { fakeClock } from "../support/clock.ts";
import { call, KEY, scriptedModel } from "../support/model-server.ts";
import { createRepo, SHOP, SOUND_PLAN } from "../support/repo.ts";
import { cli } from "../support/run.ts";

const CONFIG = ".github/plangate.yml";
const ANSWERS = { doctor: [call("submit_check", {})] };

async function doctor(
  files = {},
  { args = [], env, adapter, clock, repo = createRepo({ ...SHOP, ...files }) } = {},
) {
  const run = await cli(repo, ["doctor", "--format", "json", ...args], env, { adapter, clock });
  const { ok, checks } = JSON.parse(run.stdout);
  expect(run.code).toBe(ok ? 0 : 2);
  const on = (wanted) =>
    checks
      .filter(({ topic }) => topic === wanted)
      .map(({ state, message, details = [] }) => [`${state}: ${message}`, ...details].join("\n"))
      .join("\n");
  return { ...run, ok, on };
}

describe.concurrent("doctor", () => {
  test("with nothing set up, says what is lacking and does not fail", async () => {
    const { stdout, code } = await cli(createRepo({ "specs/1/plan.md": "a" }), ["doctor"]);
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /^ok +config.*^warning +plans.*specs\/1\/plan\.md.*plangate init.*only the facts/ms,
    );
  });

  test("lists the plans, the definitions and the model of each role", async () => {
    const { adapter } = scriptedModel(ANSWERS);
    const files = {
      [CONFIG]: "plans: rfcs\nmodel: openai/a\nroles: { refuter: openai/b }\nreviewers: pay.md\n",
      "pay.md": "---\nname: payments\ntools: Bash\n---\nMind the cents.",
      "rfcs/tax.md": SOUND_PLAN,
      "plans/other.md": SOUND_PLAN,
    };
    const { ok, on } = await doctor(files, { adapter, env: { OPENAI_API_KEY: KEY, ANTHROPIC_API_KEY: KEY } });
    expect([ok, on("plans"), on("definitions")]).toEqual([
      true,
      'ok: 1 file, by "plans" (rfcs)\nrfcs/tax.md',
      "ok: pay.md (payments)",
    ]);
    expect(on("models")).toMatch(/openai\/a as payments\nopenai\/b as triage.*ignored: Bash/s);
    expect(on("key")).toMatch(
      /^ok: openai\/a answers\nok: openai\/b answers\nwarning: ANTHROPIC_API_KEY is set, but no role uses it/,
    );
  });

  test("tries both keys, fails on the one that is refused, and shows neither", async () => {
    const refuseOpenAi = ({ body }) =>
      body.model.startsWith("gpt") ? { status: 401, message: `Wrong key ${KEY}` } : ANSWERS.doctor[0];
    const { adapter, setups } = scriptedModel({ doctor: [refuseOpenAi] });
    const { ok, on, stdout } = await doctor({}, { ...setups.both, adapter });
    expect([ok, on("key")]).toEqual([
      false,
      expect.stringMatching(/^ok: anthropic.*\nproblem: openai.*401.*Wrong key/),
    ]);
    expect(stdout).not.toContain(KEY);
  });

  test("warns of a server whose model calls no tool", async () => {
    const { adapter, setups } = scriptedModel({ doctor: [{ text: "Hello" }] });
    expect((await doctor({}, { ...setups.compatible, adapter })).on("key")).toMatch(
      /^warning: .*called no tool/,
    );
  });

  test("gives a model a minute to answer", async () => {
    const clock = fakeClock();
    const hang = () => {
      clock.advance(60_000);
      return { hang: true };
    };
    const { adapter, setups } = scriptedModel({ doctor: [hang] });
    const { on } = await doctor({}, { ...setups.openai, adapter, clock });
    expect(on("key")).toMatch(/^problem: .*no answer in 60 seconds/);
  });

  test("sends nothing with --offline, and still misses a key", async () => {
    const { adapter, setups, requests } = scriptedModel(ANSWERS);
    const args = ["--offline", "--model", "anthropic/a", "--model", "openai/b"];
    const { on } = await doctor({}, { args, adapter, env: setups.anthropic.env });
    expect([on("key"), requests]).toEqual([
      expect.stringMatching(/^warning: .*not tried\nproblem: .*OPENAI_API_KEY/),
      [],
    ]);
  });

  test("sends no key to an address that only the repository names", async () => {
    const { adapter, url, requests } = scriptedModel(ANSWERS);
    const { on } = await doctor(
      { [CONFIG]: `base-url: ${url}\n` },
      { adapter, env: { ANTHROPIC_API_KEY: KEY } },
    );
    expect([on("key"), requests]).toEqual([expect.stringContaining("Pass --base-url"), []]);
  });

  test.each([
    [{ [CONFIG]: "fail_on: never" }, "config", /^problem: .*Did you mean "fail-on"/],
    [{ ".plangate.yml": "fail-on: never" }, "config", /^warning: .plangate.yml is not read/],
    [{ ".github/plangate.yaml": "fail_on: never" }, "config", /^problem: .github\/plangate.yaml has/],
    [
      { [CONFIG]: "", ".github/plangate.yaml": "" },
      "config",
      /^warning: .*yaml is not read, because .*yml exists/,
    ],
    [
      {
        ".github/workflows/ci.yml":
          "on: pull_request\njobs: { a: { steps: [{ uses: o/plangate@v0, with: { plans: rfcs } }] } }",
        "rfcs/tax.md": "",
      },
      "workflow",
      /^warning: .*the CLI finds other plans/s,
    ],
    [{ [CONFIG]: "reviewers: gone.md" }, "definitions", /^problem: The reviewer gone.md/],
    [{ [CONFIG]: "model: compatible/a" }, "models", /^problem: .*needs its server's address/],
    [{ ".github/workflows/plangate.yml": "jobs: [" }, "workflow", /^problem: .*not a valid workflow/],
    [
      {
        ".github/workflows/ci.yml":
          "jobs: { a: { steps: [{ uses: o/plangate@v0, with: { depth: thorogh } }] } }",
      },
      "workflow",
      /^problem: .*ci.yml: The input "depth".*Did you mean "thorough"/,
    ],
  ])("finds the fault in %j", async (files, topic, message) => {
    expect((await doctor(files)).on(topic)).toMatch(message);
  });

  test.each([
    ["model:", "modle:", 'There is no input "modle". Did you mean "model"?'],
    ["anthropic-api-key", "anthropic_api_key", 'Did you mean "anthropic-api-key"?'],
    ["anthropic/claude-sonnet-5-6", "openai/a", "the input openai-api-key is not given"],
    ["o/plangate@v0", "o/plangate", "must be OWNER/REPOSITORY@REF"],
    ["statuses: write", "statuses: read", 'lack "statuses: write"'],
    ["  pull_request:", "  push:", "does not run on pull_request"],
  ])("fails on a workflow whose %j has become %j", async (before, after, message) => {
    const repo = createRepo();
    await cli(repo, ["init", "--uses", "o/plangate@v0"]);
    const path = ".github/workflows/plangate.yml";
    repo.write({ [path]: readFileSync(`${repo.dir}/${path}`, "utf8").replace(before, after) });
    const { ok, on } = await doctor({}, { repo });
    expect([ok, on("workflow")]).toEqual([false, expect.stringContaining(message)]);
  });

  test("fails on the workflow of init until it says where plangate is", async () => {
    const repo = createRepo({ "specs/1/plan.md": "a" });
    await cli(repo, ["init"]);
    expect((await doctor({}, { repo })).on("workflow")).toMatch(/^problem: .*Replace "uses: OWNER/);
    await cli(repo, ["init", "--uses", "my-org/gate@v0"]);
    expect((await doctor({}, { repo })).on("workflow")).toMatch(
      /^ok: .*my-org\/gate@v0\nit finds 1 plan, and names anthropic/,
    );
  });
});
