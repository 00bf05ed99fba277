// What init writes and doctor checks for models that need no key.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { createRepo } from "../support/repo.ts";
import { cli } from "../support/run.ts";

const MAIN = ".github/workflows/plangate.yml";
const variable = (name) => `\${{ vars.${name} }}`;

async function init(args) {
  const repo = createRepo();
  const run = (...more) => cli(repo, ["init", ...args.split(" "), ...more]);
  await run();
  // The placeholder is filled in without --force, and the copy need not be named plangate.
  const { code, stdout } = await run("--uses", "o/gate@v0");
  expect(code).toBe(0);
  const text = (path) => readFileSync(`${repo.dir}/${path}`, "utf8");
  async function doctor(before = "", after = "") {
    repo.write({ [MAIN]: text(MAIN).replace(before, after) });
    const { checks } = JSON.parse((await cli(repo, ["doctor", "--offline", "--format", "json"])).stdout);
    const { state, message, details = [] } = checks.find(({ topic }) => topic === "workflow");
    return [`${state}: ${message}`, ...details].join("\n");
  }
  return { repo, stdout, doctor, jobIn: (path) => parse(text(path)).jobs.review };
}

describe.concurrent("with no key", () => {
  test.each([
    ["--model bedrock/a", ["aws-actions/configure-aws-credentials@v6"], "AWS_REGION"],
    ["--model vertex/a", ["google-github-actions/auth@v3"], "CLOUD_ML_REGION"],
    ["--model azure/a", ["azure/login@v3"], "AZURE_OPENAI_ENDPOINT"],
    ["--oidc", [], "ANTHROPIC_FEDERATION_RULE_ID"],
    ["--oidc --model openai/a", [], "OPENAI_IDENTITY_PROVIDER_ID"],
  ])("init %s writes a sign-in that doctor accepts and forks share", async (args, logins, name) => {
    const { repo, stdout, doctor, jobIn } = await init(args);
    const { permissions, steps } = jobIn(MAIN);
    expect(permissions["id-token"]).toBe("write");
    expect(steps.slice(1)).toMatchObject([
      ...logins.map((uses) => ({ uses, "continue-on-error": true })),
      { uses: "o/gate@v0", env: { [name]: variable(name) } },
    ]);
    expect(JSON.stringify(steps) + stdout).not.toContain("secret");
    expect(stdout).toMatch(new RegExp(`gh variable set .*${name}`));
    expect(await doctor()).toMatch(/^ok/);
    expect(await doctor("id-token: write", "id-token: none")).toMatch(/^problem: .*lack "id-token: write"/);
    await doctor("id-token: none", "id-token: write");
    await cli(repo, ["init", "--forks"]);
    expect(jobIn(".github/workflows/plangate-forks.yml")).toMatchObject({ permissions, steps });
  });

  test.each([
    ["--oidc", "ANTHROPIC_ORGANIZATION_ID:", "OTHER:", /^problem: .*lacks ANTHROPIC_ORGANIZATION_ID/],
    ["--oidc", / +env:.*/s, "", /^problem: .*anthropic-api-key is not given.*--oidc/],
    ["--oidc", /id-token: write(.*)model: \S+/s, "$1depth: standard", /^problem: .*id-token/],
    ["--model azure/a", "AZURE_OPENAI_ENDPOINT:", "OTHER:", /^warning: .*needs AZURE_OPENAI_ENDPOINT/s],
    ["--model azure/a", "azure/login", "actions/other", /^warning: .*add one that uses azure\/login/s],
    ["--model bedrock/a", / +env:.*/s, "", /^ok/],
    ["--model bedrock/a", /id-token: write(.*)role-to-assume/s, "$1aws-access-key-id", /^ok/],
  ])("doctor judges the workflow of init %s once %s is changed", async (args, before, after, result) => {
    expect(await (await init(args)).doctor(before, after)).toMatch(result);
  });

  test("init --oidc needs a model that can use it", async () => {
    const { code, stderr } = await cli(createRepo(), ["init", "--oidc", "--model", "none"]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("--oidc needs")]);
  });
});
