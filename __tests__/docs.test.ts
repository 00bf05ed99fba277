import { cpSync, existsSync } from "node:fs";
import { posix } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { DEFAULT_CONFIG_PATH } from "../src/config/defaults.ts";
import { INPUT_KEYS } from "../src/config/load.ts";
import { settingsSchema } from "../src/config/schema.ts";
import { INPUTS } from "../src/doctor/workflows.ts";
import { renderMarkdown } from "../src/report/markdown.ts";
import { DIFF_RULES, PLAN_RULES } from "../src/verdict/rules.ts";
import { PAGES, read } from "./support/docs.ts";
import { checkerFor } from "./support/facts.ts";
import { createRepo } from "./support/repo.ts";
import { cli, PROJECT } from "./support/run.ts";
import { parseReport } from "./support/schemas.ts";

const firstColumn = (text) => [...text.matchAll(/^\| `([\w.-]+)[^`]*` \|/gm)].map(([, name]) => name);

const shop = createRepo({});
cpSync(`${PROJECT}examples/shop`, shop.dir, { recursive: true });
shop.commit({ "plans/tax.md": null });
const { check } = await checkerFor(shop);

// A collision takes two plans.
const rulesOnOnePlan = Object.keys(PLAN_RULES).filter((rule) => rule !== "plan-collision");

describe.each(rulesOnOnePlan)("the examples of %s", (rule) => {
  const section = read("docs/rules.md")
    .split(/^## /m)
    .find((part) => part.startsWith(`${rule}\n`));
  const example = (kind) => section.match(new RegExp(`^(\`{3,})md ${kind}\\n(.*?)\\n\\1$`, "ms"))[2];

  test("fail and pass as they say", async () => {
    expect((await check(example("fails"))).map((finding) => finding.split(" ")[1])).toEqual([rule]);
    expect(await check(example("passes"))).toEqual([]);
  });
});

test("the page on implementations lists their rules", () => {
  const page = read("docs/implementation.md").match(/^\| Rule \|.*?^$/ms)[0];
  expect(firstColumn(page)).toEqual(Object.keys(DIFF_RULES));
});

/** A plain default stands in the second column, in backticks or as a figure. */
function expectDefaults(page, defaults) {
  const plain = Object.entries(defaults).filter(
    ([key, value]) => typeof value !== "object" && firstColumn(page).includes(key),
  );
  const stated = plain.map(([key]) => [
    key,
    page.match(new RegExp(`^\\| \`${key}\` \\| (.*?) \\|`, "m"))[1].replace(/[`,]/g, ""),
  ]);
  expect(stated.length).toBeGreaterThan(1);
  expect(stated).toEqual(plain.map(([key, value]) => [key, String(value ?? "none")]));
}

test("the Action's page lists its inputs, their defaults and its outputs", () => {
  const { inputs, outputs } = parse(read("action.yml"));
  const page = read("docs/action.md").match(/## Inputs.*## Commands/s)[0];
  expect(firstColumn(page)).toEqual(Object.keys({ ...inputs, ...outputs }));
  expect(
    Object.keys(inputs)
      .filter((key) => key in settingsSchema.shape)
      .sort(),
  ).toEqual(INPUT_KEYS.toSorted());
  expect(Object.keys(inputs).sort()).toEqual(INPUTS.toSorted());
  expectDefaults(page, { ...settingsSchema.parse({}), config: DEFAULT_CONFIG_PATH });
});

test("the README's picture is the top of the comment for a saved report", async () => {
  const links = { repository: "", lineUrl: () => "#", head: "8d6d876", run: "" };
  const [top] = renderMarkdown(parseReport(read("docs/images/comment.json")), { links }).split("\n---\n");
  await expect(top).toMatchFileSnapshot("../docs/images/comment.md");
});

test("each link between the pages leads to a file and a heading", () => {
  const anchorsOf = (path) =>
    read(path)
      .match(/(?<=^#+ ).*/gm)
      .map((title) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-"),
      );
  const broken = [...PAGES, "CHANGELOG.md"].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? posix.join(posix.dirname(page), file) : page;
      return existsSync(PROJECT + target) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
  expect(PAGES.slice(1).filter((page) => !read("README.md").includes(`](${page})`))).toEqual([]);
});

test("each example that runs Claude Code turns off the checkout's settings and the plan's @ paths", () => {
  const examples = PAGES.flatMap((page) => read(page).split("```")).filter((block) =>
    block.includes("claude -p"),
  );
  expect(examples.length).toBeGreaterThan(0);
  for (const example of examples) {
    expect(example).toContain("export CLAUDE_CODE_DISABLE_ATTACHMENTS=1");
    expect(example).not.toMatch(/claude -p(?! --restricted --strict-mcp-config)/);
  }
});

test("each example that gives npm a git address allows that, as npm 12 requires", () => {
  const commands = PAGES.flatMap((page) => read(page).match(/\bnp[mx] .* (?:git\+|github:).*/g) ?? []);
  expect(commands.length).toBeGreaterThan(0);
  expect(commands.filter((command) => !command.includes(" --allow-git=root "))).toEqual([]);
});

test("each command's help has examples, which use only its flags", async () => {
  const { stdout } = await cli(shop, ["--help"]);
  const commands = stdout.match(/(?<=^ {2})[a-z]+(?= \[options\])/gm);
  expect(commands).toEqual(read("docs/cli.md").match(/(?<=^\| `plangate )\w+/gm));
  for (const command of commands) {
    const [usage, examples] = (await cli(shop, [command, "--help"])).stdout.split("Examples:");
    expect(examples).toContain(`\n  plangate ${command}`);
    expect(examples.match(/--[\w-]+/g).filter((flag) => !usage.includes(`  ${flag} `))).toEqual([]);
  }
});

test("the CLI's page lists its flags", async () => {
  const flagsOf = async (command) =>
    (await cli(shop, [command, "--help"])).stdout.match(/(?<=^ {2})--[\w-]+/gm);
  const [review, verify, revise, loop, init, doctor] = await Promise.all(
    ["review", "verify", "revise", "loop", "init", "doctor"].map(flagsOf),
  );
  const own = [verify, revise, loop].flat().filter((flag) => !review.includes(flag));
  expect(firstColumn(read("docs/cli.md")).filter((name) => name.startsWith("--"))).toEqual([
    ...review,
    ...own,
    ...init,
    ...doctor.filter((flag) => !review.includes(flag)),
  ]);
});

test("the config's page lists its keys, and its example is valid", () => {
  const page = read("docs/configuration.md");
  const { budget, ...keys } = settingsSchema.shape;
  const budgetKeys = Object.keys(budget.unwrap().shape).map((key) => `budget.${key}`);
  expect(firstColumn(page)).toEqual([...Object.keys(keys), ...budgetKeys]);
  const defaults = settingsSchema.parse({});
  expectDefaults(page, {
    ...defaults,
    ...Object.fromEntries(budgetKeys.map((key) => [key, defaults.budget[key.split(".")[1]]])),
  });
  expect(settingsSchema.safeParse(parse(page.match(/```yaml\n(.*?)```/s)[1])).error).toBeUndefined();
});

test("the SARIF recipe and the release workflow have the permissions that GitHub asks for", () => {
  expect(read("docs/reports.md")).toMatch(/security-events: write\n.*actions: read/);
  const [checkout] = parse(read(".github/workflows/release.yml")).jobs.release.steps;
  expect(read("docs/development.md")).toContain(checkout.with.token.match(/secrets\.(\w+)/)[1]);
});
