import { describe, expect, test } from "vitest";
import { branchWith, PLAN, statusesIn, verify, WORK } from "../support/implementation.ts";
import { SHOP } from "../support/repo.ts";
import { cli } from "../support/run.ts";

const CODE = "export const rate = 0.2;\n";
const TEST = { "test/rename.test.js": CODE };
const planOf = (steps) => `# Tax\n\n${steps.map((step, index) => `${index + 1}. ${step}\n`).join("")}`;

async function outcomeOf(steps, changes, base = {}) {
  const run = await verify(branchWith(changes, { plan: planOf([steps].flat()), base }));
  return { statuses: statusesIn(run), findings: run.findings, reason: run.review.steps[0].reason };
}

describe.concurrent("a file that a test makes as it runs", () => {
  test.each([
    "Add a test that creates `Foo.md` as a fixture.",
    "Add a test that creates a new file `Foo.md` and renames it.",
    "The test creates `src/sample.js`, then runs the linter.",
    "Test renaming: create `Foo.md`, type a title, and expect `Bar.md`.",
    "Create `settings.json` in a temp dir.",
    "Try it\n\n   | Scenario | Expected |\n   |---|---|\n   | Click + | New file `Foo.md` |",
  ])("is not missed: %s", async (step) => {
    expect(await outcomeOf(step, TEST)).toMatchObject({ statuses: ["unverifiable"], findings: [] });
  });

  test.each([
    ["Create `test/fixtures/Foo.md` as a fixture.", "MINOR test-not-written test/fixtures/Foo.md"],
    [
      "Cover renaming:\n   - Create `notes/Foo.md`\n   - Rename the note",
      "MINOR file-not-created notes/Foo.md",
    ],
    ["Add tests, and create `TESTING.md`.", "MAJOR file-not-created TESTING.md"],
    ["Create `Foo.md`.", "MAJOR file-not-created Foo.md"],
  ])("is told from a promised one: %s", async (step, finding) => {
    expect((await outcomeOf(step, TEST)).findings).toEqual([finding]);
  });
});

describe.concurrent("a file that a later step moves", () => {
  const CREATE = "Create `src/tax/rates.js`.";
  test.each([
    ["Move `src/tax/rates.js` to `lib/rates.js`.", "lib/rates.js"],
    ["Move it to `lib/`.", "lib/rates.js"],
    ["Rename the file to `src/tax/vat.js`.", "src/tax/vat.js"],
    ["Move `src/tax/` to `lib/tax/`.", "lib/tax/rates.js"],
    ["Relocate the rates module to `lib/rates.js`.", "lib/rates.js"],
    ["Tidy up:\n   ```sh\n   git mv src/tax/rates.js lib/vat.js\n   ```", "lib/vat.js"],
  ])("is not missed: %s", async (move, path) => {
    expect((await outcomeOf([CREATE, move], { [path]: CODE })).findings).toEqual([]);
  });

  test.each([
    [
      "Move `src/retry.js` to `lib/retry.js`.",
      { "src/retry.js": null, "lib/retry.js": SHOP["src/retry.js"] },
    ],
    ["Move the rounding from `src/tax/rates.js` to `lib/other.js`.", { "lib/other.js": CODE }],
  ])("is missed if it is in neither place: %s", async (move, changes) => {
    expect((await outcomeOf([CREATE, move], changes)).findings).toEqual([
      "MAJOR file-not-created src/tax/rates.js",
    ]);
  });
});

describe.concurrent("a test with another name", () => {
  const python = (name) => ({ "tests/test_tax.py": `def ${name}():\n    assert tax(1) == 2\n` });
  test.each([
    ["Create `test/tax-rate.test.js`.", { "test/tax-rates.test.js": CODE }],
    ["Create `test/tax.test.js`.", { "src/tax.spec.ts": CODE }],
    ["Tax\n   - Test: `test/tax-rate-lookup.test.js`", { "test/unit/tax-rate.test.js": CODE }],
  ])("is no finding: %s", async (step, changes) => {
    expect(await outcomeOf(step, changes)).toMatchObject({ statuses: ["deviated"], findings: [] });
  });

  test.each([
    ["Create `test/tax.test.js`.", TEST, "MAJOR test-not-written test/tax.test.js"],
    ["Create `test/tax.test.js`.", { "specs/tax-api.js": CODE }, "MAJOR test-not-written test/tax.test.js"],
    [
      "Create `test/e2e/tax.spec.js`.",
      { "test/tax.test.js": CODE },
      "MAJOR test-not-written test/e2e/tax.spec.js",
    ],
    [
      "Create `test/tax.test.js`.",
      { "test/tax.spec.js": "// TODO\n" },
      "MAJOR test-not-written test/tax.test.js",
    ],
    [
      "Create the function `test_tax_rounds_down()`.",
      WORK[0],
      "MAJOR symbol-not-created test_tax_rounds_down",
    ],
    [
      "Create the function `test_tax_rounds_down()`.",
      python("test_tax_is_rounded_down"),
      "MINOR symbol-not-created test_tax_rounds_down",
    ],
  ])("is told from another test: %s", async (step, changes, finding) => {
    expect((await outcomeOf(step, changes)).findings).toEqual([finding]);
  });
});

describe.concurrent("code that lies in another file than the planned one", () => {
  const added = (text) => ({ "src/cart.js": `${SHOP["src/cart.js"]}${text}\n` });
  test.each([
    ["src/tax-tab.jsx", "function TaxTab() {}", "deviated", "MINOR"],
    ["src/VatRate.js", "export class VATRate {}", "deviated", "MINOR"],
    ["src/tax_table.js", "const TaxTable = new Map();", "deviated", "MINOR"],
    ["src/tax-table.js", 'const TaxTable = require("./tax-table.js");', "missing", "MAJOR"],
    ["src/tax.js", "class Tax {}", "missing", "MAJOR"],
    ["src/tax-table.js", "// class TaxTable comes later", "missing", "MAJOR"],
  ])("%s, with %s", async (path, text, status, severity) => {
    expect(await outcomeOf(`Create \`${path}\`.`, added(text))).toMatchObject({
      statuses: [status],
      findings: [`${severity} file-not-created ${path}`],
    });
  });
});

test.concurrent("a step that promises the absence of a name is not required to have it", async () => {
  const steps = [
    "Modify `src/cart.js` so that no `CODEX_HOME` is read.",
    "Add no `CODEX_HOME` variable.",
    "Add `roundCents()` if needed.",
    "Create `scratch.js` to try it, then delete it.",
  ];
  expect((await outcomeOf(steps, { "src/cart.js": CODE })).findings).toEqual([]);
});

test.concurrent.each([
  "T043 Run E2E tests: `./scripts/e2e.sh`",
  "T036 [P] Run E2E tests: ./scripts/e2e.sh (some failed before)",
  "Re-run the test: `scripts/e2e.sh`",
])("a script that a ticked step runs need not change: %s", async (step) => {
  const [plan, base] = [`# Tax\n\n- [ ] ${step}\n`, { "scripts/e2e.sh": "true\n" }];
  const run = await verify(branchWith({ ...WORK[0], [PLAN]: plan.replace("[ ]", "[x]") }, { plan, base }));
  expect([statusesIn(run), run.findings]).toEqual([["unverifiable"], []]);
});

describe.concurrent("a file without its content", () => {
  test.each([
    ["src/tax.js", "// TODO\n", "holds only a placeholder", "MAJOR"],
    ["src/tax.js", "", "is empty", "MAJOR"],
    ["src/todo.js", "/*\n * FIXME: write this\n */\nexport {};\n", "holds only a placeholder", "MAJOR"],
    [
      "src/tax.js",
      'export function tax() {\n  throw new Error("not implemented");\n}\n',
      "holds only a placeholder",
      "MAJOR",
    ],
    ["src/tax.py", "def tax(amount):\n    pass  # todo\n", "holds only a placeholder", "MAJOR"],
    [
      "src/tax.py",
      'def tax():\n    """The rate."""\n    raise NotImplementedError\n',
      "holds only a placeholder",
      "MAJOR",
    ],
    ["docs/tax.md", "# Tax\n\nTBD\n", "holds only a placeholder", "MAJOR"],
    ["src/tax.go", "// The rates.\npackage tax\n", "holds no code", "MINOR"],
  ])("%s with %j is not done", async (path, content, predicate, severity) => {
    expect(
      await outcomeOf(`Create \`${path}\`, which gives 0 for an empty cart.`, { [path]: content }),
    ).toEqual({
      statuses: ["missing"],
      findings: [`${severity} file-not-created ${path}`],
      reason: `\`${path}\` ${predicate}`,
    });
  });

  test.each([
    ["Create `src/tax/__init__.py`.", "src/tax/__init__.py", ""],
    ["Create `data/.gitkeep`.", "data/.gitkeep", ""],
    ["Create `src/env.d.ts`.", "src/env.d.ts", '/// <reference types="vite/client" />\n'],
    ["Create `src/setup.js`.", "src/setup.js", 'import "./cart.js";\n'],
    ["Create `docs/tax.md`.", "docs/tax.md", "# TODO\n\nThe rate is 20%.\n"],
    ["Create `src/tax.js`.", "src/tax.js", `// TODO: more rates\n${CODE}`],
    [
      "Create `src/tax.js`.",
      "src/tax.js",
      "// TODO: translate\nfunction fail(m) {\n  throw new Error(m);\n}\n",
    ],
    ["Create `src/tax.js` as a stub.", "src/tax.js", "// TODO\n"],
    ["Create `src/tax.js` (empty for now).", "src/tax.js", ""],
    ["Create `src/tax.js`:\n   ```js\n   // TODO: rates\n   ```", "src/tax.js", "// TODO: rates\n"],
  ])("%s is done with %s as %j", async (step, path, content) => {
    expect(await outcomeOf(step, { [path]: content })).toMatchObject({ statuses: ["done"], findings: [] });
  });

  const marked = { "src/cart.js": `${SHOP["src/cart.js"]}// TODO: roundTotal\n` };
  test.each([
    ["Modify `src/cart.js` to round.", marked, "missing", "`src/cart.js` gains only a TODO comment"],
    ["Add the function `roundTotal()`.", marked, "missing", "`roundTotal` was not added"],
    ["Modify `src/cart.js` to add a TODO about rounding.", marked, "done", "`src/cart.js` is in the diff"],
    [
      "Create `src/tax.js` and `src/vat.js`.",
      { ...WORK[0], "src/vat.js": "\n" },
      "partial",
      "`src/vat.js` is empty",
    ],
  ])("%s", async (step, changes, status, reason) => {
    expect(await outcomeOf(step, changes)).toMatchObject({ statuses: [status], reason });
  });
});

describe.concurrent("when no step could be verified", () => {
  const NOTE = "No step could be verified, so this does not show that the plan was carried out.";
  test.each([
    [planOf(["Add tax.", "Round the total."]), "2 unverifiable"],
    ["# Tax\n\nCharge tax on each order.\n", "1 unverifiable"],
    [planOf(["Read `src/cart.js`.", "(Optional) Create `src/cache.js`."]), "1 unverifiable, 1 left"],
  ])("every format says so: %j", async (plan, counts) => {
    const repo = branchWith(WORK[0], { plan });
    const { review } = await verify(repo);
    expect([review.verdict, review.notes]).toEqual(["GO", [expect.stringContaining(NOTE)]]);
    for (const format of ["text", "markdown"]) {
      const { stdout } = await cli(repo, ["verify", PLAN, "--format", format]);
      expect(stdout.split("\n")[0]).toContain(`no step could be verified (${counts})`);
      expect(stdout.split("<details>")[0]).toContain(NOTE);
    }
  });

  test("one verified step is enough to leave that out", async () => {
    const repo = branchWith(WORK[0], { plan: planOf(["Create `src/tax.js`.", "Round the total."]) });
    expect((await cli(repo, ["verify", PLAN])).stdout).not.toMatch(/could be verified/);
  });
});

test.each([
  ["Verification", "MINOR"],
  ["Acceptance criteria", "MINOR"],
  ["Files", "MAJOR"],
])("a file that is promised outside the steps, under %s, is a %s", async (heading, severity) => {
  const plan = `# Tax\n\n## Steps\n\n1. Create \`src/tax.js\`.\n2. Test it.\n\n## ${heading}\n\nCreate a file \`order.json\` and run the shop on it.\n`;
  const { review } = await verify(branchWith(WORK[0], { plan }));
  expect(review.findings.map((finding) => `${finding.severity} ${finding.rule}`)).toEqual([
    `${severity} file-not-created`,
  ]);
});
