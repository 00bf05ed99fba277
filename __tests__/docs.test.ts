import { cpSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { settingsSchema } from "../src/config/schema.ts";
import { RULE_IDS } from "../src/facts/rule.ts";
import { checkerFor } from "./support/facts.ts";
import { createRepo } from "./support/repo.ts";
import { cli, PROJECT } from "./support/run.ts";

const read = (path) => readFileSync(PROJECT + path, "utf8");
const firstColumn = (text) => [...text.matchAll(/^\| `([\w.-]+)[^`]*` \|/gm)].map(([, name]) => name);

const shop = createRepo({});
cpSync(`${PROJECT}examples/shop/src`, `${shop.dir}/src`, { recursive: true });
shop.commit({ "package.json": read("examples/shop/package.json") });
const { check } = await checkerFor(shop);

test("the README's command shows a NO-GO with its evidence", async () => {
  const args = read("README.md")
    .match(/^node dist\/cli\.js (.*?)\s+#/m)[1]
    .split(" ");
  const run = await cli({ dir: PROJECT }, args);
  expect(run.code).toBe(1);
  expect(run.stdout).toMatch(/^NO-GO: `\w+` does not exist.*The plan says:.*Searched: .*is in no code/s);
});

describe.each(RULE_IDS)("the examples of %s", (rule) => {
  const section = read("docs/rules.md")
    .split(/^## /m)
    .find((part) => part.startsWith(`${rule}\n`));
  const example = (kind) => section.match(new RegExp(`^(\`{3,})md ${kind}\\n(.*?)\\n\\1$`, "ms"))[2];

  test("fail and pass as they say", async () => {
    expect((await check(example("fails"))).map((finding) => finding.split(" ")[1])).toEqual([rule]);
    expect(await check(example("passes"))).toEqual([]);
  });
});

test("the Action's page lists its inputs and outputs", () => {
  const { inputs, outputs } = parse(read("action.yml"));
  expect(firstColumn(read("docs/action.md").match(/## Inputs.*## Commands/s)[0])).toEqual(
    Object.keys({ ...inputs, ...outputs }),
  );
});

test("the CLI's page lists its flags", async () => {
  const flagsOf = async (command) =>
    (await cli(shop, [command, "--help"])).stdout.match(/(?<=^ {2})--[\w-]+/gm);
  const [review, verify, revise, loop, init] = await Promise.all(
    ["review", "verify", "revise", "loop", "init"].map(flagsOf),
  );
  const own = [verify, revise, loop].flat().filter((flag) => !review.includes(flag));
  expect(firstColumn(read("docs/cli.md")).filter((name) => name.startsWith("--"))).toEqual([
    ...review,
    ...own,
    ...init,
  ]);
});

test("the README's workflow is the one that init writes", async () => {
  const repo = createRepo();
  await cli(repo, ["init"]);
  expect(read("README.md").match(/```yaml\n(.*?)```/s)[1]).toBe(
    readFileSync(`${repo.dir}/.github/workflows/plangate.yml`, "utf8"),
  );
});

test("the config's page lists its keys, and its example is valid", () => {
  const page = read("docs/configuration.md");
  const { budget, ...keys } = settingsSchema.shape;
  const budgetKeys = Object.keys(budget.parse(undefined)).map((key) => `budget.${key}`);
  expect(firstColumn(page)).toEqual([...Object.keys(keys), ...budgetKeys]);
  expect(settingsSchema.safeParse(parse(page.match(/```yaml\n(.*?)```/s)[1])).error).toBeUndefined();
});
