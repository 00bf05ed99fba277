import { describe, expect, test } from "vitest";
import { runAction, say } from "../support/action.ts";
import { idsOf, recheckAll, reviewedPullRequest } from "../support/bot.ts";
import {
  ALL_WORK,
  DONE,
  implementationIn,
  openIn,
  PLAN,
  TAX_PLAN,
  ticked,
  WORK,
} from "../support/implementation.ts";
import { judge, submit } from "../support/model-server.ts";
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

  test("does not block unless a recheck finds it", async () => {
    const { hub, scripts } = await merged();
    implement(hub);
    scripts["plan-to-code rechecker"] = [recheckAll("fixed", quote("src/retry.js", "this is not there"))];
    expect(await openAfterRun(hub)).toEqual(["MAJOR missed-caller"]);
  });

  test("waits for the pull request that does its step", async () => {
    const { hub } = await merged();
    hub.repo.commit({ ...WORK[0], ...WORK[1], [PLAN]: ticked(1, 2) });
    expect(await openAfterRun(hub)).toEqual([]);
    hub.merge();
    hub.repo.commit({ ...WORK[2], [PLAN]: ticked(1, 2, 3) });
    expect(await openAfterRun(hub)).toEqual(["BLOCKER missed-caller"]);
  });

  test.each([
    ["it was dismissed", (hub, id) => say(hub, "owner", `/review-plan dismiss ${id} fine`)],
    ["the comment is not ours", (hub) => Object.assign(hub.comments[0].user, { login: "visitor" })],
  ])("is not taken if %s", async (_, beforeMerge) => {
    const { hub } = await merged(beforeMerge);
    implement(hub);
    expect(await openAfterRun(hub)).toEqual([]);
  });

  test("is said to be unknown if GitHub fails, and found by the next run", async () => {
    const { hub } = await merged();
    implement(hub);
    hub.faults = [{ route: "/issues/2/comments", status: 403 }];
    await runAction(hub);
    expect([hub.gate(), hub.report()]).toEqual(["success", expect.stringContaining("are not rechecked")]);
    expect(await openAfterRun(hub)).toEqual(["BLOCKER missed-caller"]);
  });
});
