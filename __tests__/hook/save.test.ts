import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { user } from "../support/hosts.ts";
import { ALL_WORK, TAX_PLAN, TWO_STEPS, ticked } from "../support/implementation.ts";
import { createRepo, tempFolder } from "../support/repo.ts";

const plansIn = ({ dir }) =>
  Object.fromEntries(
    readdirSync(join(dir, "plans")).map((name) => [name, readFileSync(join(dir, "plans", name), "utf8")]),
  );

describe.concurrent("save", () => {
  test("writes a finished plan once, and says how to link it", async () => {
    const { repo, accept, stop, save } = user();
    await accept(TAX_PLAN);
    repo.write(ALL_WORK);
    await stop();
    expect(await save({ dir: join(repo.dir, "src") })).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^Saved.*\nPlan: plans\/tax\.md\n$/s),
    });
    expect(plansIn(repo)).toEqual({ "tax.md": TAX_PLAN });
    repo.write({ "plans/tax.md": ticked(1) });
    expect((await save()).stdout).toContain("already saved as plans/tax.md");
    expect(plansIn(repo)).toEqual({ "tax.md": ticked(1) });
  });

  test("leaves another file of that name alone", async () => {
    const { repo, accept, save } = user({ repo: createRepo().write({ "plans/Tax.md": "Mine." }) });
    await accept(TAX_PLAN);
    await save();
    await save();
    expect(plansIn(repo)).toEqual({ "Tax.md": "Mine.", "tax-2.md": TAX_PLAN });
  });

  test.each([
    ["# ../../.git/hooks/$(Évil)\n\nText.", "git-hooks-evil.md"],
    ["# 消費税\n\nText.", "task.md"],
    ["Add the tax to every order, always.", "add-the-tax-to-every.md"],
  ])("makes a safe name of %j", async (plan, name) => {
    const { repo, accept, save } = user();
    await accept(plan);
    await save();
    expect(plansIn(repo)).toEqual({ [name]: `${plan}\n` });
  });

  test("takes this work tree's latest plan, with paths from its root", async () => {
    const { repo, accept, session, save } = user();
    await accept("# Earlier\n");
    await session().accept(TAX_PLAN.replaceAll("src/", `${repo.dir}/src/`));
    await session(createRepo().dir).accept("# Elsewhere\n");
    await save();
    expect(plansIn(repo)).toEqual({ "tax.md": TAX_PLAN });
  });

  test("refuses with no plan, and to write through a link", async () => {
    const { repo, accept, save } = user();
    expect(await save()).toMatchObject({ code: 2, stderr: expect.stringContaining("No approved plan") });
    await accept(TAX_PLAN);
    const outside = tempFolder();
    symlinkSync(outside, join(repo.dir, "plans"), "junction");
    expect([(await save()).code, readdirSync(outside)]).toEqual([2, []]);
  });
});

describe.concurrent("verify with no argument", () => {
  test.each(["main", "no-default"])(
    "holds the work since approval on %s against the plan",
    async (branch) => {
      const { repo, accept, verify } = user();
      repo.git("branch", "-M", branch);
      await accept(TAX_PLAN);
      repo.commit(TWO_STEPS);
      const { report, findings } = await verify();
      expect([findings, report.notices]).toEqual([
        ["MAJOR no-trace src/retry.js"],
        [expect.stringContaining('"Tax", which was approved')],
      ]);
    },
  );

  test("prefers a plan that the change links to, and one that is named", async () => {
    const { repo, accept, verify } = user();
    await accept(TAX_PLAN);
    repo.branch().commit({ ...TWO_STEPS, "docs/a.md": "1. Create `a.js`.\n" });
    expect((await verify("docs/a.md")).review.plan).toBe("docs/a.md");
    repo.commit({ "plans/own.md": "1. Create `src/tax.js`.\n" });
    expect((await verify()).report.reviews.map(({ plan }) => plan)).toEqual(["plans/own.md"]);
  });
});
