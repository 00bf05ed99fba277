import { describe, expect, test } from "vitest";
import { checkerFor } from "../support/facts.ts";
import { createRepo, SHOP } from "../support/repo.ts";

// `src/pay.js` and `fetchRate()` exist nowhere.
const repo = createRepo({
  ...SHOP,
  "package.json": '{ "dependencies": { "zod": "4" }, "workspaces": ["packages/*"] }\n',
  "packages/ui/package.json": '{ "name": "@acme/ui" }\n',
  "packages/ui/src/button.tsx": "export function Button() {}\n",
  "packages/kit-forms/package.json": '{ "name": "@acme/forms" }\n',
  "packages/kit-forms/field.ts": "export function Field() {}\n",
  "store/cart.go":
    "package store\n\ntype Cart struct {\n\tBase\n}\n\nfunc (c *Cart) Total() int { return 0 }\n",
  "store/base.go": "package store\n\ntype Base struct{}\n\nfunc (b *Base) Save() {}\n",
  "store/session.go": "package store\n\ntype Session struct{}\n\nfunc (s *Session) Refresh() {}\n",
  "app/people.py": [
    "class Person:\n    def rename(self):\n        pass\n",
    "class Admin(Person):\n    def promote(self):\n        pass\n",
    "class Form(forms.Model):\n    pass\n",
  ].join("\n"),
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
  each(["Update `Leaflet.js` to 2."], ["MINOR missing-file Leaflet.js"]);
  each(["Update `Login.js`."], ["MAJOR missing-file Login.js"], async (plan) =>
    (await checkerFor(createRepo({ "web/Header.js": "\n" }))).check(plan),
  );
  each(["Modify `src/Pay.js`."], ["BLOCKER missing-file src/Pay.js"]);
  each(["Modify `PaymentForm.js`."], ["BLOCKER missing-file PaymentForm.js"]);
});

describe("a doubting word about something else", () => {
  each(
    [
      "Fix the missing export in `src/pay.js`",
      "Extend the example in `src/pay.js`",
      "Update the optional fields in `src/pay.js`.",
      "Fix totals that do not round in `src/pay.js`.",
      "Rewrite the suggested retry loop in `src/pay.js`.",
      "Update `src/pay.js` with optional rates.",
    ],
    REPORTED("missing-file src/pay.js"),
  );
});

describe("a doubt reaches only its clause, or a section of non-goals", () => {
  each(
    [
      "# Upstream merge\n\nModify `src/pay.js`",
      "## Sync with upstream\n\nModify `src/pay.js`",
      "## Upstream errors\n\n- Edit `src/pay.js`",
      "### Task 1: Handle out-of-scope keys\n\nModify `src/pay.js`",
      "## Reject non-goal events\n\nModify `src/pay.js`",
      "## Count open questions per user\n\nUpdate `src/pay.js`",
      "Never run `cargo new`.\n\nModify `src/pay.js`",
      "Do not use `rails generate` here.\n\nModify `src/pay.js`",
      "Don't forget to update `src/pay.js`.",
      "We retry, so delete the loop in `src/pay.js`.",
      "We cannot cache this, so update `src/pay.js`.",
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

describe("a file that the plan is not sure of blocks nowhere in it", () => {
  each(
    ["(path may differ, grep first)", "(or similar)", "if it exists"].map(
      (doubt) => `## Files\n- Modify: \`src/pay.js\`\n## Task 1\n- Modify: \`src/pay.js\` ${doubt}`,
    ),
    ["MAJOR missing-file src/pay.js"],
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

describe("a name in a script that is missing too does not block", () => {
  const step = (paths, place = "") =>
    `## Task 1\n${paths.map((path) => `- Modify: \`${path}\`\n`).join("")}\nChange the existing \`fetchRate()\`${place}.`;
  const ofName = async (plan) => (await check(plan)).filter((finding) => finding.includes("fetchRate"));
  each([step(["bin/rates"])], ["MAJOR missing-symbol fetchRate"], ofName);
  each(
    [step(["src/billing"]), step(["bin/rates", "src/cart.js"]), step(["bin/rates"], " in `src/cart.js`")],
    ["BLOCKER missing-symbol fetchRate"],
    ofName,
  );
});

describe("a case that a test covers edits nothing", () => {
  each(
    ["- changed `_shared/unused.ts` returns an empty set.", "A modified `lib/a.js` triggers a build."],
    [],
  );
  each(["- Modified `src/pay.js` to add tax."], NO_FILE);
});

describe("a signature may be a new function's, unless the sentence takes it for granted", () => {
  each(["Promote it: generic `fetchRate(region)` at last."], ["MINOR missing-symbol fetchRate"]);
  each(
    [
      "Call `fetchRate(region)`.",
      "`fetchRate(region)` returns the rate.",
      "Promote it: generic `fetchRate()` at last.",
    ],
    ["MAJOR missing-symbol fetchRate"],
  );
});

describe("an unknown tag, or a character inside a word, negates nothing", () => {
  each(
    [
      "<tag> is a placeholder.\n\nModify `src/pay.js`",
      "<output> goes to the log.\n\nModify `src/pay.js`",
      "<done>\n\n- Edit `src/pay.js`",
      "为不同用户修改 `src/pay.js`",
      "针对不合法的输入更新 `src/pay.js`",
      "为了不断重试，编辑 `src/pay.js`",
    ],
    NO_FILE,
  );
});

describe("a call that the plan takes for granted", () => {
  each(
    [
      "`fetchRate()` already caches this",
      "the client already has `fetchRate()`",
      "Add a branch in `fetchRate()`",
      "`src/cart.js` - `fetchRate()` (line 2): calls the bank",
      "Today `fetchRate()` throws on a timeout.",
      "Pass the region to `fetchRate()`.",
      "The total is rounded before `fetchRate()` runs.",
      "Throttle `fetchRate()`.",
      "Call the existing `fetchRate()` from `placeOrder()`.",
      "Add a call to `fetchRate()`.",
      "On a miss it falls back to `fetchRate()`.",
      "Do not log the token in `fetchRate()`.",
      "Remove the log writes in `fetchRate()`.",
      "Time the writes in `fetchRate()`.",
      "Wrap the app's own `fetchRate()`.",
      "把 `fetchRate()` 替换成新的实现",
      "Extend `fetchRate()` with optional fields.",
    ],
    REPORTED("missing-symbol fetchRate"),
  );
  each(
    [
      "Add `fetchRate()`. Then add a branch in `fetchRate()`.",
      "There is no `fetchRate()` yet.",
      "1. Extend `src/cart.js` with `fetchRate()`.\n2. Import `fetchRate()` from `src/cart.js`.",
      "`src/cart.js` gains `fetchRate()`.",
      "We need a `fetchRate()` in `src/cart.js`. `placeOrder()` then calls `fetchRate()`.",
      "Change `cartTotal()` to delegate to a private `sumLines()`.",
      "Pull the loop out of `cartTotal()` as `sumLines()`.",
      "Do not add `fetchRate()`.",
      "Then run `feat(cart): add tax (EU)` through the linter.",
      "Validate it with zod's `safeParse()`.",
      "`structuredClone()` already copies it, as does `Object.groupBy()`.",
    ],
    [],
  );
  each(["Do not add `fetchRate()`. Call the existing `fetchRate()`."], REPORTED("missing-symbol fetchRate"));
  each(
    [
      "- `src/pay.js` — `fetchRate()` returning the rate",
      "In the Android app (`Pay.java`), `fetchRate()` is called first.",
    ],
    expect.not.arrayContaining([expect.stringMatching(/^(BLOCKER|MAJOR)/)]),
  );
  each(
    ["Inject `fetchRate()`, then `roundRate()` and narrower `cachedRate()`."],
    ["fetchRate", "roundRate", "cachedRate"].map((name) => `MINOR missing-symbol ${name}`),
  );
  each(
    ["## Design\n- `fetchRate()` asks the bank.\n## Task 1\nCreate `src/pay.js`."],
    ["MINOR missing-symbol fetchRate"],
  );
  each(
    ["Use `safeParse()` in `src/cart.js`.", "Switch to `safeParse()` in `src/cart.js`."],
    ["MINOR missing-symbol safeParse"],
  );
  each(
    ["1. Put the logic in `fetchRate()`.\n2. Import `fetchRate()` from `src/cart.js`."],
    ["MAJOR missing-symbol fetchRate"],
  );
  each(
    ["## Task 1\n- Modify: `src/pay.js`\n\nAdd a branch in `fetchRate()`."],
    [...NO_FILE, "MINOR missing-symbol fetchRate"],
  );
  each(["zod already does this in `safeParse()`."], ["MINOR missing-symbol safeParse"]);
  each(["The existing `basket.cartTotl()` sums it."], ["MINOR missing-symbol basket.cartTotl"]);
});

describe("a listed file whose lines then change", () => {
  each(
    [
      "**File**: src/pay.js\n\n**Changes**:\n- Lines 10-14: round the rate",
      "**File**: `src/pay.js`\n**Lines**: 10-14",
      `### \`src/pay.js\`\n\nBefore:${fence("const rate = 1;")}`,
      `**File**: \`src/pay.js\`${fence("-const rate = 1;\n+const rate = 2;", "diff")}`,
      "**File**: `src/pay.js`\n**Changes**: Replace the existing retry loop",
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

describe("what is gone already, or may be", () => {
  each(
    [
      "An earlier change moved the rates and removed `fetchRate()`.",
      "Add to the existing tests or create `src/cart.js`.",
      "Modify `src/cart.js`. The test at line 252 of cart specs must pass.",
    ],
    [],
  );
  each(["Update `MEMORY.md`."], ["MINOR missing-file MEMORY.md"]);
  each(
    ["Remove `fetchRate()` and `roundRate()`."],
    ["MINOR missing-symbol fetchRate", "MINOR missing-symbol roundRate"],
  );
  each(["Remove `fetchRate()` and `cartTotal()`."], ["MAJOR missing-symbol fetchRate"]);
});

describe("a line citation alone never blocks", () => {
  each(["The report starts with `src/pay.js:1-85`."], ["MAJOR missing-file src/pay.js"]);
  each(["The report starts with `src/bookings/pay.js:1-85`."], ["MINOR missing-file src/bookings/pay.js"]);
});

describe("a verb of making reaches only the place of what is made", () => {
  each(
    [
      "Add a filter at the call site in `src/pay.js`.",
      "Add a row after the total in `src/pay.js`.",
      "Output it in the same format as `src/pay.js`.",
      "It builds with the linker (configured in `src/pay.js`).",
    ],
    ["MINOR missing-file src/pay.js"],
  );
  each(["Write tests for the parser in `src/pay.test.js`.", "Implement the client in `src/pay.js`."], []);
});

describe("a method belongs to its own type, or to an ancestor", () => {
  const stateOf = async (plan) => (await facts(plan)).references;
  test.each(["The existing `Cart.Refresh()`", "Call `(*Base).Total()`.", "Update `Person#promote()`."])(
    "%j is refuted",
    async (plan) => expect(await stateOf(plan)).toEqual({ confirmed: 0, refuted: 1, unchecked: 0 }),
  );
  test.each(["The existing `Session.Refresh()`", "Call `Cart.Save()`.", "Update `Admin.rename()`."])(
    "%j is confirmed",
    async (plan) => expect(await stateOf(plan)).toEqual({ confirmed: 1, refuted: 0, unchecked: 0 }),
  );
  test("an ancestor outside the repository leaves it unchecked", async () =>
    expect(await stateOf("Call `Form.rename()`.")).toEqual({ confirmed: 0, refuted: 0, unchecked: 1 }));
});

describe("a ticked item is read the same when it is wrapped", () => {
  each(
    [
      "- [x] For the new rates, modify `src/pay.js`",
      "- [x] For the new rates,\n  modify `src/pay.js`",
      "1. [X] T004 Rates, as\n   agreed:\n   update `src/pay.js`",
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

describe("a path in a workspace package", () => {
  test.each([
    "Modify `@acme/ui/src/button.tsx`.",
    "Reuse the existing `Button()` from `@acme/ui/src/button.tsx`.",
    "- Update: @acme/forms/field.ts",
  ])("%j is confirmed", async (plan) =>
    expect((await facts(plan)).references).toMatchObject({ refuted: 0, unchecked: 0 }),
  );
  each(["Modify `@acme/ui/src/slider.tsx`."], REPORTED("missing-file .*slider.tsx"));
});
