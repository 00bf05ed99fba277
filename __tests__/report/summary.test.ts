import { describe, expect, test } from "vitest";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { renderText } from "../../src/report/terminal.ts";
import { runAction } from "../support/action.ts";
import { recheckAll, reviewedPullRequest } from "../support/bot.ts";
import { call, submit } from "../support/model-server.ts";
import { createRepo } from "../support/repo.ts";
import { review, TRUE } from "../support/review.ts";
import { cliJson } from "../support/run.ts";

const PLAN = `# Tax

1. Create \`src/tax.js\` with the rates.
2. Modify \`src/checkout.js\` to add the tax.
3. Delete \`src/retry.js\`.
4. Create \`db/migrations/002_tax.sql\`.

The totals in cart.js stay as they are. Old orders keep no tax.
`;
const WRITTEN = {
  goal: "Adds sales tax at checkout.",
  migrations: [{ text: "Adds a tax column.", line: 6 }],
  decisions: [{ text: "Old orders keep no tax.", line: 8 }],
};
const summarising = (written, findings = []) => ({
  critic: [call("submit_review", { findings, ...written })],
});
const reviewed = (written, findings) => review("compatible", summarising(written, findings), { plan: PLAN });
const checked = (plan) => cliJson(createRepo().write({ "plans/tax.md": plan }), ["check", "plans/tax.md"]);
const firstScreen = (report) => renderMarkdown(report).split(/^---|<details>/m)[0];

describe.concurrent("the summary", () => {
  test("has what code knows with no key, and says so", async () => {
    const run = await checked(PLAN);
    expect(run.review.summary).toEqual({
      reviewer: "facts",
      steps: 4,
      files: {
        create: ["src/tax.js", "db/migrations/002_tax.sql"],
        change: ["src/checkout.js"],
        delete: ["src/retry.js"],
      },
      migrations: [{ text: "`db/migrations/002_tax.sql`", line: 6 }],
      decisions: [],
    });
    expect(firstScreen(run.report)).toContain(
      "4 steps; creates 2 files, changes 1 and **deletes `src/retry.js`**, as far as can be told with no model.",
    );
  });

  test("counts a file once, and sets out a migration whose date is a placeholder", async () => {
    const plan =
      "1. Create `src/tax/rates.js`.\n2. Create `src/vat/rates.js`.\n3. Create `rates.js` first.\n4. Create `db/migrate/YYYYMMDD_tax.rb`.\n";
    expect((await checked(plan)).review.summary).toMatchObject({
      files: { create: ["src/tax/rates.js", "src/vat/rates.js"] },
      migrations: [{ text: "`db/migrate/YYYYMMDD_tax.rb`", line: 4 }],
    });
  });

  test("is completed in the critic's own review, and is the same in the comment and the terminal", async () => {
    const [{ report, called }, without] = await Promise.all([
      reviewed(WRITTEN, [TRUE]),
      reviewed({}, [TRUE]),
    ]);
    expect([report.verdict, called]).toEqual([without.report.verdict, without.called]);
    for (const text of [firstScreen(report).replaceAll("**", ""), renderText(report)])
      for (const part of [
        "Adds sales tax at checkout. 4 steps; creates 2 files, changes 1 and deletes `src/retry.js`.",
        "Migration: Adds a tax column (line 6).",
        "Changes `src/checkout.js`.",
        "1. Old orders keep no tax (line 8).",
      ])
        expect(text).toContain(part);
  });

  test("takes the critic's corrections of files, but no file that the plan does not name", async () => {
    const files = Object.entries({
      "src/checkout.js": "none",
      "src/cart.js": "change",
      "package.json": "change",
      "src/invented.js": "delete",
    }).map(([path, action]) => ({ path, action }));
    expect((await reviewed({ ...WRITTEN, files })).review.summary.files).toMatchObject({
      change: ["src/cart.js"],
      delete: ["src/retry.js"],
    });
  });

  test("has at most five decisions, each on a line of the plan", async () => {
    const decisions = [0, 99, 1, 2, 3, 4, 5, 6].map((line) => ({ text: "A choice.", line }));
    expect(
      (await reviewed({ ...WRITTEN, decisions })).review.summary.decisions.map(({ line }) => line),
    ).toEqual([1, 2, 3, 4, 5]);
  });

  test("costs no finding if it is malformed", async () => {
    const run = await reviewed({ goal: 7, files: "all", decisions: [null] }, [TRUE]);
    expect([run.report.verdict, run.review.summary.reviewer]).toEqual(["GO-WITH-CHANGES", "facts"]);
  });

  test("folds a long list of files away", async () => {
    const plan = Array.from({ length: 9 }, (_, n) => `${n + 1}. Create \`src/part${n}.js\`.`).join("\n");
    const { report } = await checked(plan);
    expect(firstScreen(report)).toMatch(/creates 9 files(?!.*part0)/s);
    expect(renderMarkdown(report)).toContain("`src/part8.js`");
  });

  test("is kept for the same text, and says what the last edit changed", async () => {
    const { hub, scripts, called } = await reviewedPullRequest(summarising(WRITTEN, [TRUE]).critic, {
      plan: PLAN,
    });
    await runAction(hub);
    const first = hub.report().split("<details>")[0];
    expect(first).toMatch(/Old orders keep no tax \(\[line 8\]\(.*#L8\)\)/);
    called();
    await runAction(hub);
    expect([hub.report().split("<details>")[0], called()]).toEqual([first, []]);

    hub.repo.commit({
      "plans/tax.md": PLAN.replace("3. Delete", "3. Tax the retries as well.\n3. Delete"),
    });
    scripts.critic = [submit()];
    scripts.rechecker = [recheckAll("fixed", { kind: "plan", text: "Tax the retries as well." })];
    for (const run of [await runAction(hub), await runAction(hub)]) {
      expect(run.summary).toContain("Since the last round: step 3 is new; 1 finding is fixed.");
      // A summary of the earlier text may no longer be true.
      expect(run.summary).not.toContain(WRITTEN.goal);
    }
  });
});
