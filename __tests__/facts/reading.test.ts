import { describe, expect, test } from "vitest";
import { checkerFor } from "../support/facts.ts";
import { createRepo, SHOP } from "../support/repo.ts";

// `src/pay.js` and `fetchRate()` exist nowhere.
const repo = createRepo({
  ...SHOP,
  ".gitignore": "/billing/\n",
  "runner.go": "package main\n",
  "runner.py": "pass\n",
  "runner.rs": "fn main() {}\n",
  "apps/api/package.json": '{ "name": "@shop/api", "scripts": { "dev": "node ." } }\n',
  "apps/web/package.json": '{ "scripts": { "seed": "node seed.js" } }\n',
  "vendor/sdk/wallet.js": "export function roundMoney() {}\n",
  "win/Legacy.cs": Buffer.from("\ufeffclass Legacy { void ImportOldOrders() {} }\n", "utf16le"),
  "win/setup.ps1": Buffer.from("\ufefffunction InstallShopAgent {}\n", "utf16le").swap16(),
});
const { check, facts } = await checkerFor(repo);

const fence = (code, language = "js") => `\n\n\`\`\`${language}\n${code}\n\`\`\`\n\n`;
const each = (plans, findings, checker = check) =>
  test.each(plans)("%j", async (plan) => expect(await checker(plan)).toEqual(findings));
const NO_FILE = ["BLOCKER missing-file src/pay.js"];
const REPORTED = (what) => [expect.stringMatching(new RegExp(`^(BLOCKER|MAJOR) ${what}$`))];

describe("a product's name is no file", () => {
  each(
    ["Update `Next.js` to 15", "Modify `Node.js` settings.", "- Update: `Chart.js`, `Vue.js` and `D3.js`"],
    [],
  );
  each(["Modify `src/Pay.js`."], ["BLOCKER missing-file src/Pay.js"]);
  each(["Modify `PaymentForm.js`."], ["BLOCKER missing-file PaymentForm.js"]);
});

describe("a name that another passage brings in, in any words", () => {
  each(
    [
      ["buildCtx(s string) string", "buildCtx", "runner.go"],
      ["buildCtx(s: string): string", "buildCtx", "src/cart.js"],
      ["build_ctx(s: str) -> str", "build_ctx", "runner.py"],
      ["build_ctx(s: &str) -> String", "build_ctx", "runner.rs"],
    ].map(
      ([added, name, file]) => `1. Add \`${added}\` to \`${file}\`.\n2. Update \`${name}()\` in \`${file}\`.`,
    ),
    [],
  );
  each(
    [
      "Split `cartTotal` into helpers: `sumLines()` keeps the rounding.",
      "We still lack a lookup; `fetchRate()` fills that gap.",
      "Implement the tax in a new function `applyTax()` in `src/cart.js`.",
      "In `src/cart.js`, call `applyTax()`, a new helper.",
      "1. Call `applyTax()` in `src/cart.js`.\n2. Write a new `applyTax()`.",
      `Call \`applyTax()\` in \`src/cart.js\`:${fence('import { applyTax } from "taxes";')}`,
      "The logic goes into `fetchRate()`. Update `fetchRate()` in `src/cart.js`.",
      "1. Die Logik kommt nach `fetchRate()`.\n2. Update `fetchRate()` in `src/cart.js`.",
    ],
    [],
  );
});

describe("what takes interpreting is left unchecked", () => {
  test.each([
    "In Acme's SDK, `makePipeline()` composes the stages.",
    "`rateAt(day)` is a placeholder name.",
    "`fetchRate()` already caches this.",
    "Update `fetchRate()`.",
    "Use `safeParse()` in the handler.",
    "There is no `fetchRate()` yet.",
    "The total is computed in `src/pay.js`.",
    "We cannot cache this, so update `src/pay.js`.",
    "- changed `_shared/unused.ts` returns an empty set.",
    "**File**: `a.test.ts` (existing file if present; otherwise new)",
    "## Changes in `../billing-service/`\n- Modify: `src/pay.js`",
    "## payments/ (another checkout)\n- Modify: `src/pay.js`",
    "Modify `@acme/ui/src/button.tsx`.",
    "Update `MEMORY.md`.",
    "Update `chart.js` to v4.",
    "- Modify: `src/components/Cart.swift`",
    "- Modify: `storefront/cart.js`\n- Modify: `storefront/pay.js`\n- Test: `storefront/pay.test.js`",
    "The old service does it in `lib/cart.js:30-33`.",
    "## Task 1\n- Create: `feed/**`\n## Task 2\n- Modify: `feed/config.js`",
    "- Create or modify: `src/pay.js`\n## Task 1\n- Modify: `src/pay.js`",
    "Deleted:\n- `src/pay.js`",
    "Move:\n- `src/pay.js`: the payments",
    "## Files to modify\n- `src/pay.test.js` - Test the payments",
    "## Files to modify\n- `src/pay.js` - Create the module",
    "- Modify: `src/pay.js` - add a tab (if exists)",
    "Edit `../billing/app/rates.js`, and update `app/models/pay.js`.",
    "Update `src/pay.js` importers.",
    "Fix: new file `src/pay.js`.",
    "1. Copy `src/cart.js` to `src/pay.js`. Then update `src/pay.js`.\n2. Ship it.",
    "- Modify: `src/pay.js` — add the rate (create if missing)",
    "Update `src/pay.js` with the rate. Create it if it does not exist.",
    "修改 `src/pay.js`（如不存在则创建）。",
    "- Modify: `src/pay.js` (in the billing repo)",
    "| File | Action | Note |\n|-|-|-|\n| `src/pay.js` | Modify | if it exists |",
    "| Repo | File | Action |\n|-|-|-|\n| billing | `src/pay.js` | Modify |",
    "## Billing repo\n- Modify: `src/pay.js`",
    "Call the existing `rateFor()` (`billing/rates.py`).",
    "Call the existing `rateFor()` from `billing/`.",
  ])("%j", async (plan) => {
    const { findings, references } = await facts(plan);
    expect([findings, references.unchecked > 0]).toEqual([[], true]);
  });

  test("as is a name in a repository that git ignores", async () => {
    const { findings, references } = await facts("Call the existing `rateFor()` in `billing/src/rates.js`.");
    expect([findings, references]).toEqual([[], { confirmed: 0, refuted: 0, unchecked: 2 }]);
  });
});

test("in a plan that spans repositories, only what has its place in this one is reported", async () => {
  const plan =
    "- Modify: `ios/App/Cart.swift`\n- Modify: `docs/ios.md`\n- Modify: `src/pay.js`\n\nRun `npm run build`.";
  expect([await check(plan), (await facts(plan)).otherRepository]).toEqual([NO_FILE, "ios/App/Cart.swift"]);
});

describe("an order holds, whatever its other words are about", () => {
  each(
    [
      "Fix the missing export in `src/pay.js`",
      "Extend the example in `src/pay.js`",
      "Update the optional fields in `src/pay.js`.",
      "Rewrite the suggested retry loop in `src/pay.js`.",
      "Update `src/pay.js` with optional rates.",
      ...[
        "(throw if the amount is negative)",
        "(add optional region)",
        "— create the invoice",
        "— may need tests",
      ].map((note) => `- Modify: \`src/pay.js\` ${note}`),
      ...[
        "Task 2: Update the user repo",
        "Handle `application/json` w/ tax",
        "Changes in `src/billing/`",
      ].map((title) => `## ${title}\n- Modify: \`src/pay.js\``),
      "The bug is in `src/pay.js`.\n\n- Modify: `src/pay.js`",
      "---\nfiles_modified: [src/pay.js]\n---\n- Modify: `src/pay.js`",
    ],
    NO_FILE,
  );
});

describe("the words around a list hold for each name in it", () => {
  each(
    [
      "Call the existing `cartTotal()` and `fetchRate()`.",
      "Update `fetchRate()` and `cartTotal()` in `src/cart.js`.",
    ],
    ["BLOCKER missing-symbol fetchRate"],
  );
  each(["Call the existing `cartTotal()` and `fetchRate()` (new)."], []);
});

describe("the file that a function is called from need not define it", () => {
  each(["Call `retryPayment()` from `src/checkout.js`.", "Call `json.dumps()` from `runner.py`."], []);
});

describe("a script is looked for in the package that it is run in", () => {
  each(
    [
      "Run `pnpm -C apps/api run seed`.",
      "Run `pnpm run seed`.",
      "Run `pnpm --filter @shop/api run seed`.",
      "Run `npm run seed -w apps/api`.",
      "- [ ] Seeding works: `npm run seed`",
      fence("cd apps/api\nnpm run seed", "sh"),
    ],
    ["MAJOR missing-script seed"],
  );
  each(
    [
      "Run `pnpm -C apps/web run seed`.",
      "Run `pnpm --filter web run seed`.",
      "## Web\nRun `npm run seed`.",
      "Run `npm run lint --if-present`.",
      fence("(cd apps/web && npm run seed)\nnpm run test:unit", "sh"),
      fence("npm pkg set scripts.e2e=x\nnpm run e2e", "sh"),
      "Create `src/tax.js` in `apps/web/`.\n\nRun `npm run seed`.",
    ],
    [],
  );
});

test.each([
  ["Modify `src/wallet.js`.", "vendor"],
  ["Call the existing `roundMony()`.", "roundMoney"],
])("for %j, nothing in vendored code is offered", async (plan, offered) => {
  const [{ severity, fix, suggestion }] = (await facts(plan)).findings;
  expect([severity, fix.includes(offered), suggestion]).toEqual(["BLOCKER", false, undefined]);
});

test.each([
  [
    "an embedded image",
    `![](data:image/png;base64,${"iVBORw0K+/".repeat(80_000)})\n\nModify \`src/pay.js\`.`,
    NO_FILE,
  ],
  [
    "a quoted minified line",
    `Modify \`src/cart.js\`.\n\nBefore:${fence("ab.c(d,e);".repeat(3800))}`,
    ["MAJOR stale-quote src/cart.js"],
  ],
])("a plan with %s gets its verdict", async (_, plan, findings) =>
  expect(await check(plan)).toEqual(findings),
);

describe("only a section of non-goals makes no claim", () => {
  each(
    [
      "# Upstream merge\n\nModify `src/pay.js`",
      "## Sync with upstream\n\nModify `src/pay.js`",
      "## Upstream errors\n\n- Edit `src/pay.js`",
      "### Task 1: Handle out-of-scope keys\n\nModify `src/pay.js`",
      "## Reject non-goal events\n\nModify `src/pay.js`",
      "## Count open questions per user\n\nUpdate `src/pay.js`",
    ],
    NO_FILE,
  );
  each(
    [
      "## Out of scope\n\nModify `src/pay.js`",
      "Non-goals:\n- Modify `src/pay.js`",
      "## Goals / Non-Goals\n\n**Goals:**\n- Tax\n\n**Non-Goals:**\n- Modify `src/pay.js`",
      "## Goals / Non-Goals\n\n**Goals:** Tax\n\n**Non-Goals:** Modify `src/pay.js`",
      "## Scope / Out of scope\n\n- In: tax\n- Out: modify `src/pay.js`",
      "## Goals and non-goals\n\n### Non-goals\n\nModify `src/pay.js`",
      "## Future work\n### Phase 2: payments\n- Modify `src/pay.js`",
      "As an example of how a user would adopt this: edit `src/pay.js`.",
    ],
    [],
  );
});

describe("a file that the plan is not sure of is reported nowhere in it", () => {
  each(
    ["(path may differ, grep first)", "(or similar)", "if it exists"].map(
      (doubt) => `## Files\n- Modify: \`src/pay.js\`\n## Task 1\n- Modify: \`src/pay.js\` ${doubt}`,
    ),
    [],
  );
  each(
    [
      "- Modify: `src/pay.js`\n- Do not log in `src/pay.js`.\n- Maybe update `src/pay.js` again.",
      "1. Modify `src/pay.js`.\n2. In `src/pay.js`, return the rate if it exists.",
    ],
    NO_FILE,
  );
});

describe("a pattern for names is no name", () => {
  each(["`getXxxRate()` returns the rate.", "Call the existing `fetch_xxx()`."], []);
  each(["Call the existing `rateXxxl()`."], REPORTED("missing-symbol rateXxxl"));
});

describe("an unknown tag hides nothing", () => {
  each(
    [
      "<tag> is a placeholder.\n\nModify `src/pay.js`",
      "<output> goes to the log.\n\nModify `src/pay.js`",
      "<done>\n\n- Edit `src/pay.js`",
    ],
    NO_FILE,
  );
});

describe("a listed file whose lines then change", () => {
  each(
    [
      "**File**: src/pay.js\n\n**Changes**:\n- Lines 10-14: round the rate",
      "**File**: `src/pay.js`\n**Lines**: 10-14",
      `### \`src/pay.js\`\n\nBefore:${fence("const rate = 1;")}`,
      `**File**: \`src/pay.js\`${fence("-const rate = 1;\n+const rate = 2;", "diff")}`,
    ],
    REPORTED("missing-file src/pay.js"),
  );
  each(
    [
      `**File**: \`src/pay.js\`\n**Changes**: A module for payments${fence("export const rate = 1;")}`,
      "## Task 1\nCreate `src/pay.js`.\n## Task 2\n**File**: `src/pay.js`\n**Lines**: 10-14",
      "**File**: `src/pay.js`\n\nCopy lines 1-3 of `src/cart.js`.",
    ],
    [],
  );
});

describe("a line citation alone never blocks", () => {
  each(["The report starts with `src/pay.js:1-85`."], ["MAJOR missing-file src/pay.js"]);
  each(["The report starts with `src/bookings/pay.js:1-85`."], []);
});

describe("a ticked item is read the same when it is wrapped", () => {
  each(
    [
      "- [x] Modify `src/pay.js`",
      "1. [X] T004 Update the\n   rates in\n   `src/pay.js`",
      "* [x] Round the rate.\nEdit `src/pay.js`",
    ],
    ["MAJOR missing-file src/pay.js"],
  );
});

describe("a comment of MDX or AsciiDoc holds no step", () => {
  each(
    [
      "{/* 1. Modify `src/pay.js` */}\n\nShip it.",
      "{/*\n\n- Modify `src/pay.js`\n\n*/}\n\nShip it.",
      "////\nModify `src/pay.js`\n////\n\nShip it.",
      "// Modify `src/pay.js`\n\nShip it.",
    ],
    [],
  );
  each(["{/* never closed\n\nModify `src/pay.js`", "{/* old */} Modify `src/pay.js`"], NO_FILE);
});

describe("code that a search cannot see", async () => {
  each(
    [
      "Call the existing `ImportOldOrders()`.",
      "`ImportOldOrders()` already does this.",
      "Update `InstallShopAgent()` in `win/setup.ps1`.",
    ],
    [],
  );

  const outer = createRepo();
  outer.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},vendor/sdk`);
  outer.git("commit", "-m", "Add a submodule");
  const withSubmodule = (await checkerFor(outer)).check;
  each(
    [
      "Call the existing `connect_all()`.",
      "`connect_all()` already retries.",
      "Modify `vendor/sdk/client.js`, then edit `client.js` again.",
      "Modify `vendor/sdk/client.js` and call the existing `connect_all()`.",
    ],
    [],
    withSubmodule,
  );
  each(["Call the existing `cartTotl()`."], ["MAJOR missing-symbol cartTotl"], withSubmodule);
});

describe("a folder that an earlier step clones", () => {
  each(
    [
      `${fence("git clone https://example.org/acme/engine.git", "sh")}Modify \`engine/core.js\`.`,
      "1. Run `git clone git@example.org:acme/engine third_party/engine`.\n2. Edit `third_party/engine/core.js`.",
      "1. Clone the engine into `third_party/engine`.\n2. Edit `third_party/engine/core.js`.",
    ],
    [],
  );
  each([`${fence("mkdir -p lib/routes src", "sh")}Modify \`src/pay.js\`.`], NO_FILE);
});
