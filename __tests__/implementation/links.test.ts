import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Change } from "../../src/change/change.ts";
import { implementedPlans } from "../../src/change/implementation/links.ts";
import { stepsListedIn } from "../../src/change/implementation/step-list.ts";
import { changesBetweenOutlines, outlineOf } from "../../src/change/outline.ts";
import { resolveSettings } from "../../src/config/settings.ts";
import { parse, treeOf } from "../support/facts.ts";
import { branchWith, PLAN, TAX_PLAN, ticked, verify, WORK } from "../support/implementation.ts";

async function linkerFor(repo) {
  const head = repo.commit();
  const change = await Change.between((await treeOf(repo)).store, repo.git("rev-parse", "main"), head);
  const options = {
    settings: resolveSettings(undefined, {}, String),
    repositoryUrl: "https://example.com/o/r",
  };
  return async (description) =>
    (await implementedPlans(change, { ...options, description })).implementations.map(
      ({ path, claimed, planToVerify }) => planToVerify.refusal ?? [path, claimed ?? []].flat().join(" "),
    );
}

describe("a Plan: line", async () => {
  const base = { "plans/new rates.md": TAX_PLAN, "README.md": "Shop\n", "specs/7-vat/tasks.md": TAX_PLAN };
  const linksIn = await linkerFor(branchWith(WORK[0], { base }));

  test.each([
    "Plan: plans/tax.md",
    "Why\r\n\r\nplan:   `./plans/tax.md`.  \r\n",
    "**Plan:** [the plan](/plans/tax.md#steps)",
    "- **Plan**: plans\\tax.md <!-- the path -->",
    "Plan: https://example.com/o/r/blob/some/branch/plans/tax.md?plain=1#L3",
    "Plan: tax.md",
    "Plan: plans/tax",
    "Plan: Plans/Tax.md (merged in #12)",
    "Plan: plans/tax.md (all steps)",
    "Plan: plans/tax.md, as agreed",
    ...[
      "(all tasks complete)",
      "(adds unit tests)",
      "(#123)",
      "(2026-01-02)",
      "(v2)",
      "(one step a day)",
    ].map((remark) => `Plan: ${PLAN} ${remark}`),
    ...["**`P`**", "“P”", "<P>", "[P]", "see P", "P:12", "\n- P", "P。"].map(
      (form) => `Plan: ${form.replace("P", PLAN)}`,
    ),
    "Plan: tax",
  ])("links in %j", async (text) => expect(await linksIn(text)).toEqual([`${PLAN} all`]));

  test.each([
    ["Plan: plans/tax.md (steps 1-2)", [`${PLAN} (steps 1-2)`]],
    ["Plan: steps 1-2 of plans/tax.md", [`${PLAN} steps 1-2`]],
    ["Plan：plans/tax.md（步骤 1-2）", [`${PLAN} (步骤 1-2)`]],
    ["Plan: plans/new rates.md", ["plans/new rates.md all"]],
    ["Plan: specs/7-vat/", ["specs/7-vat/tasks.md all"]],
    ["Plan: plans/tax.md (step 1), specs/7-vat/tasks.md", [`${PLAN} (step 1)`, "specs/7-vat/tasks.md all"]],
  ])("reads %j", async (text, links) => expect(await linksIn(text)).toEqual(links));

  test.each([
    "This follows plans/tax.md.",
    "Test plan: plans/tax.md",
    "> Plan: plans/tax.md",
    "```\nPlan: plans/tax.md\n```",
    "<!--\nPlan: plans/example.md\n-->",
    "Plan: N/A",
    "Plan:",
    "Plan: 3 to add, 0 to change, 0 to destroy.",
    "Plan: refactor the cart first",
    "Plan: README.md gets a new section",
    "Plan: src/cart.js",
    "Plan: plans/<name>.md",
    "Plan: plans/...",
    "Plan: https://example.org/notes/tax.md",
  ])("is not in %j", async (text) => expect(await linksIn(text)).toEqual([]));

  test.each(["plans/txa.md", "plans/taxes", "plan/tax.md (steps 1-2)"])(
    "that names %s gets the nearest",
    async (path) =>
      expect(await linksIn(`Plan: ${path}`)).toEqual([
        expect.stringContaining("Did you mean `plans/tax.md`?"),
      ]),
  );

  test("cancels a commit's typo, and in the description overrules a commit's", async () => {
    const repo = branchWith(WORK[0]);
    repo.git("commit", "--allow-empty", "-m", "Begin\n\nPlan: plans/txa.md\nPlan: plans/tax.md");
    const links = await linkerFor(repo);
    expect(await links("")).toEqual([`${PLAN} all`]);
    expect(await links("Plan: plans/tax.md (step 1)")).toEqual([`${PLAN} (step 1)`]);
  });
});

test("a Plan: line that names a link is not passed", async () => {
  const repo = branchWith(WORK[0]);
  symlinkSync("plans/tax.md", `${repo.dir}/PLAN.md`);
  expect(await (await linkerFor(repo))("Plan: PLAN.md")).toEqual([
    expect.stringContaining("not a plain file"),
  ]);
});

const NEW = { "plans/vat.md": "1. Modify `README.md`.\n2. Create `src/vat.js`.\n" };
const many = (folder, text) =>
  Object.fromEntries([1, 2, 3, 4, 5, 6].map((n) => [`${folder}/${n}.md`, text && text + n]));

test.concurrent.each([
  ["a new plan with code", { ...NEW, ...WORK[0] }, "", ["plans/vat.md"]],
  ["a new plan with a document that it changes", { ...NEW, "README.md": "VAT\n" }, "", ["plans/vat.md"]],
  ["a new plan alone, though it is named", NEW, "Plan: plans/vat.md", []],
  [
    "a new plan with its spec and a picture",
    { ...NEW, "docs/spec.md": "VAT\n", "docs/flow.png": "x" },
    "Plan: plans/vat.md",
    [],
  ],
  ["a new plan with plangate's workflow", { ...NEW, ".github/workflows/plangate.yml": "on: push\n" }, "", []],
  ["a named plan with a lockfile alone", { "yarn.lock": "1\n" }, "Plan: plans/tax.md", [`${PLAN} all`]],
  ["a tick with code", { [PLAN]: ticked(1), ...WORK[0] }, "", [PLAN]],
  ["a tick alone", { [PLAN]: ticked(1) }, "", [PLAN]],
  ["a renamed plan with code", { [PLAN]: null, "plans/2-tax.md": TAX_PLAN, ...WORK[0] }, "", []],
  [
    "many plans archived with code",
    { ...many("plans", null), ...many("plans/done", TAX_PLAN), ...WORK[0] },
    "",
    [],
  ],
])("the links of %s", async (_, changes, description, links) => {
  const linksIn = await linkerFor(branchWith(changes, { base: many("plans", TAX_PLAN) }));
  expect(await linksIn(description)).toEqual(links);
});

describe("a list of steps", () => {
  const numbered = "1. A\n2. B\n3. C\n4. D\n5. E\n";
  const phased = "## Phase 1\n- [ ] 1.1 A\n- [ ] 1.2 B\n## Phase 2\n- [ ] 2.1 C\n";
  const nested = "1. A\n2. B\n   - 2.1 C\n   - 2.2 D\n3. E\n";
  const lettered = "- [ ] A1 A\n- [ ] A2 B\n- [ ] B1 C\n- [ ] B2 D\n";
  test.each([
    [numbered, "(steps 1-3)", "1 2 3"],
    [numbered, "(Steps 1 – 2, and 5).", "1 2 5"],
    [numbered, "tasks 2 to 3", "2 3"],
    [numbered, "(step 2 of 5)", "2"],
    [numbered, "(steps: 1, step 4 only)", "1 4"],
    [numbered, "(tasks 1-2 done, rest in a follow-up)", "1 2"],
    [numbered, "(step 1/5)", "1"],
    [numbered, "Task 2 - add the table", "2"],
    [numbered, "(Task 1: Part 1; task 2) (task 4)", "1 2 4"],
    [numbered, "(step 1 to step 3)", "1 2 3"],
    [numbered, "(steps 1-2, step 3 later)", undefined],
    [`## Phase 1\n${numbered.replace(/^(\d)\./gm, "### Task $1:")}`, "(phase 3)", undefined],
    [numbered, "(2..4)", "2 3 4"],
    [phased, "(steps 1.2-2.1)", "1.2 2.1"],
    [phased, "(step 1)", "1.1 1.2"],
    ["## Phase 1\n### Task 1: A\n## Phase 2\n### Task 2: B\n### Task 3: C\n", "(phase 2)", "2 3"],
    ["- [ ] T001 A\n- [ ] T002 B\n- [ ] T003 C\n", "(T002-3)", "T002 T003"],
    [nested, "(steps 2.1)", "2.1"],
    [nested, "(subtask 2.2)", "2.2"],
    [nested, "(steps 1-2)", "1 2 2.1 2.2"],
    [lettered, "A1", "A1"],
    [lettered, "(tasks b1-2)", "B1 B2"],
    [lettered, "(steps A2-B1)", "A2 B1"],
    [lettered, "(step B)", "B1 B2"],
    [lettered, "(step 1)", "A1 B1"],
    [`## Phase 1\n${lettered}## Phase 2\n`, "(step 1)", "1 A1 A2 B1 B2"],
    ["### Task A.1\n### Task B.1\n", "B.1", "B.1"],
    ["### U1. A\n### U2. B\n", "U2", "2"],
    [numbered, "(steps 4-9)", undefined],
    [numbered, "(steps 3-1)", undefined],
    [numbered, "(steps two and three)", undefined],
    [numbered, "(except step 3)", undefined],
  ])("%#: %2$s", (plan, text, ids) => {
    const listed = stepsListedIn(text, parse(plan));
    if (ids) expect(listed.map(({ id }) => id).join(" ")).toBe(ids);
    else expect(listed.refusal).toContain("whose steps are 1, 2, 3, 4, 5");
  });
});

test.each([
  ["its own box", "- [x] A\n  - [ ] detail\n- [ ] B\n  - [x] detail\n", [true, false]],
  [
    "all the boxes within it",
    "### Task 1\n- [x] a\n- [x] b\n### Task 2\n- [ ] a\n- [x] b\n### Task 3\n",
    [true, false, false],
  ],
  [
    "its state",
    "---\ntodos:\n  - content: A\n    status: pending\n  - content: B\n    status: completed\n---\n",
    [false, true],
  ],
])("a step is ticked by %s", (_, plan, ticks) => {
  expect(parse(plan).steps.map(({ isTicked }) => isTicked)).toEqual(ticks);
});

test("renumbering, ticking and rewrapping do not change a step", () => {
  const tasks = (...texts) =>
    outlineOf(parse(texts.map((text, n) => `### Task ${n + 1}: ${text}\n`).join("\n")));
  const earlier = tasks("Rates", "Rollback", "Totals\n- [ ] Round half up.", "Receipts\nBy mail.");
  const now = tasks("Rates", "Totals\n- [x] Round\n  half up.", "Receipts\nOn screen.", "Invoices");
  expect(changesBetweenOutlines(earlier, now).map(({ change, title }) => `${change} ${title}`)).toEqual([
    "dropped Rollback",
    "reworded Receipts",
    "added Invoices",
  ]);
});

test("a stored outline has no subtasks, so that one from before they were steps still matches", () => {
  const stored = [{ id: "1", title: "Rates", digest: "7wYugy" }];
  expect(outlineOf(parse("## Task 1: Rates\n### 1.1 Table\n### 1.2 Lookup\n"))).toEqual(stored);
});

test.concurrent.each([
  ["- [~] Create `src/tax.js`.\n- [-] Modify `src/retry.js`.", "1"],
  ["- [ ] 2. Tax\n  - [ ] 2.1 Create `src/tax.js`.\n  - [ ] 2.2 Modify `src/retry.js`.", "2.1"],
  ["- [ ] A1 Create `src/tax.js`.\n- [ ] B1 Modify `src/retry.js`.", "A1"],
  ["## Tarea 1\nCreate `src/tax.js`.\n## Tarea 2\nModify `src/retry.js`.", "1"],
])("of %j, step %s can be claimed alone", async (plan, id) => {
  const { review, findings } = await verify(branchWith(WORK[0], { plan }), [PLAN, "--steps", id]);
  const judged = review.steps.filter(({ status }) => status !== "not-in-this-change");
  expect([judged, findings]).toMatchObject([[{ id, status: "done" }], []]);
});
