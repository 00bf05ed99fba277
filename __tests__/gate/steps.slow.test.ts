// The models are scripted: this proves the wiring, and nothing of the quality of a review.
import { describe, expect, test } from "vitest";
import { forcePush, runAction, say } from "../support/action.ts";
import { recheckAll, reviewedPullRequest } from "../support/bot.ts";
import {
  ALL_WORK,
  BUG,
  branchWith,
  DONE,
  HALF_WORK,
  implementationIn,
  LACKING,
  PLAN,
  RATE,
  RETRY_PARTIAL,
  TAX_PLAN,
  TWO_STEPS,
  verify,
  WORK,
} from "../support/implementation.ts";
import { judge, weigh } from "../support/model-server.ts";
import { SHOP } from "../support/repo.ts";
import { quote } from "../support/review.ts";

const statesIn = (run) =>
  implementationIn(run)
    .findings.filter(({ severity }) => severity === "BLOCKER")
    .map(({ status, closedAs }) => closedAs ?? status);

/** A pull request that claims the whole plan, and is NO-GO. */
async function blocked(changes, verifier, { isMerged = true, ...options } = {}) {
  const pull = await reviewedPullRequest(undefined, { plan: TAX_PLAN, ...options });
  const { hub, scripts } = pull;
  if (isMerged) hub.merge();
  hub.description = `Plan: ${PLAN}`;
  hub.repo.commit(changes);
  Object.assign(scripts, { verifier: [verifier], "code refuter": [weigh(() => ({}))] });
  await runAction(hub);
  expect(hub.gate()).toBe("failure");
  pull.called();
  return pull;
}
const HALF = { ...TWO_STEPS, ...HALF_WORK };
const UNRELATED = { "src/other.js": "export {};\n" };
const describing = (text) => (hub) => Object.assign(hub, { description: text });
const editing = (from, to) => (hub) => hub.repo.commit({ [PLAN]: TAX_PLAN.replace(from, to) });

describe.concurrent.each([
  ["the Plan: line is removed", true, describing("")],
  ["the description says Plan: none", true, describing("Plan: none")],
  ["the Plan: line is narrowed", true, describing(`Plan: ${PLAN} (step 2)`)],
  ["the step becomes optional", false, editing("too.", "too. (optional)")],
  ["the step is cut from the plan", false, editing(/.*retry.*\n/, "")],
])("after a NO-GO on code, once %s", (_, isMerged, act) => {
  const afterwards = async ({ hub }) => {
    act(hub);
    await runAction(hub);
    // A second run must not forget what the first one kept.
    return runAction(hub);
  };

  test("a bug keeps blocking, until it is fixed", async () => {
    const pull = await blocked(ALL_WORK, judge(DONE, BUG), { isMerged });
    const { hub, scripts } = pull;
    scripts.verifier = [judge(DONE)];
    expect([statesIn(await afterwards(pull)), hub.gate()]).toEqual([["open"], "failure"]);
    hub.repo.commit({ "src/tax.js": "export const withTax = (amount) => Math.round(amount * 1.2);\n" });
    scripts["code rechecker"] = [recheckAll("fixed", quote("src/tax.js", "Math.round"))];
    expect([statesIn(await runAction(hub)), hub.gate()]).toEqual([["fixed"], "success"]);
  });

  test("a half-built step keeps blocking, until it is finished", async () => {
    const pull = await blocked(HALF, judge({ ...DONE, 3: RETRY_PARTIAL }), { isMerged });
    const { hub, scripts } = pull;
    expect([statesIn(await afterwards(pull)), hub.gate()]).toEqual([["open"], "failure"]);
    hub.repo.commit(WORK[2]);
    Object.assign(scripts, {
      verifier: [judge(DONE)],
      "code rechecker": [recheckAll("fixed", ...DONE[3].evidence)],
    });
    expect([statesIn(await runAction(hub)), hub.gate()]).toEqual([["fixed"], "success"]);
  });

  test("a step that is not begun shows as put off", async () => {
    const pull = await blocked(TWO_STEPS, judge(LACKING), { isMerged });
    const { findings } = implementationIn(await afterwards(pull));
    expect(findings.slice(0, 1)).toMatchObject([
      { severity: "BLOCKER", status: "dismissed", closedAs: "put-off" },
    ]);
    expect(pull.hub.statuses.at(-1)).toMatchObject({
      state: "success",
      description: expect.stringContaining("put off"),
    });
    expect(pull.hub.report()).not.toContain("fixed");
  });
});

describe.concurrent("a step that is no longer claimed", () => {
  const narrowed = (hub) => {
    hub.description = `Plan: ${PLAN} (steps 1-2)`;
    return runAction(hub);
  };

  test("is put off once its half-built code is taken out, and not on a run that no model finished", async () => {
    const { hub, scripts } = await blocked(HALF, judge({ ...DONE, 3: RETRY_PARTIAL }));
    await narrowed(hub);
    hub.repo.commit({ "src/retry.js": SHOP["src/retry.js"] });
    scripts.verifier = [{ status: 400, message: "down" }];
    expect(statesIn(await runAction(hub))).toEqual(["open"]);
    scripts.verifier = [judge(LACKING)];
    expect([statesIn(await runAction(hub)), statesIn(await runAction(hub))]).toEqual([
      ["put-off"],
      ["put-off"],
    ]);
  });

  test("blocks if it is half built in the same push that narrows the claim", async () => {
    const { hub, scripts } = await blocked(TWO_STEPS, judge(LACKING));
    hub.repo.commit(HALF_WORK);
    scripts.verifier = [judge({ ...DONE, 3: RETRY_PARTIAL })];
    expect([statesIn(await narrowed(hub)), hub.gate()]).toEqual([["open"], "failure"]);
  });

  test("is not put off by another opinion of the same half-built code", async () => {
    const { hub, scripts } = await blocked(HALF, judge({ ...DONE, 3: RETRY_PARTIAL }));
    hub.repo.commit(UNRELATED);
    scripts.verifier = [judge({ ...DONE, 3: { ...RETRY_PARTIAL, status: "missing" } })];
    expect([statesIn(await narrowed(hub)), hub.gate()]).toEqual([["open"], "failure"]);
  });

  test("is put off if an earlier change half built it", async () => {
    const { hub } = await blocked(TWO_STEPS, judge({ ...DONE, 3: RETRY_PARTIAL }), { base: HALF_WORK });
    expect([statesIn(await narrowed(hub)), hub.gate()]).toEqual([["put-off"], "success"]);
  });

  test.each([
    ["half built", { "src/a.js": "export const a = 1;\n" }, "failure"],
    ["not begun", {}, "success"],
  ])("with no key and fail-on: changes, counts only if it is begun: %s", async (_, begun, gate) => {
    const plan = "1. Create `src/tax.js`.\n2. Create `src/a.js` and create `src/b.js`.\n";
    const inputs = { "fail-on": "changes" };
    const { hub } = await blocked({ ...WORK[0], ...begun }, judge(), { plan, inputs });
    hub.description = "";
    const { findings } = implementationIn(await runAction(hub));
    expect([hub.gate(), findings.filter(({ status }) => status === "fixed")]).toEqual([gate, []]);
  });
});

describe.concurrent("a step's BLOCKER", () => {
  const pushed = (pull, changes, third) => {
    pull.hub.repo.commit(changes);
    pull.scripts.verifier = [judge({ ...DONE, 3: third })];
    return runAction(pull.hub);
  };
  const halfBuilt = () => blocked(HALF, judge({ ...DONE, 3: RETRY_PARTIAL }));

  test.each(["MINOR", undefined])(
    "is not lowered to the severity %s by the verifier alone, with its files as they were",
    async (severity) => {
      expect(statesIn(await pushed(await halfBuilt(), UNRELATED, { ...RETRY_PARTIAL, severity }))).toEqual([
        "open",
      ]);
    },
  );

  test.each([
    ["another defect", false, "failure"],
    ["the same lack in other words", true, "success"],
  ])("once dismissed, meets %s in that step", async (_, isSame, gate) => {
    const pull = await halfBuilt();
    const [{ id }] = implementationIn(await runAction(pull.hub)).findings;
    await say(pull.hub, "owner", `/review-plan dismiss ${id} later`);
    pull.scripts["code refuter"] = [weigh(() => (isSame ? { same_as: id } : {}))];
    const edited = { "src/retry.js": `${HALF_WORK["src/retry.js"]}charge();\n` };
    await pushed(pull, edited, { ...RETRY_PARTIAL, title: "The retry charges twice" });
    expect([pull.hub.gate(), pull.hub.report()]).toEqual([gate, expect.stringContaining("charges twice")]);
  });

  test("does not stay fixed once its fix is reverted, for want of a ruling", async () => {
    const pull = await blocked(TWO_STEPS, judge(LACKING));
    await pushed(pull, WORK[2], DONE[3]);
    await pushed(pull, { "src/retry.js": SHOP["src/retry.js"] }, {});
    expect(pull.hub.gate()).toBe("error");
  });
});

describe.concurrent("a bug", () => {
  test("is not fixed by an edit of the plan", async () => {
    const { hub, scripts } = await blocked(ALL_WORK, judge(DONE, BUG), { isMerged: false });
    hub.repo.commit({ [PLAN]: `${TAX_PLAN}\nRounding is out of scope.\n` });
    const recheck = recheckAll("fixed", { kind: "plan", text: "Rounding is out of scope" });
    Object.assign(scripts, { verifier: [judge(DONE)], "code rechecker": [recheck] });
    expect(statesIn(await runAction(hub))).toEqual(["open"]);
  });

  test("keeps blocking when another plan takes the place of its own", async () => {
    const { hub, scripts } = await blocked(ALL_WORK, judge(DONE, BUG), { isMerged: false });
    hub.description = "";
    scripts.verifier = [judge()];
    const other =
      "# Start again\n\nAll of `src/tax.js`, `src/checkout.js` and `src/retry.js` are done anew.\n";
    hub.repo.commit({ [PLAN]: null, "plans/new.md": other });
    forcePush(hub);
    await runAction(hub);
    expect(hub.gate()).toBe("failure");
  });

  test("stops blocking when all the code leaves the change", async () => {
    const { hub } = await blocked(ALL_WORK, judge(DONE, BUG));
    hub.description = "";
    hub.repo.git("reset", "--hard", "main");
    hub.repo.commit({ "README.md": "Shop\n" });
    expect([(await runAction(hub)).report.reviews, hub.gate()]).toEqual([[], "success"]);
  });

  test("goes to a person after three rounds, with the gate closed", async () => {
    const { hub, scripts, called } = await blocked(ALL_WORK, judge(DONE, BUG));
    const push = (number) => {
      hub.repo.commit({ [`src/${number}.js`]: "export {};\n" });
      return runAction(hub);
    };
    await push(2);
    await runAction(hub);
    expect(hub.report()).not.toContain("A person must decide");
    await push(3);
    expect(hub.report()).toMatch(/A person must decide: the code for .* after 3 rounds/);
    called();
    Object.assign(scripts, { verifier: [judge(DONE)], "code rechecker": [recheckAll("fixed", RATE)] });
    await push(4);
    expect([called(), hub.gate()]).toEqual([[], "failure"]);
    await say(hub, "writer", "/review-plan");
    expect([called(), hub.gate()]).toEqual([["code rechecker", "verifier"], "success"]);
  });
});

describe.concurrent("a commit that names a plan which git ignores", () => {
  const withCommit = async () => {
    const { hub } = await reviewedPullRequest(undefined, {
      plan: TAX_PLAN,
      base: { ".gitignore": "notes/\n" },
      inputs: {},
    });
    hub.merge();
    hub.repo.commit(ALL_WORK);
    hub.repo.git("commit", "--allow-empty", "-m", "Tax\n\nPlan: notes/mine.md");
    return hub;
  };

  test.each([
    ["", "error", ["notes/mine.md"]],
    ["Plan: N/A", "error", ["notes/mine.md"]],
    ["Plan: none of the old ones apply", "error", ["notes/mine.md"]],
    ["Plan: none", "success", []],
    ["**Plan:** None (it is only a note)", "success", []],
    [`Plan: ${PLAN}`, "success", [PLAN]],
  ])("under the description %j gives %s", async (description, gate, plans) => {
    const hub = Object.assign(await withCommit(), { description });
    expect([(await runAction(hub)).report.reviews.map(({ plan }) => plan), hub.gate()]).toEqual([
      plans,
      gate,
    ]);
  });
});

test.concurrent.each([
  ["not begun is exempted", {}, "exempted"],
  ["half built stays open", { "src/a.js": "export const a = 1;\n" }, "open"],
])("under a marker that comes after the finding, a step that is %s", async (_, begun, state) => {
  const plan = "1. Create `src/tax.js`.\n2. Add these:\n   - Create: `src/a.js`\n   - Create: `src/b.js`\n";
  const repo = branchWith({ ...WORK[0], ...begun, "plans/new.md": plan });
  const stateOfB = async () => {
    const { findings } = (await verify(repo, ["plans/new.md", "--ledger", ".git/ledger"])).review;
    const { status, closedAs } = findings.find(({ subject }) => subject === "src/b.js");
    return closedAs ?? status;
  };
  expect(await stateOfB()).toBe("open");
  repo.write({ "plans/new.md": plan.replace("b.js`", "b.js` <!-- plangate-ignore -->") });
  expect(await stateOfB()).toBe(state);
});
