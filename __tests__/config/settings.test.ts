import { expect, test } from "vitest";
import { DEFAULT_PLANS, planMatcher } from "../../src/config/globs.ts";
import { loadSettings } from "../../src/config/load.ts";
import { resolveSettings } from "../../src/config/settings.ts";

const read = (yaml, overrides = {}) =>
  resolveSettings({ path: "c.yml", bytes: Buffer.from(yaml) }, overrides, (key) => `--${key}`);

test("a config as people type it reads like a clean one", () => {
  const clean = read(
    "plans: ['docs/**/*.{md,mdx}', rfcs]\nfail-on: changes\nmodel: [openai/GPT]\nrules: { vague-step: 'off' }",
  );
  const typed = read(
    "\ufeffplans: docs/**/*.{md,mdx}, rfcs\r\nfail-on: Changes\r\nmodel: OpenAI/GPT\r\nignore:\r\nrules:\r\n  vague-step: OFF\r\n  stale-quote:\r\nbudget:\r\n  turns:\r\n",
  );
  expect(typed).toEqual(clean);
  expect(clean).toMatchObject({
    plans: ["docs/**/*.{md,mdx}", "rfcs"],
    model: [{ provider: "openai", name: "GPT" }],
  });
});

test("the settings that need no schema are the schema's defaults", async () => {
  expect(await loadSettings(undefined, { model: "" }, String)).toEqual(read(""));
});

test("a number may be quoted, or have its thousands marked", () => {
  expect(read("budget:\n  tokens: 1,500,000\n  diff-tokens: 20_000").budget).toMatchObject({
    tokens: 1_500_000,
    "diff-tokens": 20_000,
  });
  expect(read('budget:\r  turns: "40"').budget.turns).toBe(40);
});

test("an override beats the file, and an empty one is unset", () => {
  const settings = read("fail-on: changes\nplans: rfcs", { "fail-on": "never", plans: "" });
  expect(settings).toMatchObject({ "fail-on": "never", plans: ["rfcs"], budget: { turns: 30 } });
});

test.each([
  ["failon: never", 'unknown key "failon". Did you mean "fail-on"? Use the keys plans, model'],
  ["Max_Rounds: 2", 'Did you mean "max-rounds"?'],
  ["models: openai/a", 'Did you mean "model"?'],
  ["colour: red", 'unknown key "colour". Use the keys'],
  ["rules: { missing-flie: off }", 'unknown key "rules.missing-flie". Did you mean "missing-file"?'],
  ["prices: { a/b: { input: 1, output: 1, cacheRead: 1 } }", 'Did you mean "cache-read"?'],
  ["budget:\n  minutes: 1,5", 'cannot be "1,5". Give a number'],
  ["turns: 3", 'Did you mean "turns", indented under "budget"?'],
  ["budget.turns: 3", 'Did you mean "turns", indented under "budget"?'],
  ["rules: { fail-on: never }", 'Did you mean "fail-on", not indented?'],
  ["anthropic-api-key: sk-1", 'unknown key "anthropic-api-key". It belongs among the workflow\'s inputs.'],
  ["fail-on: nogo", 'cannot be "nogo". Did you mean "no-go"?'],
  ["depth: through", 'Did you mean "thorough"?'],
  ["model: antropic/claude-x", 'Did you mean "anthropic/claude-x"?'],
  ["model: claude-x", 'Did you mean "anthropic/claude-x"?'],
  ["model: openai:gpt-6", 'Did you mean "openai/gpt-6"?'],
  ["rules: { missing-file: loud }", '"rules.missing-file" in c.yml cannot be "loud"'],
  ["plans:\n  - specs\n  - # drafts", '"plans" in c.yml has a dash with no item after it'],
  ["plans: **/plan.md", "quote globs"],
  ["plans:\n  - !drafts", "quote globs"],
  ["fail-on: never\nfail-on: changes", "not valid YAML"],
  ["- never", "holds no settings"],
])("%j is refused", (yaml, message) => {
  expect(() => read(yaml)).toThrow(message);
});

test.each([
  ["plans/tax.md", true],
  [".cursor/plans/a.plan.md", true],
  ["docs/Plans/2026/TAX.MD", true],
  ["plans/email-template-editor.md", true],
  ["plans/email-template.md", true],
  ["packages/archive/plans/tax.md", true],
  ["plans/README.md", false],
  ["plans/_template.md", false],
  ["plans/0000-template.md", false],
  ["plans/PLAN_TEMPLATE.md", false],
  ["plans/templates/feature.md", false],
  ["plans/archive/2025/tax.md", false],
  ["docs/plans/done/tax.md", false],
  ["src/plans/pricing.ts", false],
  ["docs/tax.md", false],
])("by default %s is a plan: %s", (path, isPlan) => {
  expect(planMatcher(DEFAULT_PLANS)(path)).toBe(isPlan);
});

test.each([
  [["rfcs/"], "rfcs/2026/a.md", true],
  [["packages/*/plans"], "packages/a/plans/a.md", true],
  [["app/(docs)"], "app/(docs)/a.md", true],
  [["app/[id]"], "app/[id]/a.md", true],
  [["rfcs/[!_]*.md"], "rfcs/a.md", true],
  [["rfcs/[!_]*.md"], "rfcs/_draft.md", false],
  [["./rfcs/**"], "rfcs/diagram.png", false],
  [["!plans/drafts"], "plans/a.md", true],
  [["!plans/drafts"], "plans/drafts/a.md", false],
])("with %j, %s is a plan: %s", (globs, path, isPlan) => {
  expect(planMatcher(globs)(path)).toBe(isPlan);
});
