import { describe, expect, test } from "vitest";
import { forcePush, openWithoutCheckout, runAction, say } from "../support/action.ts";
import { idsOf, PLAN, reviewedPullRequest } from "../support/bot.ts";
import { ALL_WORK, BUG, DONE, TAX_PLAN, ticked, UPHOLD, WORK } from "../support/implementation.ts";
import { judge, rule, submit } from "../support/model-server.ts";
import { PHANTOM_PLAN, SOUND_PLAN } from "../support/repo.ts";
import { BLOCKER, finding, quote, RETRY } from "../support/review.ts";

const INLINE = { ".github/plangate.yml": "inline: true" };
const open = (plan, base) => openWithoutCheckout({ [PLAN]: plan }, { ...INLINE, ...base });
const placesIn = (hub) => hub.threads().map(({ path, line }) => `${path}:${line ?? "file"}`);
const textsIn = (hub) => hub.threads().map(({ body }) => body.replace(/.*\n/, ""));
const suggestionsIn = (hub) => textsIn(hub).map((text) => /^(`{3,})suggestion\n(.*)\n\1$/m.exec(text)?.[2]);

describe.concurrent("a thread", () => {
  test("is not written or looked for unless the config asks", async () => {
    const hub = await openWithoutCheckout({ [PLAN]: PHANTOM_PLAN });
    await runAction(hub);
    expect([hub.gate(), hub.calls.filter((call) => call.endsWith("pulls/1/comments"))]).toEqual([
      "failure",
      [],
    ]);
  });

  test("follows its finding through a rename, a dismissal and a fix, and is never repeated", async () => {
    const hub = await open(`${PHANTOM_PLAN}3. Update the callers accordingly.\n`);
    const [id] = idsOf(await runAction(hub));
    expect(placesIn(hub)).toEqual([`${PLAN}:3`]);
    await runAction(hub);
    expect(hub.calls.filter((call) => call.includes("pulls/comments"))).toEqual([]);
    forcePush(hub);
    await runAction(hub);

    hub.repo.commit({ [PLAN]: null, "plans/vat.md": PHANTOM_PLAN });
    await say(hub, "owner", `/review-plan dismiss ${id} ask @all`);
    expect(textsIn(hub)).toEqual([expect.stringMatching(/^\*\*Dismissed by owner: ask \\@/)]);
    await say(hub, "owner", `/review-plan undismiss ${id}`);
    expect(textsIn(hub)).toEqual([expect.stringMatching(/^#### BLOCKER/)]);
    hub.repo.commit({ "plans/vat.md": SOUND_PLAN });
    await runAction(hub);
    expect(textsIn(hub)).toEqual([expect.stringMatching(/^\*\*Fixed\*\*/)]);
  });

  test("is marked when its plan is gone, but not when the plan cannot be read", async () => {
    const hub = await open(PHANTOM_PLAN);
    const marks = [];
    for (const plan of [PHANTOM_PLAN, "\0", null]) {
      hub.repo.commit({ [PLAN]: plan });
      await runAction(hub);
      marks.push(...textsIn(hub).map((text) => text.slice(0, 11)));
    }
    expect(marks).toEqual(["#### BLOCKE", "#### BLOCKE", "**No longer"]);
  });

  test("is marked when a dispute withdraws its finding", async () => {
    const { hub, scripts } = await reviewedPullRequest([submit(BLOCKER)], { base: INLINE });
    const [id] = idsOf(await runAction(hub));
    scripts.refuter = [rule("reject", "Nothing calls it.", RETRY)];
    await say(hub, "owner", `/review-plan dispute ${id} dead code`);
    expect(textsIn(hub)).toEqual([expect.stringMatching(/^\*\*Refuted: Nothing calls it/)]);
  });

  test.each([{ status: 403 }, { status: 422 }, { status: 502 }, { status: 502, afterWrite: true }])(
    "that fails with %j changes no verdict, and the next run makes up for it",
    async (fault) => {
      const hub = await open(PHANTOM_PLAN);
      hub.faults = [{ route: "POST /repos/o/r/pulls/1/comments", ...fault }];
      const { code, stdout, outputs } = await runAction(hub);
      expect([code, outputs.verdict, hub.gate()]).toEqual([0, "NO-GO", "failure"]);
      expect(stdout).toMatch(/::warning::.*review comment/);
      await runAction(hub);
      expect(placesIn(hub)).toEqual([`${PLAN}:3`]);
    },
  );

  test("of someone else is not taken for ours, and our copy is removed", async () => {
    const hub = await open(PHANTOM_PLAN);
    await runAction(hub);
    const { id: _, user: __, ...fields } = hub.reviewComments.pop();
    hub.addReviewComment("visitor", fields);
    await runAction(hub);
    hub.addReviewComment(hub.login, fields);
    await runAction(hub);
    expect(hub.reviewComments.map(({ user }) => user.login)).toEqual(["visitor", hub.login]);
  });

  test("goes on the file if the diff lacks the line, and nowhere if it lacks the file", async () => {
    const long = `export const first = 1;\n${"\n".repeat(20)}`;
    const base = {
      ...INLINE,
      [PLAN]: TAX_PLAN,
      "src/long.js": long,
      "src/same.js": "export const same = 1;\n",
    };
    const { hub, scripts } = await reviewedPullRequest(undefined, { plan: ticked(1, 2, 3), base });
    hub.repo.commit({ ...ALL_WORK, "src/long.js": `${long}export const last = 1;\n` });
    const at = (path, text) =>
      finding("MAJOR", `${text} is wrong`, { rule: "bug", evidence: [quote(path, text)] });
    scripts.verifier = [judge(DONE, BUG, at("src/long.js", "const first"), at("src/same.js", "const same"))];
    scripts["code refuter"] = [UPHOLD];
    const { stdout } = await runAction(hub);
    expect([placesIn(hub), stdout.includes("review comment")]).toEqual([
      ["src/tax.js:1", "src/long.js:file"],
      false,
    ]);
  });

  test.each([
    ["", 5],
    ["Now.\n\n", "file"],
  ])("on a merged plan that now starts with %j is at %s", async (start, line) => {
    const hub = await open(start + ticked(1, 3), { [PLAN]: TAX_PLAN });
    hub.repo.commit(WORK[0]);
    await runAction(hub);
    expect(placesIn(hub)).toEqual([`${PLAN}:${line}`]);
  });
});

describe.concurrent("a suggestion", () => {
  const TWINS = { "src/twins.js": "function applyDiscountA() {}\nfunction applyDiscountB() {}\n" };
  test.each([
    ["Call the existing `retryPaymnet()` ```` $& @a.", "Call the existing `retryPayment()` ```` $& @a."],
    ["Modify the existing `src/chekout.js`.", "Modify the existing `src/checkout.js`."],
    ["Modify the existing `src/pay/retry.js`.", undefined],
    ["Call the existing `applyDiscountC()`.", undefined],
    [
      '```js\nimport { retryPaymnet } from "../src/retry.js";\n```',
      'import { retryPayment } from "../src/retry.js";',
    ],
    [
      "In `src/retry.js:40`, the current code is:\n\n```js\nreturn charge(order.id, cartTotal(order.items));\n```",
      "In `src/retry.js:4`, the current code is:",
    ],
    ["Call the existing `migrate_schema()`.", undefined],
    ["Call the existing `retryPaymnet()` \u202e now.", undefined],
  ])("for %j is %j", async (line, replacement) => {
    const hub = await open(`# Tax\r\n\r\n${line}\r\n`, TWINS);
    await runAction(hub);
    expect(suggestionsIn(hub)).toEqual([replacement]);
  });

  test("is taken away once the comment is on another line than the finding", async () => {
    const hub = await open("# Tax\n\nCall the existing `retryPaymnet()`.\n");
    await runAction(hub);
    hub.repo.commit({ [PLAN]: "# Tax\n\nThen call the existing `retryPaymnet()`.\n" });
    await runAction(hub);
    expect(suggestionsIn(hub)).toEqual([undefined]);
  });
});
