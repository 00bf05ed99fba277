import { describe, expect, test } from "vitest";
import { commitToBase, forcePush, runAction, say } from "../support/action.ts";
import { idsOf, PLAN, recheckAll, reviewedPullRequest, statesOf } from "../support/bot.ts";
import { call, rule, submit, weigh } from "../support/model-server.ts";
import { PHANTOM_PLAN, SOUND_PLAN } from "../support/repo.ts";
import { ACCEPT, BLOCKER, finding, NOWHERE, RETRY } from "../support/review.ts";

const MENDED = `${SOUND_PLAN}3. Modify \`src/retry.js\` in the same way.\n`;
const MEND = { kind: "plan", text: "in the same way" };
const edit = (hub, text) => {
  hub.repo.commit({ [PLAN]: text });
  return runAction(hub);
};

describe.concurrent("work is reused", () => {
  test("while the plan and what was read are unchanged, whatever the commits", async () => {
    const plan =
      "# Tax\n\n- [ ] Create `src/tax.js`.\n- [ ] Modify `src/checkout.js:4` to tax the existing `cartTotal()`.\n";
    const { hub, called } = await reviewedPullRequest(
      [call("grep", { pattern: "charge|Modify" }), submit(BLOCKER)],
      { plan },
    );
    await runAction(hub);
    expect(called()).toEqual(["critic", "refuter"]);
    const shown = () =>
      hub
        .report()
        .split("<details>")[0]
        .replace(/\/blob\/\w+|\[x\]|\[ \]/g, "");
    const first = shown();

    const events = [
      () => {},
      () => hub.repo.commit({ [PLAN]: plan.replace("[ ]", "[x]").replaceAll("\n", "\r\n") }),
      () => forcePush(hub),
      () => [commitToBase(hub, { "src/unrelated.js": "export {};\n" }), forcePush(hub)],
    ];
    for (const event of events) {
      event();
      const run = await runAction(hub);
      expect([called(), run.outputs.verdict, hub.gate(), shown()]).toEqual([[], "NO-GO", "failure", first]);
    }
    hub.repo.commit({ "src/tax.js": "export const charge = 1;\n" });
    await runAction(hub);
    expect(called()).toEqual(["plan-to-code rechecker", "verifier"]);
    expect(hub.report()).toMatch(/reused from an earlier run.*in all runs so far: 3 turns/s);
  });

  test.each([
    ["a file that was read changes", { "notes/rates.txt": "20%\n" }],
    ["a search gets another match", { "src/refund.js": "charge(id, -1);\n" }],
    ["a reviewer definition is added", { ".agents/agents/plan-reviewer.md": "Mind the cents.\n" }],
  ])("but not once %s", async (_, changes) => {
    const lookups = {
      calls: [
        ...call("read", { path: "notes/rates.txt" }).calls,
        ...call("grep", { pattern: "charge" }).calls,
      ],
    };
    const { hub, called } = await reviewedPullRequest([lookups, submit()], {
      base: { "notes/rates.txt": "19%\n" },
    });
    await runAction(hub);
    called();
    commitToBase(hub, changes);
    forcePush(hub);
    await runAction(hub);
    expect(called()).toEqual(["critic"]);
  });

  test("for a plain command, but not for a focus or for full", async () => {
    const { hub, called, requests } = await reviewedPullRequest();
    await runAction(hub);
    called();
    const { comment } = await say(hub, "writer", "/review-plan");
    expect([called(), comment.reactions]).toEqual([[], ["eyes"]]);
    await say(hub, "writer", "/review-plan tax.md the rounding of cents");
    expect([called(), requests.at(-1).last]).toEqual([
      ["critic"],
      expect.stringContaining("the rounding of cents"),
    ]);
    await say(hub, "writer", "/review-plan full");
    expect(called()).toEqual(["critic"]);
    await runAction(hub);
    expect(called()).toEqual([]);
  });

  test("and a failed review is tried again on a push, but not for a visitor's comment", async () => {
    const { hub, called, scripts } = await reviewedPullRequest([submit(BLOCKER)]);
    scripts.refuter = [{ status: 404, message: "retired" }];
    await runAction(hub);
    called();
    await say(hub, "visitor", "/review-plan full");
    expect([called(), hub.gate()]).toEqual([[], "error"]);

    // The critic does not repeat an open finding, yet the blocker must still be tested.
    Object.assign(scripts, { critic: [submit()], refuter: [ACCEPT] });
    expect(statesOf(await runAction(hub))).toEqual(["BLOCKER new"]);
  });
});

describe.concurrent("a model's blocker", () => {
  test("stays open when a later run omits it, has no key, or renames the plan", async () => {
    const { hub, scripts, requests } = await reviewedPullRequest([submit(BLOCKER)]);
    const first = await runAction(hub);
    Object.assign(scripts, { critic: [submit()], rechecker: [call("submit_rechecks", { rechecks: [] })] });
    const second = await edit(hub, SOUND_PLAN.replace("\n\n", "\n\nSome context.\n\n"));
    expect([statesOf(first), statesOf(second), idsOf(second)]).toEqual([
      ["BLOCKER new"],
      ["BLOCKER open"],
      idsOf(first),
    ]);
    expect(second.report.reviews[0].findings[0].line).toBe(6);
    expect(requests.findLast(({ role }) => role === "critic").last).toMatch(
      /, open, BLOCKER, near line 6.*lines changed.*\\n3\\n/,
    );

    hub.repo.commit({ [PLAN]: null, "plans/vat.md": SOUND_PLAN });
    const keyless = await runAction(hub, { inputs: { model: "", "base-url": "" } });
    expect([idsOf(keyless), hub.gate()]).toEqual([idsOf(first), "failure"]);
  });

  test.each([
    ["the plan's new words", MEND, "BLOCKER fixed", "success"],
    [
      "words that were taken out",
      { kind: "absent", path: PLAN, text: "only the checkout" },
      "BLOCKER fixed",
      "success",
    ],
    ["invented evidence", NOWHERE, "BLOCKER open", "failure"],
  ])("rechecked with %s", async (_, evidence, state, gate) => {
    const { hub, scripts } = await reviewedPullRequest([submit(BLOCKER)]);
    await runAction(hub);
    Object.assign(scripts, { critic: [submit()], rechecker: [recheckAll("fixed", evidence)] });
    expect([statesOf(await edit(hub, MENDED)), hub.gate()]).toEqual([[state], gate]);
  });

  test("once dismissed, stays so when it comes back reworded", async () => {
    const { hub, scripts, called } = await reviewedPullRequest([submit(BLOCKER)]);
    const [id] = idsOf(await runAction(hub));
    called();
    const { comment } = await say(hub, "owner", `/review-plan dismiss \`${id}\` the gateway adds tax, @team`);
    expect([called(), comment.reactions, hub.gate()]).toEqual([[], ["+1"], "success"]);
    expect(hub.report()).toMatch(
      /1 dismissed.*never taxed — dismissed by owner: the gateway adds tax, \\@\u2060team/s,
    );

    scripts.critic = [submit(finding("BLOCKER", "A second path bypasses VAT", { same_as: id }))];
    scripts.refuter = [weigh(() => ({ same_as: id }))];
    const run = await edit(hub, SOUND_PLAN.replace("to tax", "to add tax to"));
    expect([statesOf(run), idsOf(run), called(), hub.gate()]).toEqual([
      ["BLOCKER dismissed"],
      [id],
      ["critic", "refuter"],
      "success",
    ]);
    expect(hub.report().split("<details>")[0]).toContain("Also raised as: A second path bypasses VAT");
  });

  test("that was refuted is not raised again on unchanged text", async () => {
    const { hub, scripts, called } = await reviewedPullRequest([submit(BLOCKER)]);
    scripts.refuter = [rule("reject", "The gateway adds tax.", RETRY)];
    await runAction(hub);
    called();
    const run = await edit(hub, MENDED);
    expect([statesOf(run), run.report.reviews[0].refuted.length, called()]).toEqual([[], 1, ["critic"]]);
  });
});

describe.concurrent("the cap on rounds", () => {
  test("hands over to a person after three, with the gate closed, and commands still work", async () => {
    const { hub, scripts, called } = await reviewedPullRequest([submit(BLOCKER)]);
    await runAction(hub);
    await edit(hub, `${SOUND_PLAN}\nSecond.\n`);
    await runAction(hub);
    expect(hub.report()).not.toContain("A person must decide");
    await edit(hub, `${SOUND_PLAN}\nThird.\n`);
    expect(hub.report()).toMatch(/A person must decide: .* after 3 rounds/);
    called();

    Object.assign(scripts, { critic: [submit()], rechecker: [recheckAll("fixed", MEND)] });
    await edit(hub, `${MENDED}\nThird.\n`);
    expect([called(), hub.gate()]).toEqual([[], "failure"]);
    await say(hub, "writer", "/review-plan");
    expect([called(), hub.gate()]).toEqual([["critic", "rechecker"], "success"]);
    expect(hub.report()).not.toContain("A person must decide");
  });

  test("never passes a plan unread: once no blocker is left, the model reviews again", async () => {
    const { hub, called } = await reviewedPullRequest([submit()], {
      plan: PHANTOM_PLAN,
      base: { ".github/plangate.yml": "max-rounds: 1" },
    });
    await runAction(hub);
    called();
    await edit(hub, `${PHANTOM_PLAN}\nMore.\n`);
    expect([called(), hub.gate()]).toEqual([[], "failure"]);
    const run = await edit(hub, SOUND_PLAN);
    expect([called(), statesOf(run), hub.gate()]).toEqual([["critic"], ["BLOCKER fixed"], "success"]);
  });
});
