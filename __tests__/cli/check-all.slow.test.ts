import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { createRepo, git, SHOP, tempFolder } from "../support/repo.ts";
import { cli, cliJson, summarize } from "../support/run.ts";

const EDIT = "1. Modify `src/retry.js`.\n";

/** The findings by plan, after a commit for each of `changes`. */
async function checkAll(...changes) {
  const repo = createRepo();
  for (const files of changes) repo.commit(files);
  const { report } = await cliJson(repo, ["check", "--all"]);
  expect(report.verdict).not.toBe("INCOMPLETE");
  return Object.fromEntries(report.reviews.map(({ plan, findings }) => [plan, summarize(findings)]));
}

test.concurrent("only what held when the plan was merged is stale, also after a move and an edit", async () => {
  const plan = `${EDIT}2. Call the existing \`placeOrder()\`.\n3. Modify \`src/never.js\`.\n4. Run \`npm run test:unit\`.\n`;
  const later = { "src/retry.js": null, "src/checkout.js": "export {};\n", "package.json": '{"scripts":{}}' };
  expect(
    await checkAll({ "plans/a.md": plan }, later, { "plans/a.md": null, "plans/b.md": `${plan}\nSoon.\n` }),
  ).toEqual({
    "plans/b.md": [
      "MAJOR missing-file src/retry.js",
      "MAJOR missing-symbol placeOrder",
      "MAJOR missing-script test:unit",
    ],
  });
});

test.concurrent("what a plan's own steps changed is not stale, but what its open steps need is", async () => {
  const plan = [
    "- [x] Modify `src/checkout.js`.",
    "- [ ] Read the existing `retryPayment()`.",
    "- [ ] Delete `src/retry.js`.",
    "- [ ] Create `src/tax.js`.",
    "- [ ] Create `src/rates.js`.",
    "- [ ] Create `src/regions.js`.",
    "- [ ] Modify `src/cart.js`.",
  ].join("\n");
  const later = {
    "src/checkout.js": null,
    "src/retry.js": null,
    "src/tax.js": "tax();\n",
    "src/cart.js": null,
  };
  expect(await checkAll({ "plans/a.md": plan }, later)).toEqual({
    "plans/a.md": ["MAJOR missing-file src/cart.js"],
  });
});

test.concurrent("finished plans stay quiet, even if their work was undone later", async () => {
  const plans = {
    "plans/ticked.md": "- [x] Modify `src/retry.js`.\n",
    "plans/done/old.md": EDIT,
    "plans/marked.md": `# Retry\n\n**Status:** ✅ Complete\n\n${EDIT}`,
    "plans/todos.md": `---\ntodos:\n  - id: a\n    status: completed\n---\n${EDIT}`,
    "plans/01-PLAN.md": EDIT,
    "plans/01-SUMMARY.md": "Status: done\n",
    "plans/landed.md": `${EDIT}2. Create \`src/a.js\`.\n3. Create \`src/b.js\`.\n`,
    "plans/open.md": `Status: not done\n\n${EDIT}`,
    "plans/partly.md": `Status: implemented in part, step 2 pending\n\n${EDIT}`,
  };
  const undone = { "src/a.js": null, "src/b.js": null, "src/retry.js": null };
  expect(await checkAll(plans, { "src/a.js": "a();\n", "src/b.js": "b();\n" }, undone)).toEqual({
    "plans/open.md": ["MAJOR missing-file src/retry.js"],
    "plans/partly.md": ["MAJOR missing-file src/retry.js"],
  });
});

test.concurrent("a name that the plan replaces may go, and lines that moved are MINOR", async () => {
  const plan = [
    "1. Replace the existing `retryPayment()` with a queue.",
    "2. Change `placeOrder()` to `submitOrder()`.",
    "3. Modify `src/long.js:40`.",
  ].join("\n");
  const later = { "src/retry.js": "queue();\n", "src/checkout.js": "pay();\n", "src/long.js": "a();\n" };
  const found = await checkAll({ "src/long.js": "a();\n".repeat(50) }, { "plans/a.md": plan }, later);
  expect(found).toEqual({ "plans/a.md": [expect.stringMatching(/^MINOR line-out-of-range/)] });
});

test.concurrent("a plan that only edits is already implemented if its code came with it or followed", async () => {
  const code =
    "const rate = rateFor(order.region);\nconst tax = rate * order.total;\ncharge(order.id, tax);\n";
  const edits = `${EDIT}2. Modify \`src/cart.js\`.\n`;
  const found = await checkAll(
    { "plans/with.md": edits, "src/retry.js": "again();\n", "src/cart.js": "sum();\n" },
    { "plans/before.md": `${EDIT}\n\`\`\`js\n${code}\`\`\`\n`, "plans/open.md": edits },
    { "src/retry.js": code, "src/cart.js": "total();\n" },
    { "src/retry.js": null },
  );
  expect(found).toEqual({ "plans/open.md": ["MAJOR missing-file src/retry.js"] });
});

test.concurrent("once work has started, only ticks show that a step is still open", async () => {
  const steps = ["Create `src/a.js`", "Create `src/b.js`", "Create `src/c.js`", "Modify `src/retry.js`"];
  const plan = steps.map((step) => `- [ ] ${step}.\n`).join("");
  const plans = {
    "plans/ticks.md": plan.replace("[ ]", "[x]"),
    "plans/none.md": plan.replaceAll(/[bc]\./g, "other-$&"),
  };
  expect(await checkAll(plans, { "src/a.js": "a();\n", "src/retry.js": null })).toEqual({
    "plans/none.md": ["MINOR missing-file src/retry.js"],
    "plans/ticks.md": ["MAJOR missing-file src/retry.js"],
  });
});

test.concurrent.each([
  [
    "a box that is marked as begun",
    { "plans/a.md": "- [x] Modify `src/cart.js`.\n- [~] Modify `src/retry.js`.\n" },
  ],
  ["a status that counts its steps", { "plans/a.md": `Status: Complete: 2/5\n\n${EDIT}` }],
  ["one ticked box that is no step", { "plans/a.md": `- [x] Spec approved\n\n${EDIT}` }],
  [
    "a summary that says it is blocked",
    { "plans/01-PLAN.md": EDIT, "plans/01-SUMMARY.md": "---\nstatus: blocked\n---\n" },
  ],
])("a plan with %s is unfinished", async (_, plans) => {
  const found = await checkAll(plans, { "src/retry.js": null });
  expect(found[Object.keys(plans)[0]]).toEqual(["MAJOR missing-file src/retry.js"]);
});

test.concurrent("it says how far it has got", async () => {
  const plans = Array.from({ length: 3 }, (_, index) => [`plans/${index}.md`, EDIT]);
  const { stderr } = await cli(createRepo({ ...SHOP, ...Object.fromEntries(plans) }), ["check", "--all"]);
  expect(stderr).toMatch(/3 of 3/);
});

test.concurrent.each([
  ["a deleted file", EDIT, "1. Delete `src/retry.js`.\n", ["src/retry.js"], []],
  ["a moved file", EDIT, "1. Move `src/retry.js` to `src/again.js`.\n", ["src/retry.js"], []],
  [
    "a function",
    "1. Call the existing `retryPayment()`.\n",
    "1. Remove `retryPayment()`.\n",
    ["retryPayment"],
    [],
  ],
  ["one new file", "1. Create `src/tax.js`.\n", "1. Create `src/tax.js`.\n", ["src/tax.js"], ["src/tax.js"]],
  ["a folder in a setting", EDIT, "1. Drop `src/` from `files` to shrink the tarball.\n", [], []],
  ["two edits", EDIT, EDIT, [], []],
  ["a known order", EDIT, "After a.md:\n\n1. Delete `src/retry.js`.\n", [], []],
  ["a ticked edit", "- [x] Modify `src/retry.js`.\n- [ ] Test.\n", "1. Delete `src/retry.js`.\n", [], []],
])("collisions over %s", async (_, a, b, ofA, ofB) => {
  const findings = (subjects) => subjects.map((subject) => `MAJOR plan-collision ${subject}`);
  expect(await checkAll({ "plans/a.md": a, "plans/b.md": b })).toEqual({
    "plans/a.md": findings(ofA),
    "plans/b.md": findings(ofB),
  });
});

test.concurrent("a design does not collide with its own plan", async () => {
  const create = "1. Create `src/tax.js`.\n";
  expect(await checkAll({ "plans/tax-design.md": create, "plans/tax-plan.md": create })).toEqual({
    "plans/tax-design.md": [],
    "plans/tax-plan.md": [],
  });
});

test.concurrent("the working tree counts, and a shallow clone is never a pass", async () => {
  const repo = createRepo({ ...SHOP, "plans/a.md": EDIT });
  expect((await cli(repo, ["check", "--all"])).stdout).toBe(
    "GO (facts only): no plan has gone stale, and none collide\nChecked 1 unfinished plan.\n",
  );
  repo.write({ "src/retry.js": null });
  const stale = await cli(repo, ["check", "--all", "--fail-on", "changes"]);
  expect([stale.code, stale.stdout]).toEqual([1, expect.stringContaining("has gone stale since")]);

  repo.commit();
  const shallow = { dir: tempFolder() };
  git(shallow.dir, "clone", "--depth=1", pathToFileURL(repo.dir).href, ".");
  const { code, stdout } = await cli(shallow, ["check", "--all"]);
  expect([code, stdout]).toEqual([2, expect.stringContaining("--unshallow")]);
});

test.concurrent.each([[["plans/a.md"]], [["--base", "main"]]])("--all is refused with %j", async (args) => {
  const { code, stderr } = await cli(createRepo(), ["check", "--all", ...args]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("--all")]);
});
