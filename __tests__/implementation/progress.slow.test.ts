import { describe, expect, test } from "vitest";
import { openWithoutCheckout, runAction } from "../support/action.ts";
import { reviewedPullRequest } from "../support/bot.ts";
import {
  ALL_WORK,
  DONE,
  implementationIn,
  LACKING,
  openIn,
  PLAN,
  statusesIn,
  TAX_PLAN,
  TWO_STEPS,
  ticked,
  verify,
  WORK,
} from "../support/implementation.ts";
import { judge } from "../support/model-server.ts";
import { createRepo, SHOP } from "../support/repo.ts";

const progressIn = (run) => implementationIn(run).steps.map(({ progress }) => progress);
const COMMENTED = { "src/checkout.js": `// Pays.\n${SHOP["src/checkout.js"]}` };

/** A branch with `changes`, after the plan and then each of the `earlier` commits were merged. */
function after(earlier, changes) {
  const repo = createRepo(SHOP);
  repo.commit({ [PLAN]: TAX_PLAN });
  for (const [files, message = "Work"] of earlier) {
    repo.write(files).git("add", "--all");
    repo.git("commit", "-m", message);
  }
  return repo.branch().write(changes);
}

describe.concurrent("a step that the change does not claim", () => {
  test.each([
    ["whose files are untouched is left", [], ["left", "left"]],
    ["whose new file is there was done earlier", [[WORK[0]]], ["earlier", "left"]],
    ["that is ticked was done earlier", [[{ ...TWO_STEPS, [PLAN]: ticked(1, 2) }]], ["earlier", "earlier"]],
    ["that is ticked without its file is not counted", [[{ [PLAN]: ticked(1) }]], [undefined, "left"]],
    [
      "whose file was edited for some reason is not counted",
      [[WORK[0]], [COMMENTED]],
      ["earlier", undefined],
    ],
    [
      "whose file was edited with the plan's new file was done earlier",
      [[TWO_STEPS]],
      ["earlier", "earlier"],
    ],
    [
      "that a commit listed was done earlier",
      [[WORK[1], `Tax\n\nPlan: ${PLAN} (step 2)`]],
      ["left", "earlier"],
    ],
    [
      "whose file was edited for another step is not counted",
      [[{ ...WORK[0], ...COMMENTED }, `Tax\n\nPlan: ${PLAN} (step 1)`]],
      ["earlier", undefined],
    ],
    [
      "that a commit listed of another plan is not counted",
      [[WORK[1], "Plan: plans/vat.md (step 2)"]],
      ["left", undefined],
    ],
  ])("%s", async (_, earlier, expected) => {
    const run = await verify(after(earlier, WORK[2]), [PLAN, "--steps", "3"]);
    expect(progressIn(run)).toEqual([...expected, "here"]);
    expect([statusesIn(run), run.report.verdict]).toEqual([
      ["not-in-this-change", "not-in-this-change", "done"],
      "GO",
    ]);
  });
});

test.each([
  ["no work is merged", [], "left"],
  ["earlier work listed other steps", [[WORK[0], `Plan: ${PLAN} (step 1)`]], "left"],
  ["earlier work listed it", [[WORK[0], `Plan: ${PLAN} (steps 1, 4)`]], "earlier"],
  ["earlier work listed no steps", [[WORK[0]]], undefined],
])("a step that names nothing, where %s", async (_, earlier, progress) => {
  const repo = after([[{ [PLAN]: `${TAX_PLAN}- [ ] Tell the accountant.\n` }], ...earlier], WORK[2]);
  expect(progressIn(await verify(repo, [PLAN, "--steps", "3"]))[3]).toBe(progress);
});

describe.concurrent("earlier work is not credited to another step", () => {
  const ROUNDING = `${TAX_PLAN}- [ ] Modify \`src/checkout.js\` to round the total.\n`;
  const SIGN_OFF = TAX_PLAN.replace("- [ ] Modify", "- [ ] Get the rates signed off.\n- [ ] Modify");
  test.each([
    [
      "that edits the same file",
      [[{ [PLAN]: ROUNDING }], [TWO_STEPS]],
      3,
      ["earlier", undefined, "here", undefined],
    ],
    [
      "that it left unticked",
      [
        [{ [PLAN]: ROUNDING }],
        [{ ...TWO_STEPS, [PLAN]: ROUNDING.replace("[ ]", "[x]").replace("[ ]", "[x]") }, `Plan: ${PLAN}`],
      ],
      3,
      ["earlier", "earlier", "here", undefined],
    ],
    [
      "that was added later",
      [[TWO_STEPS, `Plan: ${PLAN}`], [{ [PLAN]: ROUNDING }]],
      3,
      ["earlier", "earlier", "here", undefined],
    ],
    [
      "that has taken its number",
      [[WORK[1], `Plan: ${PLAN} (step 2)`], [{ [PLAN]: SIGN_OFF }]],
      4,
      ["left", "left", "earlier", "here"],
    ],
  ])("%s", async (_, earlier, step, progress) => {
    expect(progressIn(await verify(after(earlier, WORK[2]), [PLAN, "--steps", `${step}`]))).toEqual(progress);
  });
});

test("a step that shares its file with this change's was still done earlier", async () => {
  const more = { "src/tax.js": `${WORK[0]["src/tax.js"]}export const rate = 0.2;\n` };
  expect(progressIn(await verify(after([[WORK[0]]], { ...WORK[1], ...more })))).toEqual([
    "earlier",
    "here",
    "left",
  ]);
});

test("each pull request of a plan shows what is done earlier, done here and left", async () => {
  const hub = await openWithoutCheckout({ [PLAN]: TAX_PLAN });
  const next = async (files, steps) => {
    hub.merge();
    hub.description = `Plan: ${PLAN} (step ${steps})`;
    hub.repo.commit(files);
    await runAction(hub);
    return [hub.statuses.at(-1).description, hub.report().match(/^Done .*/m)[0]];
  };
  expect(await next(WORK[1], 2)).toEqual([
    "GO (facts only): 1 of 3 steps done, 2 left; no findings",
    "Done here: 2. Left: 1, 3.",
  ]);
  expect(await next(WORK[2], 3)).toEqual([
    "GO (facts only): 2 of 3 steps done (1 earlier), 1 left; no findings",
    "Done earlier: 2. Done here: 3. Left: 1.",
  ]);
  expect((await next(WORK[0], 1))[1]).toBe("Done earlier: 2–3. Done here: 1.");
});

describe.concurrent("a pull request with no code", () => {
  const ARCHIVED = { [PLAN]: null, "plans/done/tax.md": TAX_PLAN };

  async function finishing(work, changes, base) {
    const hub = await openWithoutCheckout({ [PLAN]: TAX_PLAN }, base);
    hub.repo.commit(work);
    hub.merge();
    hub.repo.commit(changes);
    return runAction(hub);
  }

  test.each([
    [
      "ticks steps that are done",
      ALL_WORK,
      { [PLAN]: ticked(1, 2, 3) },
      ["earlier", "earlier", "earlier"],
      [],
    ],
    [
      "ticks only the steps that are done",
      TWO_STEPS,
      { [PLAN]: ticked(1, 2) },
      ["earlier", "earlier", "left"],
      [],
    ],
    [
      "ticks an edit that nobody made",
      TWO_STEPS,
      { [PLAN]: ticked(3) },
      ["earlier", "earlier", "left"],
      ["MAJOR no-trace"],
    ],
    [
      "ticks a file that nobody made",
      WORK[1],
      { [PLAN]: ticked(1, 2) },
      ["left", "earlier", "left"],
      ["MAJOR file-not-created"],
    ],
    ["archives a finished plan", ALL_WORK, ARCHIVED, ["earlier", "earlier", "earlier"], []],
    [
      "archives a plan that was given up",
      TWO_STEPS,
      ARCHIVED,
      ["earlier", "earlier", "left"],
      ["MINOR no-trace"],
    ],
  ])("that %s is checked against the tree", async (_, work, changes, progress, open) => {
    const run = await finishing(work, changes, { ".github/plangate.yml": "require-all-steps: true" });
    expect([run.report.reviews.length, progressIn(run), openIn(implementationIn(run))]).toEqual([
      1,
      progress,
      open,
    ]);
  });

  test.each([
    [
      "was renamed after its work",
      [{ "plans/old.md": TAX_PLAN }, ALL_WORK, { "plans/old.md": null, [PLAN]: TAX_PLAN }],
      [],
    ],
    ["was merged after its work", [ALL_WORK, { [PLAN]: TAX_PLAN }], []],
    [
      "has its file under another name",
      [{ [PLAN]: TAX_PLAN }, { ...WORK[1], ...WORK[2], "src/tax.ts": WORK[0]["src/tax.js"] }],
      ["MINOR file-not-created"],
    ],
  ])("that ticks a plan which %s has no serious finding", async (_, commits, open) => {
    const hub = await openWithoutCheckout({});
    for (const files of commits) hub.repo.commit(files);
    hub.merge();
    hub.repo.commit({ [PLAN]: ticked(1, 2, 3) });
    expect(openIn(implementationIn(await runAction(hub)))).toEqual(open);
  });

  test("that archives a plan takes no stray edit for its work", async () => {
    expect(progressIn(await finishing(COMMENTED, ARCHIVED))).toEqual(["left", undefined, "left"]);
  });

  test("has a model look for each ticked step, and passes once a false tick is taken back", async () => {
    const { hub, scripts, requests } = await reviewedPullRequest(undefined, { plan: TAX_PLAN });
    hub.repo.commit({ ...TWO_STEPS, "src/retry.js": `// Retries.\n${SHOP["src/retry.js"]}` });
    hub.merge();
    hub.repo.commit({ [PLAN]: ticked(1, 2, 3) });
    scripts.verifier = [judge(LACKING)];
    expect(openIn(implementationIn(await runAction(hub)))).toEqual(["BLOCKER step-not-done"]);
    expect(requests[0].raw).toContain("It has no code.");

    scripts.verifier = [judge(DONE)];
    hub.repo.commit({ [PLAN]: ticked(1, 2) });
    await runAction(hub);
    expect(hub.gate()).toBe("success");
  });
});
