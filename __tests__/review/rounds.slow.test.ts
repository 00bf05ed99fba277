import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { idsOf, PLAN, recheckAll, statesOf } from "../support/bot.ts";
import { rule, scriptedModel, submit } from "../support/model-server.ts";
import { createRepo, SHOP, SOUND_PLAN, tempFolder } from "../support/repo.ts";
import { ACCEPT, BLOCKER, finding, quote, TRUE } from "../support/review.ts";
import { cli, cliJson } from "../support/run.ts";

const STEP = "3. Modify `src/retry.js` in the same way.\n";
const QUOTED_STEP = { kind: "plan", text: "in the same way" };

/** Rounds on the command line. Each takes files to write, and the roles' scripts for that round alone. */
async function reviewRounds(base = {}) {
  const repo = createRepo({ ...SHOP, ...base }).branch();
  const scripts = {};
  const { adapter, setups } = scriptedModel(scripts);
  const ledger = ["--ledger", join(tempFolder(), "ledger")];
  const round = (files, given = {}, args = []) => {
    repo.write(files);
    Object.assign(scripts, { critic: [submit()], refuter: [ACCEPT], rechecker: [recheckAll("open")] }, given);
    return cliJson(repo, ["review", ...ledger, ...args], setups.openai.env, { adapter });
  };
  const dismiss = (run) => cli(repo, ["dismiss", ...idsOf(run), "--reason", "Accepted", ...ledger]);
  return { repo, round, dismiss };
}
const raising = (...findings) => ({ critic: [submit(...findings)] });

describe.concurrent("a dismissed finding", () => {
  test.each([
    [
      "a worse version on its edited line",
      TRUE,
      SOUND_PLAN.replace("to tax", "to double-tax"),
      { ...TRUE, severity: "BLOCKER" },
      "MAJOR",
    ],
    [
      "another defect on its rewritten line",
      BLOCKER,
      SOUND_PLAN.replace(/2\. .*/, "2. Send each invoice once more."),
      finding("BLOCKER", "Customers are billed twice", { consequence: "Double billing." }),
      "BLOCKER",
    ],
  ])("does not absorb %s", async (_, first, plan, second, severity) => {
    const { round, dismiss } = await reviewRounds();
    await dismiss(await round({ [PLAN]: SOUND_PLAN }, raising(first)));
    expect(statesOf(await round({ [PLAN]: plan }, raising(second)))).toEqual([
      "BLOCKER new",
      `${severity} dismissed`,
    ]);
  });

  test("ends the run of NO-GO rounds", async () => {
    const { round, dismiss } = await reviewRounds({ ".github/plangate.yml": "max-rounds: 2" });
    await dismiss(await round({ [PLAN]: SOUND_PLAN }, raising(BLOCKER)));
    await round({});
    const run = await round({ [PLAN]: `${SOUND_PLAN}3. Call the existing \`migrate_schema()\`.\n` });
    expect([run.report.verdict, run.review.stuckAfter]).toEqual(["NO-GO", undefined]);
  });
});

describe.concurrent("an open blocker", () => {
  test("follows its line through an edit of a merged plan, and is not lowered", async () => {
    const { round } = await reviewRounds({ [PLAN]: SOUND_PLAN });
    await round(
      { [PLAN]: `${SOUND_PLAN}3. Drop the orders table.\n` },
      raising({ ...BLOCKER, plan_line: 5 }),
    );
    const run = await round({
      [PLAN]: `${SOUND_PLAN.replace("\n\n", "\n\nContext.\n")}3. Tell the team.\n4. Drop the old orders table.\n`,
    });
    expect(run.review.findings).toMatchObject([
      { severity: "BLOCKER", status: "open", line: 7, step: "4", planText: "4. Drop the old orders table." },
    ]);
  });

  test("is rechecked when the file that it quotes is corrected, though no model read it last time", async () => {
    const { round, repo } = await reviewRounds({ "conf/app.ini": "tax = off\n" });
    const args = [PLAN];
    await round(
      { [PLAN]: SOUND_PLAN },
      raising({ ...BLOCKER, evidence: [quote("conf/app.ini", "tax = off")] }),
      args,
    );
    await round({ [PLAN]: `${SOUND_PLAN}\nThanks.\n` }, {}, args);
    repo.write({ "conf/app.ini": "tax = on\n" });
    expect(
      statesOf(
        await round({}, { rechecker: [recheckAll("fixed", quote("conf/app.ini", "tax = on"))] }, args),
      ),
    ).toEqual(["BLOCKER fixed"]);
  });

  test("goes with a plan that is renamed and grows, but not to another file outside the repository", async () => {
    const { round } = await reviewRounds();
    await round({ [PLAN]: SOUND_PLAN }, raising(BLOCKER));
    expect(
      statesOf(
        await round({ [PLAN]: null, "plans/vat.md": `${SOUND_PLAN}\nOne.\nTwo.\nThree.\nFour.\nFive.\n` }),
      ),
    ).toEqual(["BLOCKER open"]);

    const [a, b] = ["a.md", "b.md"].map((name) => join(tempFolder(), name));
    for (const file of [a, b]) writeFileSync(file, SOUND_PLAN + file);
    await round({}, raising(BLOCKER), [a]);
    expect(statesOf(await round({}, {}, [b]))).toEqual([]);
  });
});

describe.concurrent("a closed blocker comes back", () => {
  test("when its fix is reverted, even if the critic omits it", async () => {
    const { round } = await reviewRounds();
    await round({ [PLAN]: SOUND_PLAN }, raising(BLOCKER));
    await round({ [PLAN]: SOUND_PLAN + STEP }, { rechecker: [recheckAll("fixed", QUOTED_STEP)] });
    expect(statesOf(await round({ [PLAN]: SOUND_PLAN }))).toEqual(["BLOCKER new"]);
  });

  test("when the step that refuted it is replaced", async () => {
    const { round } = await reviewRounds();
    await round(
      { [PLAN]: SOUND_PLAN + STEP },
      { ...raising(BLOCKER), refuter: [rule("reject", "Step 3 does it.", QUOTED_STEP)] },
    );
    const run = await round({ [PLAN]: `${SOUND_PLAN}3. Tell the team.\n` }, raising(BLOCKER));
    expect([statesOf(run), run.review.refuted]).toEqual([["BLOCKER new"], []]);
  });
});
