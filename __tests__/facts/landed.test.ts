import { describe, expect, test } from "vitest";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { call, scriptedModel, submit } from "../support/model-server.ts";
import { createRepo, SHOP } from "../support/repo.ts";
import { cliJson } from "../support/run.ts";

const OLD = { "src/flat.js": "export function flat_rate() {}\n" };
const PLAN = `# Tax

1. Create \`src/tax.js\`.
2. Create \`src/rates.js\`.
3. Modify \`src/flat.js\`: move the existing \`flat_rate()\` into the rates.
`;
const WORK = [
  { "src/tax.js": "export const tax = 1;\n" },
  { "src/rates.js": "export const rates = [];\n", "src/flat.js": null },
];

function planAfter(commits, plan = PLAN, repo = createRepo({ ...SHOP, ...OLD })) {
  const before = repo.git("rev-parse", "HEAD");
  for (const files of commits) repo.commit(files);
  repo.branch().commit({ "plans/tax.md": plan });
  return { repo, before };
}
const check = ({ repo }) => cliJson(repo, ["check", "--base", "main"]);

describe.concurrent("a plan that is committed after its work", () => {
  test("is checked against the tree from before that work, and says so", async () => {
    const setup = planAfter([WORK[0], { "README.md": "Shop\n" }, WORK[1]]);
    const { review, findings, report } = await check(setup);
    expect([review.landed, review.baseline, findings]).toEqual([true, setup.before, []]);
    expect(renderMarkdown(report).split("<details>")[0]).toContain("is already in the repository");
  });

  test("is not faulted for removing a name that a late commit removed, only one that was never there", async () => {
    const plan = (name) => `# Tidy\n\n1. Modify \`src/flat.js\`.\n2. Remove \`${name}()\`.\n`;
    const found = async (name) =>
      (await check(planAfter([{ "src/flat.js": "export {};\n" }], plan(name)))).findings;
    expect([await found("flat_rate"), await found("round_up")]).toEqual([
      ["MINOR missing-symbol flat_rate"],
      ["MAJOR missing-symbol round_up"],
    ]);
  });

  test("is faulted for changing a name that a late commit removed", async () => {
    const plan = "1. Modify the existing `flat_rate()` in `src/flat.js`.\n2. Remove `flat_rate()`.\n";
    const { findings } = await check(planAfter([{ "src/flat.js": "export {};\n" }], plan));
    expect(findings).toEqual(["MAJOR missing-symbol flat_rate"]);
  });

  test("still blocks on a name that was never there", async () => {
    const { findings } = await check(planAfter(WORK, `${PLAN}4. Call the existing \`migrate_schema()\`.\n`));
    expect(findings).toEqual(["BLOCKER missing-symbol migrate_schema"]);
  });

  test("does not block on what the work may have removed, where history lacks that tree", async () => {
    const { review, report } = await check(
      planAfter([], PLAN, createRepo({ ...SHOP, ...WORK[0], "src/rates.js": "\n" })),
    );
    expect([review.landed, report.verdict]).toEqual([true, "GO-WITH-CHANGES"]);
  });

  test("is noticed by its pasted code, and by what it deletes", async () => {
    const code =
      "export function cartTotal(items) {\n  const net = sumOfPrices(items);\n  return withTaxAdded(net);\n}\n";
    const plan = `# Tax\n\n1. Modify \`src/cart.js\`:\n\n\`\`\`js\n${code}\`\`\`\n\n2. Delete \`src/flat.js\`.\n`;
    const setup = planAfter([{ "src/cart.js": code, "src/flat.js": null }], plan);
    const { review, findings } = await check(setup);
    expect([review.baseline, findings]).toEqual([setup.before, []]);
  });

  test("is noticed by its new files, even if its pasted code was rewritten on the way", async () => {
    const block = (name) =>
      `\n\`\`\`js\n${[1, 2, 3].map((n) => `const ${name}${n} = drafted();\n`).join("")}\`\`\`\n`;
    const setup = planAfter(WORK, PLAN + ["one", "two", "three"].map(block).join(""));
    expect((await check(setup)).review.baseline).toBe(setup.before);
  });

  test("tells the reviewer, whose tools show the earlier tree", async () => {
    const { adapter, setups, requests } = scriptedModel([call("read", { path: "src/flat.js" }), submit()]);
    await cliJson(planAfter(WORK).repo, ["review", "--base", "main"], setups.openai.env, { adapter });
    expect(requests[0].last).toContain("work has already been committed");
    expect(requests[1].results[0]).toContain("flat_rate");
  });

  const HELPERS = ["parse", "format"].map(
    (name) =>
      `export function ${name}Money(text) {\n  const ${name}d = text.trim();\n  return Number(${name}d);\n}\n`,
  );
  const BLOCKS = HELPERS.map((code) => `\n\`\`\`js\n${code}\`\`\`\n`).join("");
  const WITH_HELPERS = [{ "src/util.js": HELPERS.join("") }];
  test.each([
    [
      "it moves code to a file that is not there",
      WITH_HELPERS,
      `# Move\n\n1. Create \`src/money.js\`:\n${BLOCKS}`,
    ],
    [
      "it pastes the code that it is to change",
      WITH_HELPERS,
      `# Log\n\n1. Modify \`src/util.js\` to log in:\n${BLOCKS}`,
    ],
    [
      "another package has files of the same names",
      [{ "web/src/tax.js": "1\n", "web/src/rates.js": "1\n" }],
      PLAN,
    ],
    ["none of its work is there", [], PLAN],
    ["one file of two is there", [WORK[0]], PLAN],
    ["it deletes only what never was", [], "# Tidy\n\n1. Delete `src/a.js`.\n2. Delete `src/b.js`.\n"],
  ])("is not assumed when %s", async (_, commits, plan) => {
    expect((await check(planAfter(commits, plan))).review.landed).toBeUndefined();
  });
});
