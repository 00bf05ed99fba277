import { describe, expect, test } from "vitest";
import { checkerFor } from "../support/facts.ts";
import { createRepo, SHOP } from "../support/repo.ts";

const repo = createRepo({
  ...SHOP,
  ".gitignore": "dist/\n.env.local\n/upstream/\n",
  Makefile: "lint:\n\techo\n",
  "README.md": "Call documented_only() to begin.\n",
  "src/ledger.py": `class Ledger:\n    def post_entry(self):\n        return json.loads(self.raw)\n${"# filler\n".repeat(40)}def close_books():\n    return settle(accounts)\n`,
  "src/wrapped.js": "function _closeDay() {\n  return settle(\n    accounts,\n    today,\n  );\n}\n",
  "src/__init__.py": "\n",
  "src/order.rb": "class Order < ApplicationRecord\nend\n",
  "web/.gitignore": "local.json\n",
  "web/lib/routes/orders.ts": "export const listOrders = () => [];\n",
  "web/app/(shop)/[id]/page.tsx": "export default function Page() {}\n",
  "web/app/OrderBadge.svelte": "<p></p>\n",
  "src/nul.js": "const separator = '\0'; function joinKeys() {}\n",
  "plans/earlier.md": "- Create: `src/rates.js`\n\n```js\nfunction fetchRates() {}\n```\n",
  "plans/finished.md":
    "- Create: `src/cart.js`\n- Create: `src/checkout.js`\n- Create: `src/coupons.js`\n- Call the existing `plannedOnly()`\n",
});
const { check, facts } = await checkerFor(repo);

const fence = (code, language = "js") => `\n\n\`\`\`${language}\n${code}\n\`\`\`\n\n`;
const reports = (rows) =>
  test.each(rows)("%j is reported", async (plan, ...findings) => expect(await check(plan)).toEqual(findings));
const passes = (plans) =>
  test.each(plans)("%j has no finding", async (plan) => expect(await check(plan)).toEqual([]));

describe("missing-file", () => {
  const BLOCKER = "BLOCKER missing-file src/wallet.js";
  reports([
    ["- Modify: `src/wallet.js`", BLOCKER],
    ["- **MODIFY**：`src\\wallet.js`", BLOCKER],
    ["- Modify: src/wallet.js", BLOCKER],
    ["- 修改：`src/wallet.js`（加税）", BLOCKER],
    ["Update [the wallet](src/wallet.js) to take an optional rate.", BLOCKER],
    ["Edit `src/cart.js`, `src/tax.js` (new) and `src/wallet.js`.", BLOCKER],
    ["- Modify: `src/wallet.js` (add `rate`)", BLOCKER],
    ["| File | Action |\n|-|-|\n| `src/wallet.js` | Modify |", BLOCKER],
    ["## Files to modify\n\n- `src/wallet.js`", BLOCKER],
    [
      '<task type="auto">\n  <name>Task 1: Tax</name>\n  <action>\n      - Update src/wallet.js\n  </action>\n</task>',
      BLOCKER,
    ],
    ["---\ntodos:\n  - content: Update `src/wallet.js`\n---\n# Tax", BLOCKER],
    [`${fence("# Doc\n```sh\nls\n```", "markdown")}Modify \`src/wallet.js\`.`, BLOCKER],
    ["Modify `src/wallet.js`.\n\n```sh\ngit add src/wallet.js\n```", BLOCKER],
    ["Build into `dist/`. Modify `engine/core.js`.", "BLOCKER missing-file engine/core.js"],
    ["- Modify: `src/wallet.js` — add the missing null check", BLOCKER],
    ["- Modify: `src/wallet.js` (Task 2 depends on this)", BLOCKER],
    ["Update the legacy `src/wallet.js` so a log line is written.", BLOCKER],
    ["### Task 2: Handle rejected payments\n- Modify: `src/wallet.js`", BLOCKER],
    ["## Non-goals\n- Refunds\n### Task 1: Tax\n- Modify: `src/wallet.js`", BLOCKER],
    ["- Modify: `src/wallet.js` (new tests)", BLOCKER],
    ["1. Fix the off-by-one in `src/wallet.js`.", BLOCKER],
    ["In `src/wallet.js`, change the status code.", BLOCKER],
    ["Modify `/home/me/shop/web/lib/gone.ts`.", "MAJOR missing-file /home/me/shop/web/lib/gone.ts"],
    ["- Modify: `lib/cart.js`", "MAJOR missing-file lib/cart.js"],
    ["- Modify: `src/Cart.js`", "MAJOR missing-file src/Cart.js"],
    ["- Modify: `src/cart.ts`", "MAJOR missing-file src/cart.ts"],
    ["- Modify: `src/coupons.js`", "BLOCKER missing-file src/coupons.js"],
    ["Modify `src/wallet.js` to create the account, with optional rates.", BLOCKER],
    ["__Modify:__ src/wallet.js", BLOCKER],
    ["1. Modify `src/wallet.js`.\n2. Delete `src/wallet.js`.", "MAJOR missing-file src/wallet.js"],
    ["- Modify: `Dockerfile`", "MAJOR missing-file Dockerfile"],
    ["- Delete: `src/wallet.js`", "MAJOR missing-file src/wallet.js"],
    ["Update `docs/tax.md`.", "MAJOR missing-file docs/tax.md"],
    ["Update `src/payments/`.", "MAJOR missing-file src/payments"],
  ]);

  passes([
    "Modify `routes/orders.ts`, `orders.ts`, `./src/cart.js`, `/home/me/shop/src/cart.js` and `shop/README.md`.",
    "Modify `web/app/(shop)/[id]/page.tsx` and [this](../src/cart.js).",
    "- Modify: [src/__init__.py](src/__init__.py)",
    "## Task 1\n- Create: `src/tax.js`\n## Task 2\n- Modify: `tax.js`",
    "## Task 1\n- Test: `src/tax.test.js`\n## Task 2\n- Modify: `src/tax.test.js`",
    "Add these stubs:\n- `src/a.js`\n- `src/b.js`\n\nThen modify `src/b.js`.",
    "Move `src/cart.js` to `src/basket/total.js`. Update `src/basket/total.js`.",
    `${fence("cp -r ../other/ imported/", "sh")}Modify \`imported/main.js\`.`,
    "Create or update `src/wallet.js`.",
    "## Files to modify\n- `src/a.js` — new file with the rates\n- [NEW] `src/b.js`\n- `src/c.js` (to be created)",
    "## Files to modify\n| File | Change |\n|-|-|\n| `src/wallet.js` | New module with the rates |",
    "- Create: `src/{tax,wallet}.js`\n- Modify: `src/wallet.js`",
    "1. Replace `src/retry.js` with `src/wallet.js`.\n2. Edit `src/wallet.js`.",
    "1. Write the results to `src/rates.json`.\n2. Edit `src/rates.json`.",
    "Modify `src/rates.js`.",
    "Modify `dist/app.js`, `.env.local` and `web/local.json`.",
    "Work in `upstream/`. Modify `engine/core.js`.",
    "There is no `src/wallet.js`, and `src/purse.js` does not exist.",
    "Name it well, e.g. `src/wallet.js`.",
    "## Out of scope\n- Modify `src/wallet.js`",
    "Expected: FAIL, `src/wallet.js` is not found",
    "~~Modify `src/wallet.js`~~\n\n<!--\n\nModify `src/purse.js`\n\n-->",
    "Update `/v1/carts/:id`, `origin/main`, `@acme/ui`, `text/html`, `src/*.rb`, `out/<id>.json`, `~/.shop/config.toml` and Node.js.",
    "Modify `.gitignore`: add `out/`. Import from `web/lib/routes/orders`.",
    "The screen mirrors `LoginActivity.java`.",
    "1. Run `rails g model Wallet`.\n2. Edit `src/wallet.js`.",
    "1. We need a module, `src/wallet.js`.\n2. Edit `src/wallet.js`.",
    "1. Create `src/tax.js` and its test.\n2. Edit `src/tax.test.js`.",
    "In the mobile repo, update `src/wallet.js`.",
    "Update `src/wallet.js` (create it if missing).",
    "Modify `src/wallet.js` (or wherever it lives).",
    "Rename `src/cart.js` → `src/basket.js`.",
    "Deliverables:\n1. `src/one.js`\n2. `src/two.js`",
  ]);

  test("says what was searched, and suggests the nearest file", async () => {
    const [finding] = (await facts("Modify `src/chekcout.js`.")).findings;
    expect(finding.fix).toContain("The nearest is `src/checkout.js`");
    expect(finding.evidence.map(({ kind }) => kind)).toEqual(["plan", "search"]);
  });
});

describe("line-out-of-range", () => {
  const MAJOR = "MAJOR line-out-of-range src/cart.js";
  const spellings = [
    "`src/cart.js:240-260`",
    "`cart.js:1,240–260`",
    "`src/cart.js#L240-L260`",
    "src/cart.js:240",
    "`src/cart.js` (lines ~240-260)",
    "`src/cart.js` L240",
    "lines 240 to 260 of `src/cart.js`",
    "In `src/cart.js`, change the sum around line 240.",
    "**File**: `src/cart.js`\n**Lines**: 240-260",
    "### Task 1\n- Modify: `src/cart.js`\n\nReplace lines 240-260 with:",
    "修改 `src/cart.js` 第 240-260 行",
    "Delete `src/cart.js:240-260`",
  ];
  reports(spellings.map((plan) => [plan, MAJOR]));
  passes([
    "1. Modify `src/cart.js`.\n\n   One test will fail (line 533).",
    "Copy the tool to `evals/`, then change `evals/README.md:240`.",
    "`src/cart.js:1-4` and `src/cart.js:2:240`",
    "Modify `src/cart.js`, adding about 240 lines.",
    "- Modify: `src/cart.js`\n- Modify: `.pre-commit`. Update the hint at line 88.",
    "Modify `src/cart.js`.\n\nUpdate `retryPayment()` to log (around lines 240-260).",
    "Modify `src/cart.js`, line 240 of the contract test.",
    "## One\nModify `src/cart.js`.\n## Two\nSee line 240 of the log.",
    "## Task 1\n- Modify: `src/cart.js`\n- Modify: `src/ledger.py`\n\nChange line 40.",
    `## Task 1\nModify \`src/cart.js\`:${fence("more();\n".repeat(60))}## Task 2\nModify \`src/cart.js:55\`.`,
  ]);
});

describe("missing-symbol", () => {
  const BLOCKER = "BLOCKER missing-symbol migrate_schema";
  reports([
    ["Call the existing `migrate_schema()`.", BLOCKER],
    ["Call the existing `migrate_schema` on start-up.", BLOCKER],
    ["Call the existing migrate_schema() on start-up.", BLOCKER],
    ["Use `migrate_schema()` from `src/ledger.py`.", BLOCKER],
    ["Call the existing `migrate_schema()` from `placeOrder()`.", BLOCKER],
    ["`migrate_schema()` already exists.", BLOCKER],
    ["Modify `src/ledger.py::migrate_schema`.", BLOCKER],
    ["调用现有的 `migrate_schema()`。", BLOCKER],
    [`Call the existing \`migrate_schema()\`:${fence("migrate_schema()", "py")}`, BLOCKER],
    ["Call the existing `documented_only()`.", "BLOCKER missing-symbol documented_only"],
    ["Call the existing `plannedOnly()`.", "BLOCKER missing-symbol plannedOnly"],
    ["Call the existing `Ledger.reverse()`.", "BLOCKER missing-symbol Ledger.reverse"],
    ["Use the existing `migrate_schema` to upgrade.", "MAJOR missing-symbol migrate_schema"],
    ["Upgrade using existing `migrate_schema()`.", BLOCKER],
    ["Call the existing `cart_total()`.", "MAJOR missing-symbol cart_total"],
    ["In `src/ledger.py`, update `migrate_schema()`.", BLOCKER],
    ["Update `(*Ledger).Compact` in `src/ledger.py`.", "MAJOR missing-symbol Ledger.Compact"],
  ]);
  passes([
    "Call the existing `cartTotal()`, `Ledger#post_entry`, `OrderBadge` and `joinKeys()`.",
    "1. Add `applyTax()` to `src/cart.js`.\n2. Call the existing `applyTax()`.",
    `${fence("function applyTax() {}")}Update \`applyTax()\` in \`src/cart.js\`.`,
    "Rename `cartTotal` to `basketTotal`, then update `basketTotal()`.",
    "Call the existing `fetchRates()`.",
    "Use the existing `structuredClone()` and the existing `json.dumps()`.",
    "Use React's existing `useId()`. Reuse `safeParse()` from zod. Call `pipeline()`.",
    "Call the existing `pexpireat()` from `ioredis`, and the existing `createServer()` from `node:http`.",
    "Call the existing `getInput()` from `@actions/core`.",
    "There is no existing `migrate_schema()`.",
    "Reuse `Order.find_each`.",
    "Update `closeDay()` in `src/wrapped.js`.",
  ]);
});

describe("misplaced-symbol", () => {
  reports([["Update `retryPayment()` in `src/cart.js`.", "MAJOR misplaced-symbol retryPayment"]]);
  passes(["Update `retryPayment()` in `retry.js`.", "Reuse the existing `retryPayment()` in `src/cart.js`."]);
});

describe("stale-quote", () => {
  const MAJOR = "MAJOR stale-quote src/cart.js";
  const WRONG = "const total = sumPrices(basket);";
  reports([
    [`Modify \`src/cart.js\`.\n\n**Current code:**${fence(WRONG)}`, MAJOR],
    [`In \`src/cart.js\`, replace:${fence(WRONG)}with:${fence("other();")}`, MAJOR],
    [fence(`--- a/src/cart.js\n+++ b/src/cart.js\n-${WRONG}`, "diff"), MAJOR],
    [`In \`src/cart.js\`:${fence(`// Before\n${WRONG}\n// After\nother();`)}`, MAJOR],
    [`Modify \`src/cart.js\`:${fence(`-${WRONG}\n+other();`, "diff")}`, MAJOR],
    [
      `In \`src/ledger.py\`, change line 5 from:${fence("def close_books():\n  return settle(accounts)", "py")}`,
      "MINOR stale-quote src/ledger.py",
    ],
  ]);
  passes([
    `Modify \`src/cart.js\`.\n\nBefore:${fence("export function cartTotal(items) { // sums\n  ...\n}")}`,
    `In \`src/cart.js\`, replace:${fence(WRONG)}with:${fence("export function cartTotal(items) {")}`,
    `Modify \`src/cart.js\`. Before \`cartTotal\`:${fence(WRONG)}`,
    `Modify \`src/wrapped.js\`.\n\nBefore:${fence("return settle(accounts, today);")}`,
    `- Modify: \`src/cart.js\`\n- Modify: \`src/retry.js\`\n\nBefore:${fence(WRONG)}`,
    `In \`src/cart.js\`, update it to use a rate different from \`flatRate\`:${fence(WRONG)}`,
    `In \`src/cart.js\`, replace lines 1-3 with:${fence(WRONG)}`,
    `Replace \`src/cart.js\`:${fence(WRONG)}`,
    `Modify \`src/cart.js\`.\n\nCurrent:${fence('{ "amount": 1200 }', "json")}`,
    `Modify \`src/cart.js\`:${fence(WRONG)}Before:${fence(WRONG)}`,
    `Modify \`src/cart.js\`.\n\nBefore:${fence("export function retryPayment(order) {")}`,
  ]);
});

describe("missing-script", () => {
  reports([
    ["Run: `npm run test:unti`", "MAJOR missing-script test:unti"],
    [fence("cd web && pnpm test:e2e", "sh"), "MAJOR missing-script test:e2e"],
    ["<verify>npm run test:tax</verify>", "MAJOR missing-script test:tax"],
    [fence("make deploy", "sh"), "MAJOR missing-script deploy"],
  ]);
  passes([
    fence("npm run test:unit -- --watch\nmake lint\npnpm install\nyarn run tsc", "sh"),
    `${fence('"typecheck": "tsc"', "json")}Run \`npm run typecheck\`.`,
    fence("make sure that it works", ""),
    fence("npm run build:docs # if you have it", "sh"),
    fence("cd ../other\nnpm run deploy", "sh"),
    "`npm run lint:all` does not exist yet.",
    "Add a seed script to package.json. Run `npm run seed`.",
  ]);
});

describe("file-exists", () => {
  reports([["- Create: `src/cart.js`", "MINOR file-exists src/cart.js"]]);
  passes([
    "Create tests in `src/cart.js`. Add `src/cart.js` to the index.",
    "Create `src/cart.js` if it is not there.",
    "| File | Tests |\n|-|-|\n| `src/cart.js` | 7 new |",
    "- Create: `src/cart.js` export `taxOf`",
    `Create \`src/cart.js\`:${fence("export function cartTotal(lines) {}")}`,
    "Touches `src/cart.js` (new test cases).",
    `Modify \`src/tax.js\` ${"-".repeat(40)} new file`,
    `## Task 1\nCreate \`src/checkout.js\`:${fence(SHOP["src/checkout.js"])}`,
    "New test: `src/cart.js`. The new `src/retry.js` will look like this.",
    "- Create: `src/cart.js`\n- Create: `src/retry.js`",
    "---\nfiles_modified:\n  - src/cart.js\n  - src/tax.js\n---\n# Tax",
  ]);
});

describe("deleted-earlier", () => {
  reports([
    ["1. Rename `src/retry.js` to `src/again.js`.\n2. Modify `retry.js`.", "MAJOR deleted-earlier retry.js"],
    ["1. Delete `src/retry.js`.\n2. Modify `src/retry.js`.", "MAJOR deleted-earlier src/retry.js"],
    [
      "1. Remove `retryPayment()`.\n2. Call the existing `retryPayment()`.",
      "MAJOR deleted-earlier retryPayment",
    ],
  ]);
  passes([
    "1. Modify `src/retry.js`.\n2. Delete `src/retry.js`.",
    "1. Remove `retryPayment()`.\n2. Replace the existing `retryPayment()` in the comments.",
    `## Task 1\nDelete \`cartTotal()\`, and paste it elsewhere:${fence("function cartTotal() {}")}## Task 2\nUpdate \`cartTotal()\`.`,
    "1. Remove the `cartTotal()` call. Remove `cartTotal()` from `src/retry.js`.\n2. Update `cartTotal()`.",
    "1. Remove `cartTotal()` calls.\n2. Update `cartTotal()` in `src/cart.js`.",
    "1. Delete `src/retry.js`.\n2. Update `src/retry.js` importers.",
    "1. Delete `src/retry.js:3-5`.\n2. Delete the helper in `src/retry.js`.\n3. Modify `src/retry.js`.",
    "1. Delete `src/retry.js`.\n2. Create `src/retry.js`.\n3. Modify `src/retry.js`.",
  ]);
});

describe("switching findings off", () => {
  const PLAN = "- Modify: `gen/api.js`";
  test.each([
    [PLAN, "rules: { missing-file: off }", []],
    [PLAN, "rules: { missing-file: minor }", ["MINOR missing-file gen/api.js"]],
    [PLAN, "rules: { vague-step: major }", ["BLOCKER missing-file gen/api.js"]],
    [PLAN, "ignore: gen", []],
    [
      `${PLAN} <!-- plangate-ignore: generated -->\n- Modify: \`gen/b.js\``,
      "",
      ["BLOCKER missing-file gen/b.js"],
    ],
    [`<!-- plangate-ignore -->\n\n${PLAN}`, "", []],
  ])("%j with %j", async (plan, config, findings) => expect(await check(plan, config)).toEqual(findings));
});

test("an allow list in .gitignore hides only what it ignores", async () => {
  const allowing = await checkerFor(createRepo({ ...SHOP, ".gitignore": "*\n!*.*\n!*/\n*.gen.js\n" }));
  expect(await allowing.check("Modify `src/wallet.js` and `src/api.gen.js`.")).toEqual([
    "BLOCKER missing-file src/wallet.js",
  ]);
});
