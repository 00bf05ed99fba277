import { describe, expect, test } from "vitest";
import { createRepo, git, PHANTOM_PLAN, SHOP, SOUND_PLAN, tempFolder } from "../support/repo.ts";
import { cli, cliJson } from "../support/run.ts";

const PLAN = "plans/tax.md";
const RETIRE = "- [ ] Modify `src/retry.js:3-5`, then remove the existing `retryPayment()`.\n";
const PHANTOM = "BLOCKER missing-symbol migrate_schema";
const MIGRATION = { "src/db.py": "def migrate_schema():\n    pass\n" };

const asPullRequest = (repo, ...plans) =>
  cliJson(repo, ["check", ...plans, "--base", "main", "--head", "feature"]);

const remedyIn = (message) => /`git (.*?)`/.exec(message)[1].split(" ");

function history(base, ...commits) {
  const repo = createRepo({ ...SHOP, ...base }).branch();
  for (const files of commits) repo.commit(files);
  return repo;
}

describe.concurrent("a new plan", () => {
  test.each([
    ["stays right once its steps are carried out", [{ [PLAN]: RETIRE }, { "src/retry.js": null }], []],
    ["stays right when committed with its code", [{ [PLAN]: RETIRE, "src/retry.js": null }], []],
    ["may build on an earlier commit of the change", [MIGRATION, { [PLAN]: PHANTOM_PLAN }], []],
    ["is not made right by code written after it", [{ [PLAN]: PHANTOM_PLAN }, MIGRATION], [PHANTOM]],
    [
      "is made right by an edit after that code",
      [{ [PLAN]: PHANTOM_PLAN }, MIGRATION, { [PLAN]: `${PHANTOM_PLAN}3. Ship.\n` }],
      [],
    ],
    [
      "is not made right by a tick or a move",
      [
        { "plans/draft.md": "- [ ] Call the existing `migrate_schema()`.\n" },
        MIGRATION,
        { "plans/draft.md": "- [x] Call the existing `migrate_schema()`.\r\n" },
        { "plans/draft.md": null, [PLAN]: "- [x] Call the existing `migrate_schema()`.\r\n" },
      ],
      ["BLOCKER missing-symbol migrate_schema"],
    ],
    [
      "may cite a document committed with it",
      [{ [PLAN]: "Modify `docs/spec.md`.", "docs/spec.md": "Spec\n" }],
      [],
    ],
    [
      "may build on a sibling plan of the same change",
      [{ [PLAN]: "Modify `src/rates.js`.", "plans/z.md": "Create `src/rates.js`." }],
      [],
    ],
  ])("%s", async (_, commits, findings) => {
    expect((await asPullRequest(history({}, ...commits))).findings).toEqual(findings);
  });

  test.each(["Modify `src/db.py`.", "- Update: `db.py`", "In `src/db.py`, change the schema."])(
    "is not blocked by %j once an earlier pull request is squashed into its branch or the base",
    async (text) => {
      const repo = history({}, { [PLAN]: text }, MIGRATION);
      expect((await asPullRequest(repo)).findings).toEqual([expect.stringMatching(/^MAJOR missing-file/)]);
      repo.git("checkout", "main");
      repo.commit(MIGRATION);
      expect((await asPullRequest(repo)).findings).toEqual([]);
    },
  );

  test("may build on what the base branch gained since", async () => {
    const repo = history({}, { [PLAN]: PHANTOM_PLAN });
    repo.git("checkout", "main");
    repo.commit(MIGRATION);
    expect((await asPullRequest(repo)).report.verdict).toBe("GO");
  });

  test.each([
    ["Modify `src/retry.js`.", ["MAJOR missing-file src/retry.js"]],
    ["Call the existing `retryPayment()`.", ["MAJOR missing-symbol retryPayment"]],
    ["1. Inline `src/retry.js`.\n2. Delete `src/retry.js`.", []],
    ["Modify `src/db.py`, which this change brought in.", []],
  ])(
    "goes stale, or not, when the base branch removes a file and is merged in: %j",
    async (text, findings) => {
      const repo = history({}, MIGRATION, { [PLAN]: text });
      repo.git("checkout", "main");
      repo.commit({ "src/retry.js": null });
      repo.git("checkout", "feature");
      repo.git("merge", "--no-edit", "main");
      expect((await asPullRequest(repo)).findings).toEqual(findings);
    },
  );

  test("is followed through a move, by either name", async () => {
    const repo = history(
      {},
      { [PLAN]: RETIRE },
      { "src/retry.js": null },
      { [PLAN]: null, "plans/done/tax.md": RETIRE },
    );
    for (const name of [PLAN, "plans/done/tax.md"]) {
      expect((await asPullRequest(repo, name)).review).toMatchObject({
        plan: "plans/done/tax.md",
        baseline: repo.git("rev-parse", "feature~2"),
        findings: [],
      });
    }
  });

  test("is found by default since the default branch, committed or not", async () => {
    const repo = history({ "plans/old.md": PHANTOM_PLAN }, { [PLAN]: SOUND_PLAN }).write({
      "docs/plans/next.md": SOUND_PLAN,
    });
    expect((await cliJson(repo, ["check"])).report.reviews.map(({ plan }) => plan)).toEqual([
      "docs/plans/next.md",
      PLAN,
    ]);
  });
});

describe.concurrent("a plan that the base branch has", () => {
  const OLD = "- [ ] Call the existing `migrate_schema()`.\n- [ ] Ship it.\n";

  test.each([
    ["ticked", { [PLAN]: OLD.replaceAll("[ ]", "[x]") }],
    ["given other line ends", { [PLAN]: `\ufeff${OLD.replaceAll("\n", "\r\n")}` }],
    ["moved", { [PLAN]: null, "plans/2026/tax.md": OLD }],
    ["moved and ticked", { [PLAN]: null, "plans/2026/tax.md": OLD.replaceAll("[ ]", "[x]") }],
    ["deleted", { [PLAN]: null }],
  ])("is not reviewed when %s", async (_, change) => {
    expect((await asPullRequest(history({ [PLAN]: OLD }, change))).report).toEqual({
      schema: 1,
      verdict: "GO",
      reviews: [],
    });
  });

  test("as a draft elsewhere is reviewed whole when it is moved in", async () => {
    const run = await asPullRequest(
      history({ "drafts/tax.md": OLD }, { "drafts/tax.md": null, [PLAN]: OLD }),
    );
    expect(run.findings).toEqual([PHANTOM]);
  });

  test("is not taken for new where a partial clone lacks its old text", async () => {
    const repo = history({ [PLAN]: OLD }, { [PLAN]: OLD.replaceAll("[ ]", "[x]") });
    repo.git("config", "uploadpack.allowFilter", "true");
    const dir = tempFolder();
    git(dir, "clone", "--filter=blob:none", `file://${repo.dir}`, ".");
    const run = await cli({ dir }, ["check", "--base", "origin/main"]);
    expect([run.code, run.stderr]).toEqual([2, expect.stringContaining("partial clone lacks")]);
    git(dir, ...remedyIn(run.stderr));
    expect((await cli({ dir }, ["check", "--base", "origin/main"])).code).toBe(0);
  });

  test("is blocked only by the lines that change", async () => {
    const run = await asPullRequest(
      history({ [PLAN]: OLD }, { [PLAN]: `${OLD}- [ ] Modify \`src/ledger.js\`.\n` }),
    );
    expect(run.findings).toEqual([
      "BLOCKER missing-file src/ledger.js",
      "MINOR missing-symbol migrate_schema",
    ]);
  });

  test("can be reworded after its steps were carried out", async () => {
    const repo = createRepo();
    repo.commit({ [PLAN]: RETIRE });
    repo.commit({ "src/retry.js": null });
    repo.branch().commit({ [PLAN]: RETIRE.replace("then", "and then") });
    expect((await asPullRequest(repo)).review.findings).toEqual([]);
  });
});
