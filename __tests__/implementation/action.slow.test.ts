import { describe, expect, test } from "vitest";
import {
  checkOut,
  forcePush,
  openPullRequest,
  openWithoutCheckout,
  runAction,
  say,
} from "../support/action.ts";
import { reviewedPullRequest } from "../support/bot.ts";
import { startGitHub } from "../support/fake-github.ts";
import {
  ALL_WORK,
  branchWith,
  DONE,
  implementationIn,
  openIn,
  PLAN,
  statusesIn,
  TAX_PLAN,
  ticked,
  WORK,
} from "../support/implementation.ts";
import { judge } from "../support/model-server.ts";
import { PHANTOM_PLAN, SHOP } from "../support/repo.ts";

const LATER = "not-in-this-change";
const kindsIn = ({ report }) => report.reviews.map(({ kind }) => kind);
const shown = (hub) => hub.report().split("<details>")[0];

async function pullRequestOnMerged(changes, options, description = null) {
  const repo = branchWith(changes, options);
  repo.commit();
  return Object.assign(await startGitHub(repo), { description, hasNoCheckout: true });
}

/** Merges the pull request, and opens the next. */
function nextPullRequest(hub, changes, description = null) {
  hub.repo.git("branch", "--force", "main", "feature");
  hub.repo.commit(changes);
  Object.assign(hub, { comments: [], description });
}

describe.concurrent("with no key", () => {
  test("plan, then code, in one pull request", async () => {
    const hub = await openPullRequest({ [PLAN]: TAX_PLAN });
    expect(kindsIn(await runAction(hub))).toEqual(["plan"]);

    hub.repo.commit({ ...WORK[0], ...WORK[1], "src/stray.js": "export {};\n" });
    const partly = await runAction(hub);
    expect([kindsIn(partly), statusesIn(partly), hub.gate()]).toEqual([
      ["plan", "implementation"],
      ["done", "done", "missing"],
      "success",
    ]);
    expect(shown(hub)).toMatch(
      /2 of 3 steps done.*\*\*missing\*\*, \[step 3\].*not in the plan: `src\/stray.js`/s,
    );
    expect(hub.report()).toMatch(/<summary>All steps<\/summary>.*\| done \|.*\| missing \|/s);

    hub.repo.commit(WORK[2]);
    const whole = await runAction(hub);
    expect(implementationIn(whole).findings.map(({ status }) => status)).toEqual(["fixed"]);
    expect(hub.statuses.at(-1).description).toMatch(/^GO \(facts only\): 3 of 3 steps done/);
    expect(hub.comments).toHaveLength(1);
  });

  test("a merged plan over three pull requests", async () => {
    const hub = await pullRequestOnMerged(WORK[0], {}, "Rates.\r\n\r\nPlan: plans/tax.md (step 1)");
    const outcome = async () => {
      const run = await runAction(hub);
      expect([kindsIn(run), openIn(implementationIn(run)), hub.gate()]).toEqual([
        ["implementation"],
        [],
        "success",
      ]);
      return statusesIn(run);
    };
    expect(await outcome()).toEqual(["done", LATER, LATER]);
    nextPullRequest(hub, { ...WORK[1], [PLAN]: ticked(2) });
    expect(await outcome()).toEqual([LATER, "done", LATER]);
    // The diff cannot tell what the earlier edit of step 2's file was for.
    nextPullRequest(hub, WORK[2], "Plan: plans/tax.md");
    expect(await outcome()).toEqual(["done", "unverifiable", "done"]);
  });

  test("a plan that renames a file, then the rename", async () => {
    const plan = "1. Modify `src/retry.js:4` to log.\n2. Rename `src/retry.js` to `src/again.js`.\n";
    const hub = await openWithoutCheckout({ [PLAN]: plan });
    await runAction(hub);
    hub.repo.commit({ "src/retry.js": null, "src/again.js": `${SHOP["src/retry.js"]}log();\n` });
    const run = await runAction(hub);
    expect([run.report.reviews.flatMap(openIn), statusesIn(run), implementationIn(run).unplanned]).toEqual([
      [],
      ["done", "done"],
      [],
    ]);
  });

  test("a step quietly dropped from the plan is shown, also after a force-push", async () => {
    const hub = await openPullRequest({ [PLAN]: TAX_PLAN });
    await runAction(hub);
    hub.repo.commit({ ...WORK[0], ...WORK[2], [PLAN]: TAX_PLAN.replace(/.*checkout.*\n/, "") });
    forcePush(hub);
    const run = await runAction(hub);
    expect(implementationIn(run).planChanges).toEqual([
      { change: "dropped", id: "2", title: "Modify src/checkout.js to add the tax." },
    ]);
    expect(shown(hub)).toContain("**dropped**, step 2: Modify src/checkout.js");
  });

  test("a step dropped from a merged plan still counts", async () => {
    const edited = TAX_PLAN.replace(/.*rates.*\n/, "");
    const hub = await pullRequestOnMerged(
      { ...WORK[1], ...WORK[2], [PLAN]: edited },
      {},
      "Plan: plans/tax.md",
    );
    const review = implementationIn(await runAction(hub));
    expect([openIn(review), review.planChanges.map(({ change }) => change)]).toEqual([
      ["MAJOR file-not-created"],
      ["dropped"],
    ]);
    expect(shown(hub)).toContain(`/blob/${hub.repo.git("rev-parse", "main")}/plans/tax.md?plain=1#L3`);
  });

  test("a NO-GO plan deleted while its code stays", async () => {
    const hub = await openWithoutCheckout({ [PLAN]: PHANTOM_PLAN });
    const [{ id }] = (await runAction(hub)).report.reviews[0].findings;
    const blockers = async () =>
      (await runAction(hub)).report.reviews.flatMap(openIn).filter((text) => text.startsWith("BLOCKER"));
    hub.repo.commit({ "src/cart.js": "migrate();\n" });
    hub.repo.commit({ [PLAN]: null });
    expect([await blockers(), hub.gate()]).toEqual([["BLOCKER missing-symbol"], "failure"]);
    forcePush(hub);
    expect([await blockers(), hub.gate()]).toEqual([["BLOCKER missing-symbol"], "failure"]);
    await say(hub, "owner", `/review-plan dismiss ${id} The plan was wrong, the code is not`);
    expect([hub.gate(), hub.replies()]).toEqual(["success", []]);
  });

  test.each([
    ["archived", { "plans/done/tax.md": PHANTOM_PLAN }, "failure"],
    ["moved out of sight", { "notes/tax.md": PHANTOM_PLAN }, "failure"],
    [
      "mended and archived",
      { "plans/done/tax.md": PHANTOM_PLAN.replace("migrate_schema", "cartTotal") },
      "success",
    ],
    [
      "replaced",
      { "plans/cart.md": "# Start again\n\n1. Modify `src/cart.js` so that it migrates by itself.\n" },
      "success",
    ],
  ])("a NO-GO plan %s while its code stays", async (_, changes, gate) => {
    const hub = await openWithoutCheckout({ [PLAN]: PHANTOM_PLAN });
    await runAction(hub);
    hub.repo.commit({ "src/cart.js": "migrate();\n", [PLAN]: null, ...changes });
    await runAction(hub);
    await runAction(hub);
    expect(hub.states()).toEqual(["pending", gate, "pending", gate]);
  });

  test("a typo fixed in an old, implemented plan", async () => {
    const hub = await pullRequestOnMerged({ ...ALL_WORK, [PLAN]: ticked(1, 2, 3) });
    nextPullRequest(hub, {
      [PLAN]: ticked(1, 2, 3).replace("the rates", "its rates"),
      "src/cart.js": "// Tidied.\n",
    });
    const run = await runAction(hub);
    expect([kindsIn(run), run.report.reviews[0].findings, run.outputs.verdict]).toEqual([["plan"], [], "GO"]);
  });

  test("a plan archived along with its code", async () => {
    const hub = await pullRequestOnMerged({
      ...ALL_WORK,
      [PLAN]: null,
      "plans/archive/tax.md": ticked(1, 2, 3),
    });
    const run = await runAction(hub);
    expect([kindsIn(run), statusesIn(run), run.outputs.verdict]).toEqual([
      ["implementation"],
      ["done", "done", "done"],
      "GO",
    ]);
  });

  test("a Plan: line that leads nowhere is INCOMPLETE, until the description is mended", async () => {
    const hub = await pullRequestOnMerged(ALL_WORK, {}, "Plan: plans/txa.md");
    expect([(await runAction(hub)).outputs.verdict, hub.gate()]).toEqual(["INCOMPLETE", "error"]);
    expect(hub.report()).toContain("Did you mean `plans/tax.md`?");
    hub.description = "Plan: plans/tax.md";
    expect([(await runAction(hub)).outputs.verdict, hub.gate()]).toEqual(["GO", "success"]);
  });

  test("code that looks like a merged plan's gets a hint, and no comment", async () => {
    const hub = await pullRequestOnMerged(ALL_WORK, {}, "Adds the tax.");
    hub.gitOverHttp = true;
    const run = await runAction(hub, { workspace: checkOut(hub) });
    expect([run.report.reviews, hub.states(), hub.comments, hub.fetches]).toEqual([[], ["success"], [], 0]);
    expect(run.summary).toContain("add the line `Plan: plans/tax.md`");
  });

  test("taking the Plan: line out is allowed, and shown", async () => {
    const hub = await pullRequestOnMerged(WORK[1], {}, "Plan: plans/tax.md");
    await runAction(hub);
    hub.description = "";
    await runAction(hub);
    expect(hub.report()).toContain("no longer says that it implements `plans/tax.md`");
  });

  test.each([
    ["implementation: gate", "NO-GO", "failure", [undefined]],
    ["implementation: Advisory", "GO", "success", [true]],
    ["implementation: off", "GO", "success", []],
  ])("with %s, failed tests give %s", async (config, verdict, gate, advisory) => {
    const hub = await pullRequestOnMerged(
      ALL_WORK,
      { base: { ".github/plangate.yml": config } },
      "Plan: plans/tax.md",
    );
    const { report } = await runAction(hub, { inputs: { tests: "failure" } });
    expect([report.verdict, hub.gate(), report.reviews.map((review) => review.advisory)]).toEqual([
      verdict,
      gate,
      advisory,
    ]);
  });

  test("require-all-steps claims what the Plan: line leaves out", async () => {
    const base = { ".github/plangate.yml": "require-all-steps: true" };
    const run = await runAction(await pullRequestOnMerged(WORK[1], { base }, "Plan: plans/tax.md (step 2)"));
    expect([statusesIn(run), run.outputs.verdict]).toEqual([
      ["missing", "done", "missing"],
      "GO-WITH-CHANGES",
    ]);
  });
});

describe.concurrent("the test gate", () => {
  async function implemented() {
    const pull = await reviewedPullRequest(undefined, { plan: TAX_PLAN });
    pull.scripts.verifier = [judge(DONE)];
    pull.hub.repo.commit(ALL_WORK);
    return pull;
  }
  const tests = (result) => ({ inputs: { tests: result } });

  test("blocks with no tokens spent on the code, and a comment's run remembers it", async () => {
    const { hub, called } = await implemented();
    const run = await runAction(hub, tests("failure"));
    expect([openIn(implementationIn(run)), hub.gate(), called()]).toEqual([
      ["BLOCKER tests-failed"],
      "failure",
      ["critic"],
    ]);
    for (const result of ["skipped", "success"]) {
      await say(hub, "owner", "/review-plan", tests(result));
      expect([hub.gate(), called()]).toEqual(["failure", []]);
    }
    await runAction(hub, tests("success"));
    expect([hub.gate(), called()]).toEqual(["success", ["verifier"]]);
  });

  test("applies for its own commit only, and so does its dismissal", async () => {
    const { hub, called } = await implemented();
    const payload = { pull_request: { number: 1, head: { sha: hub.head() } } };
    const [{ id }] = implementationIn(await runAction(hub, tests("success, Failure"))).findings;
    await say(hub, "owner", `/review-plan dismiss ${id} Flaky`);
    expect([hub.gate(), called()]).toEqual(["success", ["critic", "verifier"]]);

    hub.repo.commit({ "src/stray.js": "1\n" });
    await runAction(hub, { ...tests("failure"), payload });
    expect(hub.gate()).toBe("success");
    await runAction(hub, tests("failure"));
    expect(hub.gate()).toBe("failure");
  });

  test("says so when a comment's job comes first, and takes the result from the job that is run again", async () => {
    const { hub } = await implemented();
    await say(hub, "owner", "/review-plan", tests("skipped"));
    expect(shown(hub)).toContain("`queue: max`");
    await runAction(hub, tests("failure"));
    await say(hub, "owner", "/review-plan", tests("skipped"));
    expect([hub.gate(), shown(hub).includes("queue: max")]).toEqual(["failure", false]);
  });

  test("is not cleared by a force-push, with or without the plan", async () => {
    const { hub } = await implemented();
    await runAction(hub, tests("failure"));
    forcePush(hub);
    await say(hub, "visitor", "/review-plan", tests("skipped"));
    expect(hub.gate()).toBe("failure");
    hub.repo.commit({ [PLAN]: null });
    forcePush(hub);
    expect(openIn(implementationIn(await runAction(hub, tests("failure"))))).toEqual([
      "BLOCKER tests-failed",
    ]);
  });

  test.each([
    ["cancelled", "the tests were cancelled"],
    ["flaky", 'The input "tests" cannot be "flaky"'],
  ])("does not pass on %s", async (result, message) => {
    const { hub, called } = await implemented();
    const run = await runAction(hub, tests(result));
    expect([hub.gate(), called().includes("verifier")]).toEqual(["error", false]);
    expect(run.summary).toContain(message);
  });

  test("has no say on a plan with no code", async () => {
    const hub = await openWithoutCheckout({ [PLAN]: TAX_PLAN });
    expect((await runAction(hub, tests("failure"))).outputs.verdict).toBe("GO");
  });
});
