import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { openPullRequest, runAction } from "../support/action.ts";
import { scriptedModel, submit } from "../support/model-server.ts";
import { createRepo, PHANTOM_PLAN, SOUND_PLAN, tempFolder } from "../support/repo.ts";
import { TRUE } from "../support/review.ts";
import { cli, cliJson } from "../support/run.ts";
import { faultsInConfig, faultsInReport, faultsInSarif } from "../support/schemas.ts";

const PLAN = "plans/tax (new).md";
const SLIP = "1. Update the existing `retryPaymnt()` in `src/retry.js`.\n";
const shopWith = (plan) => createRepo().write({ [PLAN]: plan });

async function sarifOf(repo, args, env, options) {
  const { stdout, code } = await cli(repo, [...args, "--format", "SARIF"], env, options);
  const log = JSON.parse(stdout);
  expect(faultsInSarif(log)).toBeNull();
  return { code, ...log.runs[0] };
}
const at = (uri, startLine) => ({ physicalLocation: { artifactLocation: { uri }, region: { startLine } } });

describe.concurrent("SARIF", () => {
  test("has each open finding at its line, with its rule and the code", async () => {
    const { code, results, tool, invocations } = await sarifOf(shopWith(PHANTOM_PLAN + SLIP), [
      "check",
      PLAN,
    ]);
    expect([code, invocations[0].executionSuccessful]).toEqual([1, true]);
    expect(tool.driver.rules.map(({ id }) => id)).toEqual(["missing-symbol"]);
    expect(results).toMatchObject([
      {
        ruleId: "missing-symbol",
        ruleIndex: 0,
        level: "error",
        locations: [at("plans/tax%20%28new%29.md", 3)],
      },
      { level: "warning", relatedLocations: [at("src/retry.js", 3)] },
    ]);
    expect(results[0].message.text).toMatch(/^`migrate_schema` does not exist\. Fix: .* \(BLOCKER \w{6}\)$/);
  });

  test("says that a review which did not finish is no pass", async () => {
    const run = await sarifOf(shopWith(SOUND_PLAN), ["review", PLAN, "--model", "openai/a"]);
    expect([run.code, run.results, run.properties]).toEqual([2, [], { verdict: "INCOMPLETE" }]);
    expect(run.invocations).toMatchObject([
      {
        executionSuccessful: false,
        toolExecutionNotifications: [{ message: { text: expect.stringContaining("key is empty") } }],
      },
    ]);
  });

  test("leaves a dismissed finding out, and keeps a fingerprint when its line moves", async () => {
    const repo = shopWith(PHANTOM_PLAN + SLIP);
    const ledger = ["--ledger", join(tempFolder(), "ledger")];
    const [blocker, slip] = (await sarifOf(repo, ["check", PLAN, ...ledger])).results;
    await cli(repo, ["dismiss", blocker.properties.id, ...ledger, "--reason", "Known"]);
    const { results } = await sarifOf(repo.write({ [PLAN]: `\n\n${PHANTOM_PLAN}${SLIP}` }), [
      "check",
      PLAN,
      ...ledger,
    ]);
    expect(results.map(({ partialFingerprints }) => partialFingerprints)).toEqual([slip.partialFingerprints]);
  });

  test("gives a plan outside the repository as a file's address", async () => {
    const file = join(tempFolder(), "a b.md");
    writeFileSync(file, PHANTOM_PLAN);
    const { results } = await sarifOf(createRepo(), ["check", file]);
    expect(results[0].locations).toMatchObject([at(expect.stringMatching(/^file:\/\/\/.*a%20b\.md$/), 3)]);
  });

  test("keeps a model's brackets and braces from becoming a link or a placeholder", async () => {
    const { adapter, setups } = scriptedModel([submit({ ...TRUE, title: "See [this](1) and {0}" })]);
    const { results } = await sarifOf(shopWith(SOUND_PLAN), ["review", PLAN], setups.anthropic.env, {
      adapter,
    });
    expect(results[0].message.text).toContain("See \\[this\\](1) and {{0}}.");
  });

  test.each([
    [{ "plans/tax.md": PHANTOM_PLAN }, 1],
    [{ "src/tax.js": "export {};\n" }, 0],
  ])("is an output of the Action", async (changes, amount) => {
    const { outputs } = await runAction(await openPullRequest(changes));
    const log = JSON.parse(readFileSync(outputs.sarif, "utf8"));
    expect([faultsInSarif(log), log.runs[0].results.length]).toEqual([null, amount]);
  });
});

describe.concurrent("the terminal", () => {
  test("shows the plan's line and the code that was meant, in colour only if asked", async () => {
    const repo = shopWith(SLIP);
    const { stdout } = await cli(repo, ["check", PLAN], { CI: "true" });
    expect(stdout).toMatch(
      /^ {4}1 \| 1\. Update the existing.*^ {2}src\/retry\.js says:\n {4}3 \| export function retryPayment/ms,
    );
    expect(stdout).not.toContain("\u001b");
    expect((await cli(repo, ["check", PLAN], { FORCE_COLOR: "1" })).stdout).toContain(
      "\u001b[33mMAJOR\u001b[39m",
    );
    expect(
      (await cli(repo, ["check", PLAN, "--format", "markdown"], { FORCE_COLOR: "1" })).stdout,
    ).not.toContain("\u001b");
  });

  test("shows the plan's line beside a model's finding", async () => {
    const { adapter, setups } = scriptedModel([submit(TRUE)]);
    const { stdout } = await cli(shopWith(SOUND_PLAN), ["review", PLAN], setups.anthropic.env, { adapter });
    expect(stdout).toMatch(/The plan says:\n {4}4 \| 2\. Modify.*\n {2}src\/retry\.js says:/);
  });
});

describe("the JSON Schemas", () => {
  test.each([
    [
      "plans: rfcs\nfail-on: Changes\nmodel: [OpenAI/a]\nignore:\nrules: { vague-step: OFF }\ndependencies: off\ndepth:\nmax-rounds: '3'",
      true,
    ],
    ["failon: never", false],
    ["fail-on: nogo", false],
    ["model: [gpt-6]", false],
    ["budget: { turns: 0 }", false],
    ["rules: { no-trace: blocker }", false],
  ])("agree with the CLI on %j", async (yaml, isValid) => {
    const { code } = await cli(shopWith(SOUND_PLAN).write({ ".github/plangate.yml": yaml }), ["check", PLAN]);
    expect([faultsInConfig(parse(yaml)) === null, code === 0]).toEqual([isValid, isValid]);
  });

  test("refuse a report with a wrong field", async () => {
    const { report, review } = await cliJson(shopWith(PHANTOM_PLAN), ["check", PLAN]);
    review.findings[0].severity = "HIGH";
    expect(faultsInReport(report)[0].instancePath).toBe("/reviews/0/findings/0/severity");
  });
});
