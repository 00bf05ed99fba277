import { expect, test } from "vitest";
import * as briefs from "../../src/review/brief/brief.ts";
import { checkerFor } from "../support/facts.ts";
import { createRepo, SHOP } from "../support/repo.ts";
import { cli } from "../support/run.ts";

const writeBrief = async (facts, tokens) => (await briefs.writeBrief(facts, tokens)).text;

const repo = createRepo({
  ...SHOP,
  "src/admin.js":
    "function refund(order) {\n  pay(cartTotal(order));\n}\nfunction preview(order) {\n  show(cartTotal(order));\n}\n",
  "src/legacy-rates.js": "export default {};\n",
  "src/index.js": 'import rates from "./legacy-rates";\n',
  "test/cart.test.js": "cartTotal([]);\n",
  "docs/totals.md": "See cartTotal.\n",
  "AGENTS.md": "Be brief.\n",
  ".github/workflows/ci.yml": "steps:\n  - run: npm run test:unit\n",
});
const PLAN = `# Tax
## Non-goals
- Currencies
## Steps
1. Change \`cartTotal()\` and its call at \`src/checkout.js:4\`, as \`docs/totals.md\` says.
2. Update \`refund()\` in \`src/admin.js\`, using \`money.roundHalfEven()\`.
3. Delete \`src/legacy-rates.js\`.
`;
const found = await (await checkerFor(repo)).facts(PLAN);

test.each([
  ["the cited line's whole function", "### src/checkout.js:3-5\n3| export function placeOrder(order) {"],
  ["a definition", "- defined: src/cart.js:1:"],
  ["a caller in a file that the plan omits", "- used, not in the plan: src/retry.js:4 in retryPayment:"],
  [
    "a caller in a function that the plan omits",
    "- used, in a function that the plan does not name: src/admin.js:5 in preview:",
  ],
  ["a caller that the plan covers", "- used: src/admin.js:2 in refund:"],
  ["tests apart", "- tests: test/cart.test.js"],
  ["the conventions", "## Conventions\n### AGENTS.md\n1| Be brief."],
  ["what refers to a deleted file", "### src/legacy-rates.js\n- used, not in the plan: src/index.js:1"],
  ["the non-goals", "## Non-goals\n- Currencies"],
  ["linked documents", "## Linked documents\n- docs/totals.md"],
  [
    "the project's set-up",
    "- Packages: package.json\n- package.json: test:unit\n- CI, .github/workflows/ci.yml: npm run test:unit",
  ],
  ["the names that the code lacks", "## Names that are nowhere in the code\n- roundHalfEven (line 6)"],
])("the brief has %s", async (_, text) => {
  expect(await writeBrief(found, 12_000)).toContain(text);
});

test("neither Rust's inline tests nor one busy file crowd out a caller", async () => {
  const uses = (amount) => "    poll_rx();\n".repeat(amount);
  const crate = createRepo({
    "src/a.rs": `pub fn poll_rx() {}\n#[cfg(test)]\nmod tests {\n${uses(20)}}\nfn after() {\n${uses(1)}}\n`,
    "src/b.rs": `fn busy() {\n${uses(20)}}\n`,
    "src/c.rs": `#[cfg(test)]\nmod tests;\nfn serve() {\n${uses(1)}}\n`,
  });
  const brief = await writeBrief(await (await checkerFor(crate)).facts("1. Change `poll_rx()`."), 12_000);
  expect(brief.match(/src\/[ac].rs:\d+(?= in)/g)).toEqual(["src/a.rs:26", "src/c.rs:4"]);
  expect(brief).toContain("- tests: src/a.rs");
});

const briefOf = async (files, plan, repo = createRepo(files)) =>
  writeBrief(await (await checkerFor(repo)).facts(plan), 12_000);

test("the brief leaves out vendored code, mocks, common names, local variables and what the plan creates", async () => {
  const user = (name) => [`src/${name}.js`, "run();\n"];
  const files = {
    ...SHOP,
    ...Object.fromEntries(["a", "b", "c", "d", "e"].map(user)),
    "src/job.js": "export function run() {\n  const lineItems = [];\n  return lineItems;\n}\n",
    "vendor/shop/cart.js": "cartTotal();\n",
    "src/__mocks__/cart.js": "cartTotal();\n",
  };
  const plan =
    "1. Change `cartTotal()`, `run()` and `lineItems`, using `taxRate`.\n\n```js\nconst taxRate = 0.2;\n```\n";
  const brief = await briefOf(files, plan);
  expect(brief.match(/^### \w+/gm)).toEqual(["### cartTotal"]);
  expect(brief).not.toMatch(/vendor|mocks|taxRate/);
});

test("a cited line brings its whole function, with long lines", async () => {
  const body = `${"  step();\n".repeat(120)}  say("${"word ".repeat(80)}end");\n`;
  const brief = await briefOf(
    { "src/long.js": `function long() {\n${body}}\nfunction next() {}\n` },
    "1. Modify `src/long.js:70`.",
  );
  expect(brief).toMatch(/### src\/long.js:1-123\n1\| function long.*word end"\);\n123\| }$/s);
});

test("the brief shows what else does the job of what the plan changes", async () => {
  const gateway = "export function chargeCard() {}\n";
  const files = {
    "pay/card_gateway.js": gateway,
    "pay/bank_gateway.js": "\n",
    "pay/rates.js": "\n",
    "admin/old.js": gateway,
  };
  const brief = await briefOf(
    files,
    "1. Modify `pay/card_gateway.js`:\n\n```js\nexport function chargeCard() { tax(); }\n```\n",
  );
  expect(brief).toContain("- like pay/card_gateway.js: bank_gateway.js\n");
  expect(brief).toContain("- also defined, not in the plan: admin/old.js:1");
});

test("it lists names for a model to settle in any language, but none that the plan plainly makes", async () => {
  const plan =
    "1. `cartTotl()` ruft `fetchRate()` in `src/pay.js` auf.\n2. Add `applyTax()`, and create `src/tax.js`.\n3. Create `src/vat.js`.\n";
  expect(await briefOf(SHOP, plan)).toContain(
    "## Names that are nowhere in the code\n- cartTotl (line 1; the code has cartTotal)\n- fetchRate (line 1)\n- src/pay.js (line 1)\n\n",
  );
});

test("conventions in one long paragraph are cut, not left out", async () => {
  const files = { ...SHOP, "AGENTS.md": "Never use floats. ".repeat(400) };
  expect(await briefOf(files, "1. Modify `src/checkout.js`.")).toContain("1| Never use floats.");
});

test.each([1000, 4000, 12_000])("long conventions are in a crowded brief of %i tokens", async (tokens) => {
  const rows = (row) => Array.from({ length: 200 }, (_, n) => row(n)).join("\n");
  const crowded = createRepo({
    "AGENTS.md": rows((n) => `- Never use floats in report ${n}.`),
    "src/rates.js": rows((n) => `export function rate${n}() {\n  return "${"x".repeat(300)}";\n}`),
  });
  const plan = rows((n) => `1. Change \`rate${n}()\` at \`src/rates.js:${3 * n + 1}\`.`);
  const brief = await writeBrief(await (await checkerFor(crowded)).facts(plan), tokens);
  expect(brief).toMatch(/## Conventions\n### AGENTS.md.*Never use floats.*more left out for length/s);
});

test("of long conventions it keeps the rules that bear on the plan, and only those above its files", async () => {
  const filler = Array.from({ length: 200 }, (_, n) => `- The gallery page number ${n} shows pictures.`).join(
    "\n",
  );
  const files = {
    ...SHOP,
    "CLAUDE.md": `${filler}\n- Money in checkout must be whole cents.\n`,
    "src/AGENTS.md": "Use tabs.\n",
    "web/AGENTS.md": "Use spaces.\n",
  };
  const brief = await briefOf(files, "1. Modify `src/checkout.js` to round money.");
  expect(brief).toMatch(
    /### src\/AGENTS.md\n1\| Use tabs.\n### CLAUDE.md \(a part of its 201 lines\).*201\| - Money/s,
  );
  expect(brief).not.toContain("Use spaces");
});

test("it names a plan on the same file only while that plan's work has not reached the file", async () => {
  const repo = createRepo();
  const other = "1. Modify `src/cart.js` for discounts.\n";
  repo.commit({ "plans/done.md": other });
  repo.commit({ "src/cart.js": `${SHOP["src/cart.js"]}// Discounts\n` });
  repo.commit({
    "plans/open.md": other,
    "plans/open-design.md": other,
    "plans/far.md": "1. Modify `src/retry.js`.\n",
  });
  expect(await briefOf({}, "1. Modify `src/cart.js`.", repo)).toContain(
    "## Unfinished plans on the same files\n- plans/open.md also changes src/cart.js\n\n",
  );
});

test("the brief keeps to its budget, and says what it left out", async () => {
  const brief = await writeBrief(found, 400);
  expect(brief.length).toBeLessThanOrEqual(400 * 3.5);
  expect(brief).toContain("more left out");
});

test("check --brief prints it", async () => {
  const { stdout } = await cli(repo.write({ "plans/tax.md": PLAN }), ["check", "--brief"]);
  expect(stdout).toMatch(/# Brief for plans\/tax.md.*src\/retry.js:4/s);
});

test.each(["**Goals:**\n- Tax\n\n**Non-Goals:**\n- Refunds", "- Goal: Tax\n- Non-goal: Refunds"])(
  "a goal is not given as a non-goal: %j",
  async (section) => {
    const found = await (await checkerFor(repo)).facts(`# Plan\n## Goals / Non-Goals\n\n${section}\n`);
    const brief = await writeBrief(found, 12_000);
    expect([brief.includes("Refunds"), brief.includes("Tax")]).toEqual([true, false]);
  },
);
