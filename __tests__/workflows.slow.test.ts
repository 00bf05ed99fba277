// Every workflow that init writes, that this repository runs, or that a page shows.
import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { MAIN_WORKFLOW } from "../src/init/step.ts";
import { PROVIDERS, providerOf } from "../src/models/names.ts";
import { blocksIn, PAGES, read } from "./support/docs.ts";
import { createRepo } from "./support/repo.ts";
import { cli, PROJECT } from "./support/run.ts";
import { faultsByActionlint, faultsByParser, hasActionlint } from "./support/workflows.ts";

const LINT_CONFIG = ".github/actionlint.yaml";

const workflowsIn = (root) =>
  readdirSync(`${root}/.github/workflows`).map((name) =>
    readFileSync(`${root}/.github/workflows/${name}`, "utf8"),
  );

async function afterInit(...runs) {
  const repo = createRepo();
  for (const args of runs) {
    const { code, stderr } = await cli(repo, ["init", ...args.split(" ").filter(Boolean)]);
    if (code !== 0) throw new Error(stderr);
  }
  return repo.dir;
}

const modelFlags = PROVIDERS.flatMap((name) => {
  const { isAgent, isSelfHosted, key, variables } = providerOf(name);
  const model = `--model ${name}/a${isSelfHosted ? " --base-url http://localhost/v1" : ""}`;
  return isAgent ? [] : [model, ...(key && variables ? [`${model} --oidc`] : [])];
});
const INITS = [
  [""],
  ["", "--forks"],
  ...["--model none", "--model bedrock/a,vertex/b,openai/c", ...modelFlags].map((args) => [
    `${args} --forks`,
  ]),
];

const [DEFAULT] = workflowsIn(await afterInit(""));

/** Hunks are separated by a line with only "@@". */
function applyDiff(workflow, diff) {
  return diff.split(/^@@\n/m).reduce((text, hunk) => {
    const [before, after] = [/^\+.*\n/gm, /^-.*\n/gm].map((other) =>
      hunk.replace(other, "").replace(/^./gm, ""),
    );
    if (text.split(before).length !== 2) throw new Error(`Not once in the workflow:\n${before}`);
    return text.replace(before, () => after);
  }, workflow);
}

/** A page shows a whole workflow, a diff of the one that init writes, or steps to add to that. */
function workflowIn({ language, path, body }) {
  if (language === "diff") return path === MAIN_WORKFLOW ? applyDiff(DEFAULT, body) : undefined;
  if (!/^ya?ml$/.test(language) || !/^[ -]*(?:on|jobs|uses|run|with|permissions):/m.test(body))
    return undefined;
  if (!Array.isArray(parse(body))) return body;
  const [indent] = /^ *(?=- )/m.exec(body);
  return DEFAULT + body.replace(new RegExp(`^${indent}(?=.)`, "gm"), "      ");
}

const documented = PAGES.flatMap((page) => {
  const blocks = blocksIn(page);
  const lintConfig = blocks.find(({ path }) => path === LINT_CONFIG)?.body;
  return blocks
    .flatMap((block) => workflowIn(block) ?? [])
    .map((workflow, index) => ({ name: `${page}, workflow ${index + 1}`, page, workflow, lintConfig }));
});

const withWorkflow = (workflow, lintConfig) =>
  createRepo().write({ [MAIN_WORKFLOW]: workflow, ...(lintConfig && { [LINT_CONFIG]: lintConfig }) }).dir;

describe.each([
  ...INITS.map((runs) => [runs.map((args) => `init ${args}`).join("; "), () => afterInit(...runs)]),
  ["this repository", () => PROJECT],
  ...documented.map(({ name, workflow, lintConfig }) => [name, () => withWorkflow(workflow, lintConfig)]),
])("%s", (_, repository) => {
  test("passes GitHub's parser", async () => {
    const faults = await Promise.all(workflowsIn(await repository()).map(faultsByParser));
    expect(faults.flat()).toEqual([]);
  });

  test.skipIf(!hasActionlint)("passes actionlint", async () => {
    expect(faultsByActionlint(await repository())).toEqual([]);
  });
});

test("only the recipe for tests queues its jobs, and actionlint is told to ignore nothing else", () => {
  const exceptions = documented.filter(
    ({ workflow, lintConfig }) => lintConfig || workflow.includes("queue:"),
  );
  expect(exceptions.map(({ page }) => page)).toEqual(["docs/implementation.md"]);
  const [{ workflow, lintConfig }] = exceptions;
  expect(parse(workflow).jobs.review).toMatchObject({ needs: "test", concurrency: { queue: "max" } });
  expect(parse(lintConfig)).toEqual({
    paths: { [MAIN_WORKFLOW]: { ignore: ['unexpected key "queue" for "concurrency"'] } },
  });
});

test("the README's workflow is the one that init writes", () => {
  expect(read("README.md")).toContain(`\`\`\`yaml\n${DEFAULT}\`\`\``);
});

describe.each([
  ["an unknown key", "runs-on:", "run-on:"],
  ["an unknown context", "github.event_name !=", "gihub.event_name !="],
  ["an unknown job", "    runs-on:", "    needs: test\n    runs-on:"],
])("a workflow with %s", (_, before, after) => {
  const broken = DEFAULT.replace(before, after);
  test("fails GitHub's parser", async () => expect(await faultsByParser(broken)).not.toEqual([]));
  test.skipIf(!hasActionlint)("fails actionlint", () =>
    expect(faultsByActionlint(withWorkflow(broken))).toContainEqual(expect.stringContaining("plangate.yml:")),
  );
});
