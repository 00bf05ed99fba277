import { describe, expect, test } from "vitest";
import { commitToBase, forcePush, runAction, say } from "../support/action.ts";
import { reviewedPullRequest } from "../support/bot.ts";
import {
  ALL_WORK,
  branchWith,
  HALF_WORK,
  implementationIn,
  LACKING,
  openIn,
  PLAN,
  RETRY_PARTIAL,
  TAX_PLAN,
  TWO_STEPS,
  verify,
} from "../support/implementation.ts";
import { judge } from "../support/model-server.ts";
import { tempFolder } from "../support/repo.ts";
import { cli } from "../support/run.ts";

const THIRD = "- [ ] Modify `src/retry.js` to add the tax too.\n";
const WITHOUT_THIRD = TAX_PLAN.replace(THIRD, "");
const WITH_FOURTH = `${WITHOUT_THIRD}- [ ] Create \`src/report.js\` with the totals.\n`;
const idsIn = (run) => implementationIn(run).steps.map(({ id }) => id);
const amendmentIn = (run) => implementationIn(run).amendment;

/** It builds two steps of a merged plan, claims all, and cuts the third from the plan. */
async function amending({ work = TWO_STEPS, rulings = LACKING, config } = {}) {
  const base = config && { ".github/plangate.yml": config };
  const opened = await reviewedPullRequest(undefined, { plan: TAX_PLAN, base });
  const { hub, scripts } = opened;
  hub.merge();
  hub.description = `Plan: ${PLAN}`;
  hub.repo.commit({ ...work, [PLAN]: WITHOUT_THIRD });
  scripts.verifier = [judge(rulings)];
  return { ...opened, first: await runAction(hub) };
}

describe.concurrent("an amendment of a merged plan", () => {
  test("is reviewed and shown, and counts once it is accepted", async () => {
    const { hub, first, called, requests } = await amending();
    expect(called()).toEqual(expect.arrayContaining(["critic", "verifier"]));
    expect([hub.gate(), idsIn(first), amendmentIn(first)]).toEqual([
      "failure",
      ["1", "2", "3"],
      { pending: true },
    ]);
    expect(hub.report()).toContain(
      "| Step 3 (dropped) | \\- \\[ \\] Modify `src/retry.js` to add the tax too. |  |",
    );
    expect(hub.report()).toContain("comment `/review-plan accept`");

    const run = await say(hub, "owner", "/review-plan accept");
    expect([hub.gate(), idsIn(run), run.comment.reactions, hub.replies()]).toEqual([
      "success",
      ["1", "2"],
      ["+1"],
      [],
    ]);
    expect(hub.statuses.at(-1).description).toMatch(/^GO: 2 of 2 steps done.*amendment accepted by owner/);
    expect(implementationIn(run).planChanges).toMatchObject([{ change: "dropped", id: "3" }]);

    forcePush(hub);
    hub.repo.commit({ [PLAN]: WITHOUT_THIRD.replaceAll("[ ]", "[x]").replaceAll("\n", "\r\n") });
    expect(amendmentIn(await runAction(hub))).toEqual({ pending: false, acceptedBy: "owner" });
    await say(hub, "owner", "/review-plan full");
    expect(requests.findLast(({ role }) => role === "verifier").raw).toContain("has accepted the text");
  });

  test("needs a further acceptance after a further edit", async () => {
    const { hub } = await amending();
    await say(hub, "owner", "/review-plan accept");
    hub.repo.commit({ [PLAN]: WITH_FOURTH });
    const edited = await runAction(hub);
    expect([idsIn(edited), amendmentIn(edited)]).toEqual([
      ["1", "2"],
      { pending: true, acceptedBy: "owner" },
    ]);
    expect(implementationIn(edited).planChanges).toEqual([
      {
        change: "added",
        id: "3",
        title: expect.any(String),
        after: "- [ ] Create `src/report.js` with the totals.",
      },
    ]);

    // No commit has the accepted text any more.
    forcePush(hub);
    expect(implementationIn(await runAction(hub)).steps[2].title).toContain("src/retry.js");
    const again = await say(hub, "writer", "/review-plan accept");
    expect([amendmentIn(again).acceptedBy, implementationIn(again).steps[2].title]).toEqual([
      "writer",
      expect.stringContaining("src/report.js"),
    ]);
  });

  test("is not accepted for a text that was pushed after the last verdict", async () => {
    const { hub } = await amending();
    hub.addComment("owner", "/review-plan accept");
    hub.repo.commit({ [PLAN]: WITH_FOURTH });
    for (const run of [await runAction(hub), await runAction(hub)])
      expect(amendmentIn(run)).toEqual({ pending: true });
    expect(hub.replies()).toEqual([expect.stringContaining("no verdict yet")]);
  });

  test("can be accepted only by someone who may waive", async () => {
    const { hub } = await amending({ config: "waivers: others" });
    await say(hub, "visitor", "/review-plan accept");
    await say(hub, "writer", "/review-plan accept");
    expect([hub.gate(), hub.replies()]).toEqual(["failure", [expect.stringContaining("waivers: others")]]);
    await say(hub, "owner", "/review-plan accept plans/tax.md");
    expect(hub.gate()).toBe("success");
  });

  test("no longer counts once the config says that its author may not accept it", async () => {
    const { hub } = await amending();
    await say(hub, "writer", "/review-plan accept");
    commitToBase(hub, { ".github/plangate.yml": "waivers: others" });
    expect([amendmentIn(await runAction(hub)), hub.gate()]).toEqual([{ pending: true }, "failure"]);
  });

  test("that drops a half-built step puts it off, until the plan gets it back", async () => {
    const { hub } = await amending({
      work: { ...TWO_STEPS, ...HALF_WORK },
      rulings: { ...LACKING, 3: RETRY_PARTIAL },
    });
    expect(hub.gate()).toBe("failure");
    const run = await say(hub, "owner", "/review-plan accept");
    expect([hub.gate(), implementationIn(run).findings[0].closedAs]).toEqual(["success", "put-off"]);

    await runAction(hub);
    hub.repo.commit({ [PLAN]: TAX_PLAN });
    hub.description = `Plan: ${PLAN} (steps 1-2)`;
    expect(openIn(implementationIn(await runAction(hub)))).toEqual(["BLOCKER step-not-done"]);
  });

  test("is not accepted by a command that means something else", async () => {
    const { hub, first } = await amending();
    const [{ id }] = implementationIn(first).findings;
    for (const words of [`accept ${id} fine`, "accept plans/other.md", "acept"])
      await say(hub, "owner", `/review-plan ${words}`);
    expect([hub.gate(), ...hub.replies()]).toEqual([
      "failure",
      expect.stringContaining("To waive a finding"),
      expect.stringContaining("No amended plan is named `plans/other.md`"),
      expect.stringContaining("Did you mean `/review-plan accept`"),
    ]);
  });
});

describe.concurrent("on the command line", () => {
  test("--accept applies for one run, or with a ledger for as long as the text stays", async () => {
    const repo = branchWith({ ...ALL_WORK, [PLAN]: WITH_FOURTH });
    const ledger = ["--ledger", `${tempFolder()}/ledger`];
    const open = async (...args) => openIn(implementationIn(await verify(repo, [PLAN, ...args])));
    const lacking = ["MAJOR file-not-created"];
    expect([await open("--accept"), await open()]).toEqual([lacking, []]);
    expect([await open("--accept", ...ledger), await open(...ledger)]).toEqual([lacking, lacking]);
    repo.write({ [PLAN]: `${WITH_FOURTH}- [ ] Celebrate.\n` });
    expect(await open(...ledger)).toEqual([]);
  });

  test("only the lines that differ are shown, of steps and of the rest", async () => {
    const plan = (goal, rate) =>
      `# Tax\n\n${goal}\n\n## Step 1: Rates\n\nCreate \`src/tax.js\`.\n\n${rate}\n\n## Step 2: Use\n\nCall it.\n`;
    const repo = branchWith(
      { ...ALL_WORK, [PLAN]: plan("Some pay.", "Use 20%.") },
      { plan: plan("All pay.", "Use 10%.") },
    );
    const { stdout } = await cli(repo, ["verify", PLAN]);
    expect(stdout).toContain(
      "  Step 1 (changed)\n    - Use 10%.\n    + Use 20%.\n  Outside the steps\n    - All pay.\n    + Some pay.\n",
    );
  });

  test("an amendment is offered even if the steps that are claimed exist only in it", async () => {
    const repo = branchWith({ ...ALL_WORK, [PLAN]: `${TAX_PLAN}- [ ] Celebrate.\n` });
    const run = await verify(repo, [PLAN, "--steps", "4"]);
    expect([run.report.verdict, amendmentIn(run)]).toEqual(["INCOMPLETE", { pending: true }]);
  });
});

test("a claimed step that only the amendment has asks for its acceptance, and a wrong one does not", async () => {
  const added = "- [ ] Create `src/report.js` with the totals.\n";
  const repo = branchWith({ [PLAN]: TAX_PLAN + added, "src/report.js": "export const total = 1;\n" });
  const reasonFor = async (step) =>
    implementationIn(await verify(repo, [PLAN, "--steps", step])).coverage[0].reason;
  expect(await reasonFor("4")).toContain("only in the amended plan");
  expect(await reasonFor("5")).toContain("does not list steps");
  expect((await verify(repo, [PLAN, "--steps", "4", "--accept"])).report.verdict).toBe("GO");
});

test("verify of a change that only edits a plan says that none is linked", async () => {
  const { stdout } = await cli(branchWith({ [PLAN]: WITH_FOURTH }), ["verify"]);
  expect(stdout).toMatch(/^GO: no plan is linked to this change\n.*plangate verify PLAN/);
});

test("a finding on a step that an unaccepted amendment drops says to accept it", async () => {
  const run = await verify(branchWith({ ...TWO_STEPS, [PLAN]: WITHOUT_THIRD }), [PLAN, "--steps", "1-3"]);
  expect(implementationIn(run).findings.map(({ fix }) => fix)).toEqual([
    expect.stringContaining("accept the amendment"),
  ]);
});
