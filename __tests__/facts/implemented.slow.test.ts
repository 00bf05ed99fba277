import { describe, expect, test } from "vitest";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { scriptedModel, submit } from "../support/model-server.ts";
import { createRepo, PHANTOM_PLAN, SHOP } from "../support/repo.ts";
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
  for (const files of commits) repo.commit(files);
  repo.branch().commit({ "plans/tax.md": plan });
  return { repo };
}
const check = ({ repo }) => cliJson(repo, ["check", "--base", "main"]);

describe.concurrent("a plan that is committed after its work", () => {
  test("is checked against its own tree, says so, and does not block on what the work may have removed", async () => {
    const setup = planAfter(WORK);
    const { review, findings, report } = await check(setup);
    expect([review.landed, review.baseline, report.verdict]).toEqual([
      true,
      setup.repo.git("rev-parse", "HEAD"),
      "GO-WITH-CHANGES",
    ]);
    expect(findings).toContain("MAJOR missing-file src/flat.js");
    expect(renderMarkdown(report).split("<details>")[0]).toContain("already");
  });

  test("is checked against the merge base if that work is in the same change", async () => {
    const repo = createRepo({ ...SHOP, ...OLD }).branch();
    for (const files of [...WORK, { "plans/tax.md": PLAN }]) repo.commit(files);
    const { review, findings } = await check({ repo });
    expect([review.landed, review.baseline, findings]).toEqual([
      undefined,
      repo.git("rev-parse", "main"),
      [],
    ]);
  });

  test("is not faulted for lines and quotations that its work changed", async () => {
    const plan = `${PLAN.split("3.")[0]}3. Modify \`src/cart.js:90\`. Before:\n\n\`\`\`js\nconst total = flatRate(items);\n\`\`\`\n`;
    expect((await check(planAfter(WORK, plan))).findings).toEqual([]);
    expect((await check(planAfter([], plan))).findings).toHaveLength(2);
  });

  test("does not block on a name that it removes itself", async () => {
    const plan = "1. Modify the existing `flat_rate()` in `src/flat.js`.\n2. Remove `flat_rate()`.\n";
    const { findings } = await check(planAfter([{ "src/flat.js": "export {};\n" }], plan));
    expect(findings).toEqual(["MAJOR missing-symbol flat_rate"]);
  });

  test("tells the reviewer", async () => {
    const { adapter, setups, requests } = scriptedModel([submit()]);
    await cliJson(planAfter(WORK).repo, ["review", "--base", "main"], setups.openai.env, { adapter });
    expect(requests[0].last).toMatch(/work seems to be/);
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

test.concurrent("a new plan of which one test file exists is read against its own tree, and can block", async () => {
  const plan =
    "1. Create `src/tax.js`.\n2. Create `test/tax.test.js`.\n3. Call the existing `flat_rate()`.\n";
  const setup = planAfter([{ "test/tax.test.js": "check();\n" }, { "src/flat.js": null }], plan);
  const { review, findings } = await check(setup);
  expect([review.landed, review.baseline, findings]).toEqual([
    undefined,
    setup.repo.git("rev-parse", "HEAD"),
    ["BLOCKER missing-symbol flat_rate", "MINOR file-exists test/tax.test.js"],
  ]);
});

test.concurrent("several files to create that are there already make one note", async () => {
  const plan = ["cart", "retry", "a", "b", "c"].map((name) => `- Create: \`src/${name}.js\`\n`).join("");
  const { review, findings } = await check(planAfter([], plan));
  expect([findings, review.notes]).toEqual([[], [expect.stringMatching(/src\/cart.js.*src\/retry.js/)]]);
});

test.concurrent.each([
  ["only calls", "migrate_schema();\n", "NO-GO"],
  ["imports from the repository", 'import { migrate_schema } from "./cart.js";\n', "NO-GO"],
  ["imports from a library", 'import { migrate_schema } from "orm";\n', "GO"],
  ["defines", "export function migrate_schema() {}\n", "GO"],
])("a name that the change's own code %s", async (_, code, verdict) => {
  for (const commits of [
    [{ "src/up.js": code }, { "plans/tax.md": PHANTOM_PLAN }],
    [{ "src/up.js": code, "plans/tax.md": PHANTOM_PLAN }],
  ]) {
    const repo = createRepo().branch();
    for (const files of commits) repo.commit(files);
    expect((await check({ repo })).report.verdict).toBe(verdict);
  }
});

test.concurrent("a merged plan that loses the step which creates a file is read as a new plan would be", async () => {
  const [create, modify] = ["- Create: `src/tax.js`\n", "- Modify: `src/tax.js`\n"];
  const repo = createRepo({ ...SHOP, "plans/tax.md": create + modify }).branch();
  repo.commit({ "plans/tax.md": modify });
  expect((await check({ repo })).findings).toEqual(["BLOCKER missing-file src/tax.js"]);
});
