import { describe, expect, test } from "vitest";
import { lineForMention } from "../../src/change/implementation/plan-lines.ts";
import { DEFAULT_PLANS, planMatcher } from "../../src/config/globs.ts";
import { openPullRequest, runAction, say } from "../support/action.ts";
import { ALL_WORK, branchWith, openIn, PLAN, TAX_PLAN, verify, WORK } from "../support/implementation.ts";

const CONFIG = ".github/plangate.yml";
const REQUIRED = "require-plan: [src, 'db/**', '!src/ui']\n";
const openOn = (changes, more, config = "") =>
  openPullRequest(changes, { [CONFIG]: REQUIRED + config, [PLAN]: TAX_PLAN }, more);
const rulesIn = ({ report }) => report.reviews.flatMap(openIn);
const BLOCKED = "BLOCKER plan-required";

describe.concurrent("require-plan", () => {
  test("closes the gate, says how to open it, and opens it once a plan is linked", async () => {
    const hub = await openOn(WORK[0]);
    const run = await runAction(hub);
    const [{ id, file }] = run.report.reviews[0].findings;
    expect([run.report.verdict, rulesIn(run), file]).toEqual(["NO-GO", [BLOCKED], "src/tax.js"]);
    expect(hub.statuses.at(-1).description).toBe("NO-GO: A change to src needs a plan, and none is linked");
    expect(hub.report()).toMatch(new RegExp(`\`Plan: .*\`/review-plan dismiss ${id} REASON\``));

    hub.description = `Plan: ${PLAN} (step 1)`;
    expect([(await runAction(hub)).report.reviews.map(({ plan }) => plan), hub.gate()]).toEqual([
      [PLAN],
      "success",
    ]);
    hub.description = "Plan: none";
    expect(rulesIn(await runAction(hub))).toEqual([BLOCKED]);
  });

  test("is waived in sight, for one glob at a time", async () => {
    const hub = await openOn(WORK[0]);
    const [{ id }] = (await runAction(hub)).report.reviews[0].findings;
    await say(hub, "owner", `/review-plan dismiss ${id} a typo`);
    hub.repo.commit({ "src/a.js": "1\n" });
    await runAction(hub);
    expect([hub.gate(), hub.statuses.at(-1).description]).toEqual([
      "success",
      expect.stringContaining("1 BLOCKER waived by owner"),
    ]);
    hub.repo.commit({ "db/1.sql": "drop table orders;\n" });
    expect(rulesIn(await runAction(hub))).toEqual([BLOCKED]);
  });

  test.each([
    ["a deletion", { "src/cart.js": null }, {}, ""],
    ["a document", { "db/schema.md": "# Tables\n" }, {}, ""],
    ["an edit of a plan that is not linked", { ...WORK[0], [PLAN]: `${TAX_PLAN}\nMore.\n` }, {}, ""],
    ["a config that the change relaxes", { ...WORK[0], [CONFIG]: "depth: thorough\n" }, {}, ""],
    ["an advisory review", WORK[0], {}, "implementation: advisory"],
    [
      "a wrong link in an advisory review",
      WORK[0],
      { description: "Plan: plans/vat.md" },
      "implementation: advisory",
    ],
    ["no review of code", WORK[0], {}, "implementation: off"],
  ])("holds with %s", async (_, changes, more, config) => {
    const hub = await openOn(changes, more, config);
    expect([rulesIn(await runAction(hub)), hub.gate()]).toEqual([[BLOCKED], "failure"]);
  });

  test.each([
    ["other paths", { "lib/a.js": "1\n", "src/ui/a.js": "1\n" }, {}, "", "GO"],
    ["a plan under such a path", { "src/plans/vat.md": "# VAT\n\n1. Think.\n" }, {}, "", "GO"],
    ["a plan that comes with the code", { ...ALL_WORK, "plans/vat.md": TAX_PLAN }, {}, "", "GO"],
    [
      "a document and a new plan",
      { "db/schema.md": "# Tables\n", "plans/db.md": "# DB\n\n1. Think.\n" },
      {},
      "",
      "GO",
    ],
    ["a link and no review of code", WORK[0], { description: `Plan: ${PLAN}` }, "implementation: off", "GO"],
    [
      "a wrong link, which has its own message",
      WORK[0],
      { description: "Plan: plans/vat.md" },
      "",
      "INCOMPLETE",
    ],
  ])("asks for nothing with %s", async (_, changes, more, config, verdict) => {
    const run = await runAction(await openOn(changes, more, config));
    expect([run.report.verdict, rulesIn(run).includes(BLOCKED)]).toEqual([verdict, false]);
  });

  test.each([
    [".github/plangate.yaml", { hasNoCheckout: true }, []],
    [CONFIG, {}, [{ route: "/contents/", status: 404 }]],
  ])("holds in a %s that the first call does not find", async (path, more, faults) => {
    const hub = await openPullRequest(WORK[0], { [path]: REQUIRED }, { ...more, faults });
    expect(rulesIn(await runAction(hub))).toEqual([BLOCKED]);
  });

  test("costs a change to other paths no call", async () => {
    const hubs = await Promise.all(
      [{}, { [CONFIG]: REQUIRED }].map((base) => openPullRequest({ "lib/a.js": "1\n" }, base)),
    );
    await Promise.all(hubs.map((hub) => runAction(hub)));
    expect(hubs.map(({ calls }) => calls.length)).toEqual([7, 7]);
  });

  test("applies in `verify` unless a plan is named", async () => {
    const repo = branchWith(WORK[0], { base: { [CONFIG]: REQUIRED } });
    expect([rulesIn(await verify(repo, [])), rulesIn(await verify(repo, [PLAN, "--steps", "1"]))]).toEqual([
      [BLOCKED],
      [],
    ]);
  });
});

describe.concurrent("a plan that is named in prose", () => {
  const description = `Replaces plans/gone.md. Implements task 2 of ${PLAN}.`;

  test.each([
    ["with no fetch", [], 7],
    ["from git", [{ route: "/files", status: 200, body: [] }], undefined],
  ])("gets the line that would link it, %s", async (_, faults, calls) => {
    const hub = await openPullRequest(WORK[1], { [PLAN]: TAX_PLAN }, { description, faults });
    const { summary } = await runAction(hub);
    expect([hub.statuses.at(-1).description, hub.report()]).toEqual([
      `GO: no plan is linked. To link one, add to the description: Plan: ${PLAN} (task 2)`,
      undefined,
    ]);
    expect(summary).toContain(`put \`Plan: ${PLAN} (task 2)\` on a line of its own`);
    if (calls) expect(hub.calls.length).toBe(calls);
  });

  test.each([
    ["See **docs/plans/2026-01-02-step-3.md**, please", "Plan: docs/plans/2026-01-02-step-3.md"],
    ["Steps 1-2 of [the plan](./plans/tax.md#steps) are done", "Plan: plans/tax.md (Steps 1-2)"],
    ["Per https://github.com/o/r/blob/main/plans/tax.md", "Plan: plans/tax.md"],
    ["As in https://github.com/other/r/blob/main/plans/tax.md", undefined],
    ["Fixes step 9 of the build. Unrelated to plans/tax.md", "Plan: plans/tax.md"],
    ["Updates docs/tax.md and plans/README.md", undefined],
    ["<!-- Name a plan, such as plans/tax.md -->", undefined],
    ["```\nM plans/tax.md\n```", undefined],
    ["Unlike plans/tax.md\n\nPlan: none", undefined],
  ])("%j gives %s", (text, line) => {
    expect(lineForMention([text], planMatcher(DEFAULT_PLANS), "https://github.com/o/r")).toBe(line);
  });
});
