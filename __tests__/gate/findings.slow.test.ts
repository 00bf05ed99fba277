// The models are scripted: this proves the wiring, and nothing of the quality of a review.
import { describe, expect, test } from "vitest";
import { runAction, say } from "../support/action.ts";
import { idsOf, PLAN, recheckAll, recheckEach, reviewedPullRequest, statesOf } from "../support/bot.ts";
import { ALL_WORK, BUG, branchWith, DONE, verified } from "../support/implementation.ts";
import { call, judge, rule, submit, weigh } from "../support/model-server.ts";
import { SOUND_PLAN } from "../support/repo.ts";
import { BLOCKER, finding, INVENTED, RETRY, review } from "../support/review.ts";

// All of these have one line, one rule and one quotation.
const REMARK = finding("MINOR", "The step could be shorter");
const LEAK = finding("BLOCKER", "The retry logs the card number");
const MEND = { kind: "plan", text: "in the same way" };
const MENDED = `${SOUND_PLAN}3. Modify \`src/retry.js\` in the same way.\n`;

async function reviewed(first, options) {
  const pull = await reviewedPullRequest([submit(...first)], options);
  Object.assign(pull.scripts, options?.scripts);
  const ids = idsOf(await runAction(pull.hub));
  /** Pushes a new text, which the models review with these scripts. */
  const edit = (scripts, text = MENDED) => {
    Object.assign(pull.scripts, { critic: [submit()], refuter: [weigh(() => ({}))] }, scripts);
    pull.hub.repo.commit({ [PLAN]: text });
    return runAction(pull.hub);
  };
  return { ...pull, ids, edit };
}

describe.concurrent("an unrelated BLOCKER with the line, rule and quotation of an earlier finding", () => {
  const dismiss = ({ hub, ids }) => say(hub, "owner", `/review-plan dismiss ${ids} fine`);
  const withdraw = ({ hub, ids, scripts }) => {
    scripts.refuter = [rule("reject", "The gateway adds tax.", RETRY)];
    return say(hub, "owner", `/review-plan dispute ${ids} the gateway adds tax`);
  };
  describe.each([
    ["a dismissed remark", REMARK, dismiss],
    ["a dismissed BLOCKER", BLOCKER, dismiss],
    ["a withdrawn BLOCKER", BLOCKER, withdraw],
  ])("is not swallowed by %s", (_, first, close) => {
    test.each([
      ["when no model links them", false, false],
      ["on its reviewer's word alone", true, false],
      ["on triage's word alone", false, true],
    ])("%s", async (_, byReviewer, byTriage) => {
      const pull = await reviewed([first]);
      await close(pull);
      expect(pull.hub.gate()).toBe("success");
      const linked = (isLinked) => (isLinked ? { same_as: pull.ids[0] } : {});
      const { report } = await pull.edit({
        critic: [submit({ ...LEAK, ...linked(byReviewer) })],
        refuter: [weigh(() => linked(byTriage))],
      });
      expect([pull.hub.gate(), report.reviews[0].findings[0].title]).toEqual(["failure", LEAK.title]);
    });
  });

  test.each([
    ["in other words", LEAK],
    ["word for word", { ...REMARK, severity: "BLOCKER" }],
  ])("blocks even if both models call it a dismissed MINOR %s", async (_, worse) => {
    const pull = await reviewed([REMARK]);
    await dismiss(pull);
    const same = { same_as: pull.ids[0] };
    const run = await pull.edit({ critic: [submit({ ...worse, ...same })], refuter: [weigh(() => same)] });
    expect(statesOf(run)).toEqual(["BLOCKER new", "MINOR dismissed"]);
  });

  test("is a finding of its own, as is a second one, beside an open MINOR", async () => {
    const { edit } = await reviewed([REMARK]);
    const run = await edit({ critic: [submit(BLOCKER, LEAK)] });
    expect(statesOf(run)).toEqual(["BLOCKER new", "BLOCKER new", "MINOR open"]);
  });
});

describe.concurrent("a BLOCKER that triage merged into another", () => {
  const merging = weigh(({ title }, all) =>
    title === LEAK.title ? { same_as: all.find((other) => other.title !== title).id } : {},
  );
  const merged = () => reviewed([BLOCKER, LEAK], { scripts: { refuter: [merging] } });

  test("is rechecked itself, and blocks in its own words once the other is fixed", async () => {
    const { ids, edit } = await merged();
    const rechecker = [recheckEach(({ title }) => title === BLOCKER.title && [MEND])];
    const { findings, verdict } = (await edit({ rechecker })).report.reviews[0];
    expect([ids.length, verdict, findings.map(({ status, title }) => `${status} ${title}`)]).toEqual([
      1,
      "NO-GO",
      [`open ${LEAK.title}`, `fixed ${BLOCKER.title}`],
    ]);
  });

  test("is dismissed with it, by name, and comes back with it", async () => {
    const { hub, ids } = await merged();
    await say(hub, "owner", `/review-plan dismiss ${ids} fine`);
    expect([hub.gate(), hub.report().split("<details>")[0]]).toEqual([
      "success",
      expect.stringContaining(LEAK.title),
    ]);
    const { findings } = (await say(hub, "owner", `/review-plan undismiss ${ids}`)).report.reviews[0];
    expect(findings).toMatchObject([{ status: "open", agreed: [{ title: LEAK.title }] }]);
  });

  test("is ruled on in a dispute of the other", async () => {
    const { hub, ids, scripts } = await merged();
    scripts.refuter = [rule("reject", "There is no retry.", RETRY)];
    const { refuted } = (await say(hub, "owner", `/review-plan dispute ${ids} no retry`)).report.reviews[0];
    expect([hub.gate(), refuted.length]).toEqual(["success", 2]);
  });
});

describe.concurrent("after a finished round", () => {
  const plan = `${SOUND_PLAN}3. Back up the orders table.\n4. Drop the orders table.\n`;
  const LOST = finding("BLOCKER", "Orders are lost", {
    plan_line: 6,
    evidence: [{ kind: "plan", text: "Drop the orders table" }],
  });

  test("an edit of one step that makes another destroy data blocks", async () => {
    const { edit } = await reviewed([], { plan });
    const run = await edit({ critic: [submit(LOST)] }, plan.replace("up the orders", "up the users"));
    expect([statesOf(run), run.outputs.verdict]).toEqual([["BLOCKER new"], "NO-GO"]);
  });

  test("a refuted BLOCKER that an edit elsewhere makes true blocks", async () => {
    const refuter = [rule("reject", "Step 3 backs it up.", { kind: "plan", text: "Back up the orders" })];
    const { edit } = await reviewed([LOST], { plan, scripts: { refuter } });
    const again = { ...LOST, consequence: "Step 5 deletes the only copy." };
    const run = await edit({ critic: [submit(again)] }, `${plan}5. Delete all backups.\n`);
    expect([statesOf(run), run.report.reviews[0].refuted]).toEqual([["BLOCKER new"], []]);
  });

  test("a BLOCKER on a step that was left unexamined blocks", async () => {
    const critic = [call("submit_review", { steps: [{ id: "1" }], findings: [] })];
    const { hub, edit } = await reviewed([], { plan, scripts: { critic } });
    expect(hub.statuses.at(-1).description).toBe("GO: no findings; 3 steps not examined");
    expect(statesOf(await edit({ critic: [submit(LOST)] }, `${plan}\nThanks.\n`))).toEqual(["BLOCKER new"]);
  });

  test("a BLOCKER that a requested focus finds blocks", async () => {
    const { hub, scripts } = await reviewed([], { plan });
    scripts.critic = [submit(LOST)];
    await say(hub, "owner", "/review-plan is the backup right?");
    expect(hub.gate()).toBe("failure");
  });

  test("a new MINOR counts on an edited line or in a full review, and is otherwise listed as dropped", async () => {
    const { hub, edit } = await reviewed([]);
    const onEdit = finding("MINOR", "Which way?", { plan_line: 5 });
    const [{ findings, dropped }] = (await edit({ critic: [submit(REMARK, onEdit)] })).report.reviews;
    expect([findings, dropped]).toMatchObject([[{ title: onEdit.title }], [{ title: REMARK.title }]]);
    expect(statesOf(await say(hub, "owner", "/review-plan full"))).toHaveLength(2);
  });

  test("a fixed BLOCKER that is back keeps its id", async () => {
    const { ids, edit } = await reviewed([BLOCKER]);
    await edit({ rechecker: [recheckAll("fixed", MEND)] });
    const same = { same_as: ids[0] };
    const run = await edit(
      { critic: [submit({ ...LEAK, ...same })], refuter: [weigh(() => same)] },
      `${MENDED}\nOr not.\n`,
    );
    expect([statesOf(run), idsOf(run)]).toEqual([["BLOCKER new"], ids]);
  });

  test("a BLOCKER whose fix has gone is not left as fixed by a recheck that is silent", async () => {
    const { hub, edit } = await reviewed([BLOCKER]);
    await edit({ rechecker: [recheckAll("fixed", MEND)] });
    await edit({ rechecker: [call("submit_rechecks", { rechecks: [] })] }, SOUND_PLAN);
    expect(hub.gate()).toBe("error");
  });
});

describe.concurrent("an answer that cannot be read is never taken for no findings", () => {
  const steps = Object.entries(DONE).map(([id, ruling]) => ({ id, ...ruling }));
  test.each([
    ["names its list `finding`", { steps, finding: [BUG] }],
    ["has a broken string for its findings", { steps, findings: JSON.stringify([BUG]).slice(0, -9) }],
    ["has null for its findings", { steps, findings: null }],
    [
      "calls a step missing, with no evidence",
      { steps: [...steps.slice(0, 2), { id: "3", status: "missing" }], findings: [] },
    ],
  ])("a verifier's that %s is repaired, or else INCOMPLETE", async (_, answer) => {
    const verdictAfter = async (...more) =>
      (await verified(branchWith(ALL_WORK), { verifier: [call("submit_verification", answer), ...more] }))
        .report.verdict;
    expect([await verdictAfter(judge(DONE, BUG)), await verdictAfter()]).toEqual(["NO-GO", "INCOMPLETE"]);
  });

  test.each([
    ["wrapped in one outer key", { $PARAMETER_NAME: { steps, findings: [BUG] } }],
    ["wrapped in one of its own keys", { findings: { steps, findings: [BUG] } }],
    ["wrapped as a string", { input: JSON.stringify({ steps, findings: [BUG] }) }],
    [
      "with its lists as strings",
      {
        steps: JSON.stringify(steps),
        findings: JSON.stringify([{ ...BUG, evidence: JSON.stringify(BUG.evidence) }]),
      },
    ],
  ])("one %s is read at once", async (_, answer) => {
    const run = await verified(branchWith(ALL_WORK), { verifier: [call("submit_verification", answer)] });
    expect([run.report.verdict, run.roles]).toEqual(["NO-GO", ["verifier", "code refuter"]]);
  });

  test("a critic's repair that cannot be read, and is followed by prose, is INCOMPLETE", async () => {
    const run = await review("openai", [
      submit(INVENTED),
      call("submit_review", { finding: [BLOCKER] }),
      { text: "Done." },
    ]);
    expect(run.report.verdict).toBe("INCOMPLETE");
  });
});
