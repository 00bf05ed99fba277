import { describe, expect, test } from "vitest";
import { runAction, say } from "../support/action.ts";
import { idsOf, recheckAll, reviewedPullRequest, statesOf } from "../support/bot.ts";
import {
  ALL_WORK,
  DONE,
  implementationIn,
  openIn,
  PLAN,
  TAX_PLAN,
  ticked,
  UNTAXED,
  WORK,
} from "../support/implementation.ts";
import { call, judge, submit } from "../support/model-server.ts";
import { SHOP } from "../support/repo.ts";
import { BLOCKER, quote } from "../support/review.ts";

/** The plan has a BLOCKER on its third step. */
async function merged(beforeMerge = () => {}) {
  const pull = await reviewedPullRequest([submit({ ...BLOCKER, plan_line: 5 })], { plan: TAX_PLAN });
  const [id] = idsOf(await runAction(pull.hub));
  await beforeMerge(pull.hub, id);
  pull.hub.merge();
  pull.scripts.verifier = [judge(DONE)];
  pull.called();
  return { ...pull, id };
}
function implement(hub) {
  hub.repo.commit(ALL_WORK);
  hub.description = `Plan: ${PLAN}`;
}
const openAfterRun = async (hub) => openIn(implementationIn(await runAction(hub)));

describe.concurrent("a finding that was open when its plan was merged", () => {
  test("blocks code that has it, is looked up once, and can be dismissed", async () => {
    const { hub, id, called } = await merged();
    implement(hub);
    expect([await openAfterRun(hub), called()]).toEqual([
      ["BLOCKER missed-caller"],
      ["plan-to-code rechecker", "verifier"],
    ]);
    hub.calls = [];
    await say(hub, "owner", `/review-plan dismiss ${id} as agreed`);
    expect([hub.gate(), called(), hub.calls.filter((call) => call.endsWith("/pulls"))]).toEqual([
      "success",
      [],
      [],
    ]);
  });

  test("is fixed by code that avoids it, also if the plan is older than the fetched history", async () => {
    const { hub, scripts } = await merged();
    for (let index = 0; index < 55; index++) hub.repo.git("commit", "--allow-empty", "-m", "More");
    hub.merge();
    implement(hub);
    scripts["plan-to-code rechecker"] = [recheckAll("fixed", quote("src/retry.js", "withTax(cartTotal"))];
    const { findings, verdict } = implementationIn(await runAction(hub));
    expect([verdict, findings.map(({ status }) => status)]).toEqual(["GO", ["fixed"]]);
  });

  test("is neither a blocker nor a pass while no recheck rules on it", async () => {
    const { hub, scripts } = await merged();
    implement(hub);
    scripts["plan-to-code rechecker"] = [recheckAll("fixed", quote("src/retry.js", "this is not there"))];
    expect([await openAfterRun(hub), hub.gate()]).toEqual([["MAJOR missed-caller"], "error"]);
  });

  test("waits for the pull request that does its step", async () => {
    const { hub } = await merged();
    hub.repo.commit({ ...WORK[0], ...WORK[1], [PLAN]: ticked(1, 2) });
    expect(await openAfterRun(hub)).toEqual([]);
    hub.merge();
    hub.repo.commit({ ...WORK[2], [PLAN]: ticked(1, 2, 3) });
    expect(await openAfterRun(hub)).toEqual(["BLOCKER missed-caller"]);
  });

  test("is put off once the code that had it is taken out, which needs evidence", async () => {
    const { hub, scripts } = await merged();
    implement(hub);
    await runAction(hub);
    hub.description = `Plan: ${PLAN} (steps 1-2)`;
    const gateAfter = async (changes, ...evidence) => {
      hub.repo.commit(changes);
      scripts["plan-to-code rechecker"] = [recheckAll("not-built", ...evidence)];
      return [statesOf(await runAction(hub)), hub.gate()];
    };
    expect(await gateAfter({ "src/more.js": "1\n" })).toEqual([["BLOCKER open"], "failure"]);
    expect(await gateAfter({ "src/retry.js": SHOP["src/retry.js"] }, UNTAXED)).toEqual([
      ["BLOCKER put-off"],
      "success",
    ]);
  });

  test("is not fixed by a quotation of the plan", async () => {
    const { hub, scripts } = await merged();
    implement(hub);
    await runAction(hub);
    hub.repo.commit({ "src/more.js": "1\n" });
    scripts["plan-to-code rechecker"] = [recheckAll("fixed", { kind: "plan", text: "add the tax too" })];
    expect(await openAfterRun(hub)).toEqual(["BLOCKER missed-caller"]);
  });

  test("blocks on a line of no step, though an optional step is not built", async () => {
    const plan = `${TAX_PLAN}- [ ] Create \`src/log.js\` (optional).\n`;
    const { hub, scripts } = await reviewedPullRequest([submit({ ...BLOCKER, plan_line: 1 })], { plan });
    await runAction(hub);
    hub.merge();
    implement(hub);
    Object.assign(scripts, {
      verifier: [judge(DONE)],
      "plan-to-code rechecker": [recheckAll("open", ...DONE[3].evidence)],
    });
    expect(await openAfterRun(hub)).toEqual(["BLOCKER missed-caller"]);
  });

  test("is not taken from a comment that is not ours", async () => {
    const { hub } = await merged((hub) => Object.assign(hub.comments[0].user, { login: "visitor" }));
    implement(hub);
    expect(await openAfterRun(hub)).toEqual([]);
  });

  test("is INCOMPLETE if GitHub fails, and found by the next run", async () => {
    const { hub } = await merged();
    implement(hub);
    hub.faults = [{ route: "/issues/2/comments", status: 403 }];
    await runAction(hub);
    expect([hub.gate(), hub.report()]).toEqual(["error", expect.stringContaining("could not be read")]);
    expect(await openAfterRun(hub)).toEqual(["BLOCKER missed-caller"]);
  });

  test.each([
    [
      "a typo is fixed and a step added",
      { [PLAN]: TAX_PLAN.replace("\n\n", "\n\n- [ ] Warn the team.\n").replace("too", "to") },
      PLAN,
      6,
      "4",
    ],
    ["it is renamed", { [PLAN]: null, "plans/vat.md": TAX_PLAN }, "plans/vat.md", 5, "3"],
  ])(
    "is still checked against the code after %s in another pull request",
    async (_, changes, path, line, step) => {
      const { hub, scripts } = await merged();
      Object.assign(scripts, { critic: [submit()], verifier: [judge()] });
      hub.repo.commit(changes);
      expect((await runAction(hub)).outputs.verdict).toBe("GO");
      hub.merge();
      implement(hub);
      hub.description = `Plan: ${path}`;
      expect(implementationIn(await runAction(hub)).findings).toMatchObject([
        { severity: "BLOCKER", status: "open", line, step },
      ]);
    },
  );

  test.each([`Plan: ${PLAN} (step 1)`, ""])(
    "keeps blocking the code that has it under the description %j",
    async (text) => {
      const { hub } = await merged();
      implement(hub);
      await runAction(hub);
      hub.description = text;
      expect([await openAfterRun(hub), hub.gate()]).toEqual([["BLOCKER missed-caller"], "failure"]);
    },
  );
});

describe.concurrent.each([
  ["is merged", (hub) => hub.merge()],
  ["gets its code in the same pull request", () => {}],
])("a BLOCKER that was dismissed before its plan %s", (_, then) => {
  async function waivedThenBuilt(recheck) {
    const { hub, scripts, requests } = await reviewedPullRequest([submit({ ...BLOCKER, plan_line: 5 })], {
      plan: TAX_PLAN,
    });
    const [id] = idsOf(await runAction(hub));
    await say(hub, "owner", `/review-plan dismiss ${id} will handle in code`);
    then(hub);
    implement(hub);
    Object.assign(scripts, { verifier: [judge(DONE)], "plan-to-code rechecker": [recheck] });
    return { hub, id, requests, run: await runAction(hub) };
  }

  test("blocks code that has the defect, until it is dismissed there too", async () => {
    const { hub, id, requests } = await waivedThenBuilt(recheckAll("open"));
    expect(requests.find(({ role }) => role === "plan-to-code rechecker").raw).toContain(
      "will handle in code",
    );
    expect([hub.gate(), hub.report()]).toEqual([
      "failure",
      expect.stringContaining("owner waived this in the plan"),
    ]);
    await say(hub, "owner", `/review-plan dismiss ${id} we can live with it`);
    hub.repo.commit({ "src/more.js": "export {};\n" });
    await runAction(hub);
    expect(hub.statuses.at(-1)).toMatchObject({
      state: "success",
      description: expect.stringContaining("waived by owner"),
    });
  });

  test.each([
    [
      "the code avoids it",
      recheckAll("fixed", quote("src/retry.js", "withTax(cartTotal")),
      "fixed",
      "success",
    ],
    ["the reason holds for the code", recheckAll("waived"), "dismissed", "success"],
    ["the recheck leaves it out", call("submit_rechecks", { rechecks: [] }), "dismissed", "error"],
  ])("where %s is %s", async (_, recheck, status, gate) => {
    const { hub, run } = await waivedThenBuilt(recheck);
    expect([statesOf(run), hub.gate()]).toEqual([[`BLOCKER ${status}`], gate]);
  });
});

test.concurrent.each([
  ["quotes the call", [quote("src/retry.js", "withTax(cartTotal")], "failure"],
  ["quotes nothing", [], "success"],
])("a dismissed phantom blocks its code if the recheck %s", async (_, evidence, gate) => {
  const plan = `${TAX_PLAN}\nCall the existing \`migrate_schema()\`.\n`;
  const { hub, scripts } = await reviewedPullRequest(undefined, { plan });
  await say(hub, "owner", `/review-plan dismiss ${idsOf(await runAction(hub))} will handle in code`);
  hub.merge();
  implement(hub);
  Object.assign(scripts, {
    verifier: [judge(DONE)],
    "plan-to-code rechecker": [recheckAll("open", ...evidence)],
  });
  await runAction(hub);
  expect(hub.gate()).toBe(gate);
});
