import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openWithoutCheckout, runAction, say } from "../support/action.ts";
import { scriptedModel, submit } from "../support/model-server.ts";
import { createRepo, SHOP, tempFolder } from "../support/repo.ts";
import { finding } from "../support/review.ts";
import { cli, cliJson } from "../support/run.ts";

const FOLDER = "openspec/changes/tax";
const [PROPOSAL, DESIGN, TASKS] = ["proposal", "design", "tasks"].map((name) => `${FOLDER}/${name}.md`);
const DOCUMENTS = {
  // An open fence and a section of non-goals must end with their document.
  [PROPOSAL]: "# Tax\n\n1. Refunds must be taxed too.\n\n## Non-goals\n\n- Currencies\n\n```js\n",
  [DESIGN]:
    "---\r\nstatus: draft\r\n---\r\nModify `src/tax.js`.\r\n\r\nCall the existing `migrate_schema()`.\r\n",
  [TASKS]: "- [ ] 1.1 Create `src/tax.js`.\n- [ ] 1.2 Modify `src/cart.js:240-260`.\n",
};
const configOf = (glob) => ({ ".github/plangate.yml": `plans: ["${glob}"]\n` });
const CONFIG = configOf("openspec/changes/*/");
const FOUND = [`BLOCKER ${DESIGN}:6`, `MAJOR ${TASKS}:2`];
const placesIn = ({ findings }) => findings.map(({ severity, file, line }) => `${severity} ${file}:${line}`);

function withChange(base = CONFIG, documents = DOCUMENTS) {
  const repo = createRepo({ ...SHOP, ...base }).branch();
  repo.commit(documents);
  return repo;
}

describe.concurrent("a folder is one plan, with each finding in its own document", () => {
  test.each([
    [CONFIG, []],
    [configOf("openspec/changes/*"), []],
    [{}, [FOLDER]],
    [{}, [`${FOLDER}/`, "--base", "main", "--head", "feature"]],
  ])("with %j and %j", async (config, args) => {
    const { report, review } = await cliJson(withChange(config), ["check", ...args]);
    expect([report.reviews.length, review.plan, placesIn(review)]).toEqual([1, FOLDER, FOUND]);
  });

  test.each(["text", "markdown", "sarif"])("as %s", async (format) => {
    const { stdout } = await cli(withChange(), ["check", "--format", format]);
    expect(stdout).toMatch(/design\.md(?::6|"[^}]*\}[^}]*"startLine": 6)/);
  });

  test("outside the repository", async () => {
    const other = withChange();
    const { review } = await cliJson(createRepo(), ["check", join(other.dir, FOLDER)]);
    expect(review.findings.map(({ file, line }) => `${file.split(/[\\/]/).at(-1)}:${line}`)).toEqual([
      "design.md:6",
      "tasks.md:2",
    ]);
  });

  test("in a replay, and among all plans", async () => {
    const repo = withChange();
    for (const args of [["replay"], ["check", "--all"]])
      expect((await cliJson(repo, args)).report.reviews.map(({ plan }) => plan)).toEqual([FOLDER]);
  });
});

describe.concurrent("a folder stays one plan", () => {
  test("in a dispute", async () => {
    const [repo, ledger] = [
      createRepo({ ...SHOP, ...DOCUMENTS }),
      ["--ledger", join(tempFolder(), "ledger")],
    ];
    const [{ id }] = (await cliJson(repo, ["check", FOLDER, ...ledger])).review.findings;
    expect((await cliJson(repo, ["dispute", id, "It is fine", ...ledger])).report.verdict).toBe("NO-GO");
  });

  test("in the pre-commit hook", async () => {
    expect(placesIn((await cliJson(withChange(), ["check", "--pre-commit", TASKS])).review)).toEqual(FOUND);
  });

  test("in a replay of documents that came one by one", async () => {
    const repo = createRepo({ ...SHOP, ...CONFIG });
    for (const [path, text] of Object.entries(DOCUMENTS)) repo.commit({ [path]: text });
    expect(placesIn((await cliJson(repo, ["replay"])).review)).toEqual(FOUND);
  });

  test("in a collision", async () => {
    const repo = createRepo({ ...SHOP, ...CONFIG });
    repo.commit({
      [PROPOSAL]: "# Tax\n\nDelete `src/retry.js`.\n",
      [TASKS]: "- [ ] Ship it.\n",
      "openspec/changes/wait/tasks.md": "- [ ] Modify `src/retry.js`.\n",
    });
    const { reviews } = (await cliJson(repo, ["check", "--all"])).report;
    expect(reviews.flatMap(({ findings }) => findings)[0].evidence[1]).toMatchObject({
      path: PROPOSAL,
      line: 3,
    });
  });
});

test.concurrent("new tasks are checked against today's code, though a merged design names the same file", async () => {
  const repo = createRepo({ ...SHOP, ...CONFIG });
  repo.commit({ [DESIGN]: "Modify `src/retry.js`.\n" });
  repo.commit({ "src/retry.js": null });
  repo.branch().commit({ [TASKS]: "- [ ] Modify `src/retry.js`.\n" });
  expect(placesIn((await cliJson(repo, ["check"])).review)).toEqual([`BLOCKER ${TASKS}:1`]);
});

test.concurrent("code is checked against a folder that has no tasks", async () => {
  const repo = withChange(CONFIG, {
    [PROPOSAL]: "Tax.\n",
    [DESIGN]: "Create `src/tax.js`.\n",
    "src/cart.js": "round();\n",
  });
  expect((await cliJson(repo, ["verify"])).report.reviews.map(({ plan }) => plan)).toEqual([DESIGN]);
});

test.concurrent("a named folder says which documents it leaves out", async () => {
  const repo = withChange({}, { "plans/design.md": "Tax.\n", "plans/vat.md": "VAT.\n" });
  expect((await cliJson(repo, ["check", "plans"])).review.notes).toEqual([expect.stringContaining("vat.md")]);
});

test.concurrent("the documents of a folder are found whatever the case of their names", async () => {
  const documents = {
    [`${FOLDER}/PLAN.md`]: "Modify `src/pay.js`.\n",
    [`${FOLDER}/TASKS.md`]: "- [ ] Modify `src/tip.js`.\n",
  };
  expect(placesIn((await cliJson(withChange(CONFIG, documents), ["check"])).review)).toEqual([
    `BLOCKER ${FOLDER}/PLAN.md:1`,
    `BLOCKER ${FOLDER}/TASKS.md:1`,
  ]);
});

test.concurrent.each(["server/tasks.md", "data-model.md"])("%s is named as left out", async (name) => {
  const other = { [`${FOLDER}/${name}`]: "Modify `src/pay.js`.\n" };
  const { review } = await cliJson(withChange(CONFIG, { ...DOCUMENTS, ...other }), ["check"]);
  expect(review.notes).toEqual([expect.stringContaining(name)]);
  const alone = await cliJson(withChange({ ...CONFIG, ...DOCUMENTS }, other), ["check"]);
  expect(alone.stdout).toContain(name);
});

test.concurrent.each([[["replay"]], [["check", "--all"]]])(
  "%j names a folder that has no plan to read",
  async (args) => {
    const repo = withChange(CONFIG, { [`${FOLDER}/server/tasks.md`]: "Modify `src/pay.js`.\n" });
    expect((await cli(repo, args)).stdout).toContain(`${FOLDER}/server/tasks.md`);
  },
);

test.concurrent("of documents with no known names, the first has the steps", async () => {
  const repo = withChange({}, { "tax/01-plan.md": "1. Modify `src/pay.js`.\n", "tax/notes.md": "Soon.\n" });
  const { review } = await cliJson(repo, ["check", "tax"]);
  expect(review.findings).toMatchObject([{ file: "tax/01-plan.md", step: "1" }]);
});

test.concurrent("in the Action, a folder with no tasks is reviewed once when its code comes", async () => {
  const hub = await openWithoutCheckout({ [PROPOSAL]: "Tax.\n", [DESIGN]: "Create `src/tax.js`.\n" }, CONFIG);
  await runAction(hub);
  hub.repo.commit({ "src/tax.js": "export const rate = 1;\n" });
  expect((await runAction(hub)).report.reviews.map(({ kind }) => kind)).toEqual(["plan", "implementation"]);
});

test.concurrent("a glob for the files in specs takes in no folder", async () => {
  const repo = withChange(configOf("specs/*"), { "specs/tax/design.md": "Modify `src/pay.js`.\n" });
  expect((await cliJson(repo, ["check"])).report.reviews).toEqual([]);
});

test.concurrent("a config that names single files reviews each alone", async () => {
  const { report } = await cliJson(withChange(configOf("openspec/changes/*/{design,tasks}.md")), ["check"]);
  expect(report.reviews.map(({ plan }) => plan)).toEqual([DESIGN, TASKS]);
});

test.concurrent("of a merged folder, only the changed lines can block", async () => {
  const repo = withChange(
    { ...CONFIG, ...DOCUMENTS },
    { [TASKS]: `${DOCUMENTS[TASKS]}- [ ] 1.3 Modify \`src/pay.js\`.\n` },
  );
  const { review } = await cliJson(repo, ["check"]);
  expect(placesIn(review).sort()).toEqual([`BLOCKER ${TASKS}:3`, `MINOR ${DESIGN}:6`, `MINOR ${TASKS}:2`]);
});

test.concurrent("a model can show that a requirement has no task, and is not asked twice", async () => {
  const evidence = [
    { kind: "quote", path: PROPOSAL, line: 3, text: "Refunds must be taxed too." },
    { kind: "absent", path: TASKS, line: 0, text: "refund" },
  ];
  const { adapter, requests, setups } = scriptedModel([
    submit(finding("MAJOR", "No task", { plan_file: PROPOSAL, plan_line: 3, evidence })),
  ]);
  const [repo, ledger] = [withChange(), join(tempFolder(), "ledger")];
  const run = () => cliJson(repo, ["review", ...setups.compatible.args, "--ledger", ledger], {}, { adapter });
  expect((await run()).review.findings.find(({ title }) => title === "No task")).toMatchObject({
    file: PROPOSAL,
    line: 3,
    evidence: [{ file: PROPOSAL, line: 3 }, { text: expect.stringContaining("tasks.md does not say") }],
  });
  expect(requests[0].raw).toContain("a requirement that no task carries out");
  const before = requests.length;
  expect([placesIn((await run()).review), requests.length]).toEqual([
    expect.arrayContaining([`MAJOR ${PROPOSAL}:3`]),
    before,
  ]);
});

test.concurrent("in the Action, a dismissal outlasts the coming of the tasks, and the code is checked against those", async () => {
  const { [TASKS]: tasks, ...early } = DOCUMENTS;
  const hub = await openWithoutCheckout(
    { ...early, [DESIGN]: "Call the existing `migrate_schema()`.\n" },
    CONFIG,
  );
  const [{ id }] = (await runAction(hub)).report.reviews[0].findings;
  expect(hub.gate()).toBe("failure");
  await say(hub, "writer", `/review-plan dismiss ${FOLDER} ${id} It is in another repository.`);
  hub.repo.commit({ [TASKS]: tasks });
  hub.repo.commit({ "src/tax.js": "export const rate = 1;\n" });
  const { report } = await runAction(hub);
  expect([hub.gate(), ...report.reviews.map(({ kind, plan }) => `${kind} ${plan}`)]).toEqual([
    "success",
    `plan ${FOLDER}`,
    `implementation ${TASKS}`,
  ]);
});

test("a generator that the design runs may write what the tasks edit", async () => {
  const documents = { [DESIGN]: "Run `npx prisma generate`.\n", [TASKS]: "- [ ] Modify `src/client.js`.\n" };
  expect((await cliJson(withChange(CONFIG, documents), ["check"])).findings).toEqual([]);
});

test("a folder of empty documents is not reviewed", async () => {
  const { report } = await cliJson(withChange(CONFIG, { [DESIGN]: "\n", [TASKS]: "" }), ["check"]);
  expect([report.verdict, report.reviews[0].coverage[0].reason]).toEqual([
    "INCOMPLETE",
    expect.stringContaining("empty"),
  ]);
});
