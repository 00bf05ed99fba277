// The Action writes these comments, and stats reads them.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { decodeLedger, encodeLedger } from "../../src/ledger/encoding.ts";
import { openWithoutCheckout, runAction, say } from "../support/action.ts";
import { idsOf, PLAN, recheckEach, reviewedPullRequest } from "../support/bot.ts";
import { startOrganisation } from "../support/fake-organisation.ts";
import { DONE, LACKING, TAX_PLAN, TWO_STEPS, UPHOLD, WORK } from "../support/implementation.ts";
import { judge, rule, submit } from "../support/model-server.ts";
import { PHANTOM_PLAN, SOUND_PLAN } from "../support/repo.ts";
import { BLOCKER, finding, RETRY } from "../support/review.ts";
import { PROJECT } from "../support/run.ts";

const CONFIG = ".github/plangate.yml";

/** Each argument is the comments of one pull request. */
async function statsOf(...pulls) {
  const org = await startOrganisation();
  for (const [index, comments] of pulls.entries())
    for (const { body, user } of comments) org.add("acme/shop", index + 1, body, { author: user.login });
  const { stats } = await org.json(["acme/shop"]);
  expect(stats.unread).toEqual([]);
  return stats;
}
const push = (hub, changes, options) => {
  hub.repo.commit(changes);
  return runAction(hub, options);
};
const idOf = ({ report }, rule) => report.reviews[0].findings.find((it) => it.rule === rule).id;

describe.concurrent("stats counts what the Action did", () => {
  test("over three rounds, with fixes, a dismissal, a dispute and a price", async () => {
    const EDGE = finding("MAJOR", "Cents are lost", { rule: "edge-case", plan_line: 3 });
    const WRONG = finding("BLOCKER", "The gateway refuses it", { rule: "wrong-mechanism" });
    const { hub, scripts, requests } = await reviewedPullRequest([submit(BLOCKER, EDGE)], {
      plan: `${SOUND_PLAN}\nCall the existing \`migrate_schema()\`.\n`,
      // Each request has 100 tokens in, so it costs a cent.
      base: { [CONFIG]: "prices:\n  compatible/local: { input: 100, output: 0 }\n" },
    });
    const first = await runAction(hub);
    await runAction(hub);
    scripts.critic = [submit(WRONG)];
    const second = await push(hub, { [PLAN]: SOUND_PLAN.replace("to tax", "to add tax to") });
    scripts.refuter = [rule("reject", "It does not.", RETRY)];
    await say(hub, "owner", `/review-plan dispute ${idOf(second, "wrong-mechanism")} It does not`);
    const mend = [{ kind: "plan", text: "in the same way" }];
    scripts.critic = [submit()];
    scripts.rechecker = [recheckEach(({ title }) => title === BLOCKER.title && mend)];
    await push(hub, { [PLAN]: `${SOUND_PLAN}3. Modify \`src/retry.js\` in the same way.\n` });
    await say(hub, "owner", `/review-plan dismiss ${idOf(first, "edge-case")} Prices are whole cents`);
    await say(hub, "owner", "/review-plan dismiss abcdef No such finding");

    expect(await statsOf(hub.comments)).toMatchObject({
      pullRequests: { total: 1, verdicts: { GO: 1 } },
      reviews: [
        { plan: PLAN, firstVerdict: "NO-GO", verdict: "GO", wasNoGo: true, rounds: 3, partial: false },
      ],
      rules: [
        { rule: "edge-case", total: 1, dismissed: 1 },
        { rule: "missed-caller", total: 1, fixed: 1 },
        { rule: "missing-symbol", total: 1, fixed: 1 },
        { rule: "wrong-mechanism", total: 1, refuted: 1 },
      ],
      waivers: [{ by: "owner", dismissed: 1, overridden: 0 }],
      spend: { cost: requests.length / 100, priced: 1, inputTokens: requests.length * 100 },
    });
  });

  test("with no model: an exemption, an override, a renamed plan and the skip label", async () => {
    const plans = { [PLAN]: PHANTOM_PLAN, "plans/vat.md": "# VAT\n\n1. Modify `src/vat.js`.\n" };
    const hub = await openWithoutCheckout(plans, {}, { permissions: { writer: "write", a_b: "admin" } });
    await runAction(hub);
    await push(hub, { [PLAN]: PHANTOM_PLAN.replace("()`.", "()`. <!-- plangate-ignore -->") });
    await push(hub, { "plans/vat.md": null, "plans/duty.md": plans["plans/vat.md"] });
    await say(hub, "a_b", "/review-plan override It is urgent");
    const reviews = [
      { plan: PLAN, verdict: "GO", rounds: 2, findings: { total: 1, exempted: 1, fixed: 0 } },
      { plan: "plans/duty.md", verdict: "NO-GO", rounds: 1, findings: { total: 1, open: 1 } },
    ];
    expect(await statsOf(hub.comments)).toMatchObject({
      pullRequests: { verdicts: { "NO-GO": 1 } },
      reviews,
    });

    hub.addLabel("a_b", "skip-plan-review");
    await runAction(hub);
    expect(await statsOf(hub.comments)).toMatchObject({
      pullRequests: { verdicts: { SKIPPED: 1 } },
      reviews,
      waivers: [
        { by: "a_b", overridden: 1, skipped: 1 },
        { by: "writer", exempted: 1 },
      ],
      spend: { priced: 0, unpriced: 0 },
    });
  });

  test("for code, without the findings that its plan was merged with", async () => {
    const major = finding("MAJOR", "The retry also charges");
    const { hub, scripts } = await reviewedPullRequest([submit(major)], { plan: TAX_PLAN });
    await runAction(hub);
    hub.merge();
    hub.description = `Plan: ${PLAN}`;
    Object.assign(scripts, { verifier: [judge(LACKING)], "code refuter": [UPHOLD] });
    expect((await push(hub, TWO_STEPS)).report.reviews[0].findings.map(({ title }) => title)).toContain(
      major.title,
    );
    scripts.verifier = [judge(DONE)];
    await push(hub, WORK[2]);
    await runAction(hub);
    const stats = await statsOf(hub.merged[0].comments, hub.comments);
    expect(stats.reviews).toMatchObject([
      { pull: 1, kind: "plan", rounds: 1, findings: { total: 1, open: 1 } },
      { pull: 2, kind: "implementation", firstVerdict: "NO-GO", rounds: 2, findings: { open: 0 } },
    ]);
    expect(stats.rules).toContainEqual(
      expect.objectContaining({ rule: "step-not-done", total: 1, fixed: 1 }),
    );
    expect(stats.rules).toContainEqual(expect.objectContaining({ rule: "missed-caller", total: 1 }));
  });

  test("for an accepted amendment", async () => {
    const { hub } = await reviewedPullRequest(undefined, { plan: TAX_PLAN });
    hub.merge();
    hub.description = `Plan: ${PLAN}`;
    await push(hub, { ...TWO_STEPS, [PLAN]: TAX_PLAN.replace(/.*retry.*\n/, "") });
    await say(hub, "owner", "/review-plan accept");
    expect((await statsOf(hub.comments)).waivers).toMatchObject([{ by: "owner", accepted: 1 }]);
  });

  test("for a change that needs a plan and has none, which is no plan", async () => {
    const hub = await openWithoutCheckout(WORK[0], { [CONFIG]: 'require-plan: ["src/**"]\n' });
    await say(hub, "owner", `/review-plan dismiss ${idsOf(await runAction(hub))[0]} It is small`);
    expect(await statsOf(hub.comments)).toMatchObject({
      pullRequests: { total: 1 },
      reviews: [],
      waivers: [{ by: "owner", dismissed: 1 }],
    });
  });

  test("once, when a second pull request takes the first's record over", async () => {
    const { hub, scripts, requests } = await reviewedPullRequest([submit(BLOCKER)], { plan: PHANTOM_PLAN });
    const id = idOf(await runAction(hub), "missed-caller");
    scripts.critic = [submit()];
    await say(hub, "owner", `/review-plan dismiss ${id} It is dead code`);
    await push(hub, { [PLAN]: SOUND_PLAN });
    const first = hub.openAnother("closed");
    expect(idsOf(await runAction(hub))).toHaveLength(2);
    await runAction(hub);
    expect(await statsOf(hub.others[first].comments, hub.comments)).toMatchObject({
      findings: { total: 2, fixed: 1, dismissed: 1 },
      waivers: [{ by: "owner", dismissed: 1 }],
      spend: { inputTokens: requests.length * 100 },
      partial: 0,
    });
  });

  test("and not again for a second pull request that is skipped", async () => {
    const hub = await openWithoutCheckout({ [PLAN]: PHANTOM_PLAN });
    await say(hub, "owner", `/review-plan dismiss ${idOf(await runAction(hub), "missing-symbol")} It is new`);
    const first = hub.openAnother("closed");
    hub.addLabel("owner", "skip-plan-review");
    await runAction(hub);
    expect(await statsOf(hub.others[first].comments, hub.comments)).toMatchObject({
      plans: { reviewed: 1 },
      waivers: [{ by: "owner", dismissed: 1, skipped: 1 }],
      partial: 0,
    });
  });

  test("for a dismissed finding whose line then goes", async () => {
    const hub = await openWithoutCheckout({ [PLAN]: PHANTOM_PLAN });
    await say(hub, "owner", `/review-plan dismiss ${idOf(await runAction(hub), "missing-symbol")} It is new`);
    await push(hub, { [PLAN]: SOUND_PLAN });
    expect((await statsOf(hub.comments)).findings).toMatchObject({ total: 1, fixed: 0, dismissed: 1 });
  });

  test("for a plan that is removed, and then put back", async () => {
    const hub = await openWithoutCheckout({ [PLAN]: PHANTOM_PLAN });
    await runAction(hub);
    await push(hub, { [PLAN]: null, "notes.txt": "None.\n" });
    expect((await statsOf(hub.comments)).reviews).toMatchObject([
      { verdict: "REMOVED", findings: { removed: 1, open: 0 } },
    ]);
    await push(hub, { [PLAN]: PHANTOM_PLAN });
    expect((await statsOf(hub.comments)).reviews).toMatchObject([
      { verdict: "NO-GO", findings: { removed: 0, open: 1 } },
    ]);
  });

  test("with counts that cost the ledger nothing that a review needs", async () => {
    const { hub } = await reviewedPullRequest([submit(BLOCKER)]);
    await runAction(hub);
    const { ledger, queue } = decodeLedger(hub.report());
    const reason = readFileSync(`${PROJECT}docs/verdicts.md`, "utf8");
    const full = { ledger: { ...ledger, overrides: [{ head: "0", by: "owner", reason }] }, queue };
    const hasEvidence = (block) => decodeLedger(block).ledger.plans[0].findings[0].evidence.length > 0;
    let block = encodeLedger(full);
    while (decodeLedger(block).ledger.tallies) block = encodeLedger(full, block.length - 1);
    expect(hasEvidence(block)).toBe(true);
  });

  test("after a full ledger has dropped its fixed findings", async () => {
    const hub = await openWithoutCheckout({ [PLAN]: PHANTOM_PLAN });
    await runAction(hub);
    await push(hub, { [PLAN]: SOUND_PLAN });
    // An override is never trimmed, so a long one fills the ledger.
    const [sticky] = hub.comments;
    const { ledger, queue } = decodeLedger(sticky.body);
    const reason = readFileSync(`${PROJECT}docs/verdicts.md`, "utf8");
    const full = { ledger: { ...ledger, overrides: [{ head: "0", by: "owner", reason }] }, queue };
    let block = encodeLedger(full);
    while (decodeLedger(block).ledger.plans[0].findings.length > 0)
      block = encodeLedger(full, block.length - 1);
    sticky.body = sticky.body.replace(/<!-- plangate-ledger.*/, block);

    expect(idsOf(await push(hub, { [PLAN]: `${SOUND_PLAN}\nMore words.\n` }))).toEqual([]);
    expect((await statsOf(hub.comments)).reviews).toMatchObject([
      { rounds: 3, findings: { total: 1, fixed: 1 }, partial: false },
    ]);
  });

  test("on from an earlier release's comment, as lower bounds", async () => {
    const hub = await openWithoutCheckout({ [PLAN]: SOUND_PLAN });
    hub.addComment(hub.login, readFileSync(`${PROJECT}__tests__/compatibility/42fb680/comment.md`, "utf8"));
    await runAction(hub);
    expect((await statsOf(hub.comments)).reviews[0]).toMatchObject({
      ...{ kind: "plan", firstVerdict: "unknown", rounds: 3, partial: true },
      findings: { total: 5, fixed: 2, dismissed: 1, open: 2 },
    });
  });
});
