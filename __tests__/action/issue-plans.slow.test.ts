import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { planLinesIn } from "../../src/change/implementation/plan-lines.ts";
import { openWithoutCheckout, runAction, say } from "../support/action.ts";
import { reviewedPullRequest } from "../support/bot.ts";
import { branchWith, verify, WORK } from "../support/implementation.ts";
import { PHANTOM_PLAN } from "../support/repo.ts";

const DONE = "# Tax\r\n\r\n- [ ] Create `src/tax.js` with the rates.\r\n";
const LACKING = `${DONE}- [ ] Create \`src/vat.js\` with the rates.\r\n`;
/** Text that does not compress. */
const FILLER = Array.from({ length: 1300 }, (_, n) => createHash("sha256").update(`${n}`).digest("base64"));

async function naming(body, more) {
  const hub = await openWithoutCheckout(WORK[0], {}, { description: "Plan: #42", ...more });
  hub.inputs = { "fail-on": "changes" };
  hub.writeIssue(42, body);
  return hub;
}
const verdictOf = async (run) => (await run).outputs.verdict;

test.each([
  ["Plan: #42", ["#42"]],
  ["**Plan:** issue #42.", ["#42"]],
  ["Plan: O/r#42 (steps 1-2), #7", ["#42 (steps 1-2)", "#7"]],
  ["Plan:\n- https://example.com/o/r/issues/42", ["#42"]],
  ["Plan: [Tax](https://example.com/o/r/issues/42#issue-9)", ["#42"]],
  ["Plan: #1 tidy up, #2 test", ["#1 in a sentence"]],
  ["Plan: #42 - sales tax", ["#42"]],
  ["Plan: #42: sales tax, as in #7", ["#42"]],
  ["Plan: #42 sales tax", ["#42"]],
  ["Plan: https://example.com/o/other/issues/42", []],
])("%j names %j", (text, expected) => {
  const lines = planLinesIn(text, "https://example.com/o/r");
  expect(
    lines.map(({ path, steps, isInSentence }) =>
      [path, steps ?? (isInSentence ? "in a sentence" : [])].flat().join(" "),
    ),
  ).toEqual(expected);
});

describe.concurrent("a plan in an issue", () => {
  test("says that the issue's comments were not read", async () => {
    const hub = await naming(DONE);
    hub.issues[42].comments = 2;
    await runAction(hub);
    expect(hub.report()).toContain("not its 2 comments");
    expect(hub.statuses.at(-1).description).toContain("the comments of #42 were not read");
  });

  test("that is linked as a comment is said to be unread", async () => {
    const hub = await naming(DONE);
    hub.description = `Plan: ${hub.fileUrl()}/o/r/issues/42#issuecomment-9`;
    await runAction(hub);
    expect([hub.gate(), hub.report()]).toEqual(["error", expect.stringContaining("comments are not read")]);
  });

  test("is fact-checked as a file is, also once its line is taken out of code that has the phantom", async () => {
    const hub = await naming(`${DONE}- [ ] Call the existing \`migrate_schema()\`.\n`, {
      description: "Plan: #42 - tax",
    });
    const [review] = (await runAction(hub)).report.reviews;
    expect(review).toMatchObject({
      kind: "plan",
      plan: "#42",
      findings: [{ severity: "BLOCKER", rule: "missing-symbol" }],
    });
    hub.description = "";
    hub.repo.commit({ "src/tax.js": "migrate_schema();\n" });
    expect(await verdictOf(runAction(hub))).toBe("NO-GO");
    hub.writeIssue(42, DONE);
    expect(await verdictOf(say(hub, "owner", "/review-plan"))).toBe("GO");
  });

  test("that was named by mistake has its phantom put off", async () => {
    const hub = await naming(DONE, { description: "Plan: #24" });
    hub.writeIssue(24, PHANTOM_PLAN);
    expect(await verdictOf(runAction(hub))).toBe("NO-GO");
    hub.description = "Plan: #42";
    await runAction(hub);
    expect([hub.gate(), hub.report()]).toEqual([
      "success",
      expect.stringContaining("does not exist — put off"),
    ]);
  });

  test("is not made wrong by the pull request that carried out its first step", async () => {
    const hub = await naming(
      "1. Update the existing `retryPayment()` in `src/retry.js`.\n2. Create `src/vat.js`.\n",
    );
    hub.repo.commit({ "src/retry.js": "export function chargeAgain() {}\n" });
    hub.merge();
    hub.repo.commit({ "src/vat.js": "export const vat = 1;\n" });
    expect((await runAction(hub)).report.reviews[0]).toMatchObject({ kind: "plan", findings: [] });
  });

  test.each([
    ["owner", "visitor", "waived by owner"],
    ["visitor", "writer", "NO-GO"],
  ])(
    "with a marker by %s is that person's waiver, not that of %s who links it",
    async (writer, author, status) => {
      const hub = await naming(DONE, { author });
      hub.writeIssue(42, `${DONE}- [ ] Modify \`src/pay.js\`. <!-- plangate-ignore -->\n`, writer);
      await runAction(hub);
      expect(hub.statuses.at(-1).description).toContain(status);
    },
  );

  test("is used as first reviewed, until someone with write access asks after the edit", async () => {
    const hub = await naming(LACKING);
    const { report, stdout } = await runAction(hub);
    expect(report.reviews).toMatchObject([
      { kind: "plan", plan: "#42", verdict: "GO" },
      { kind: "implementation", plan: "#42", verdict: "GO-WITH-CHANGES" },
    ]);
    expect([hub.report().includes("/o/r/issues/42)"), stdout.includes("file=#42")]).toEqual([true, false]);

    hub.addComment("owner", "/review-plan");
    hub.writeIssue(42, DONE);
    await say(hub, "visitor", "/review-plan");
    expect([hub.gate(), hub.report()]).toEqual(["failure", expect.stringContaining("was edited")]);
    await say(hub, "owner", "/review-plan");
    hub.writeIssue(42, DONE.replace("[ ]", "[x]"));
    await runAction(hub);
    expect([hub.gate(), hub.report().includes("was edited")]).toEqual(["success", false]);
  });

  test("is what a model is shown, and an edit costs no review", async () => {
    const { hub, requests, called } = await reviewedPullRequest(undefined, { description: "Plan: #42" });
    hub.repo.git("reset", "--hard", "main");
    hub.repo.commit(WORK[0]);
    hub.writeIssue(42, LACKING);
    const { report } = await runAction(hub);
    expect([called(), report.notices]).toEqual([["verifier"], undefined]);
    expect(requests[0].history[0].content).toContain("4| - [ ] Create `src/vat.js`");
    hub.writeIssue(42, DONE);
    await runAction(hub);
    expect(called()).toEqual([]);
  });

  test("is remembered while the line is taken out, which is reported", async () => {
    const hub = await naming(LACKING);
    await runAction(hub);
    hub.description = "";
    hub.writeIssue(42, DONE);
    const { verdict, notices } = (await runAction(hub)).report;
    expect([verdict, notices[0]]).toEqual([
      "GO",
      expect.stringContaining("no longer says that it implements `#42`"),
    ]);
    hub.description = "Plan: #42";
    expect(await verdictOf(runAction(hub))).toBe("GO-WITH-CHANGES");
  });

  test.each([
    ["was too long to store", `${LACKING}\n## Notes\n\n${FILLER.join(" ")}`, () => {}, () => {}],
    ["was lost with the comment", LACKING, () => {}, (hub) => hub.deleteComment(hub.comments[0].id)],
    [
      "could not be stored",
      LACKING,
      (hub) => hub.faults.push({ route: "POST /repos/o/r/issues/1", status: 422 }),
      () => {},
    ],
  ])("is INCOMPLETE after an edit if the first version %s", async (_, body, before, after) => {
    const hub = await naming(body);
    before(hub);
    expect(await verdictOf(runAction(hub))).toBe("GO-WITH-CHANGES");
    after(hub);
    hub.writeIssue(42, DONE);
    expect([await verdictOf(runAction(hub)), await verdictOf(runAction(hub))]).toEqual([
      "INCOMPLETE",
      "INCOMPLETE",
    ]);
    expect(await verdictOf(say(hub, "owner", "/review-plan"))).toBe("GO");
  });

  test.each([
    ["#43", {}, "does not exist"],
    ["#42", { status: 410 }, "does not exist"],
    ["#42", { repository_url: "http://127.0.0.1/repos/o/other" }, "another repository"],
    ["#42", { body: null }, "is empty"],
    ["#42", { status: 502 }, "Could not read issue"],
    ["#1", {}, "is a pull request"],
  ])("%s with %j is INCOMPLETE", async (name, fields, reason) => {
    const hub = await naming(DONE, { description: `Plan: ${name}` });
    Object.assign(hub.issues[42], fields);
    await runAction(hub);
    expect(hub.statuses.at(-1)).toMatchObject({
      state: "error",
      description: expect.stringContaining(reason),
    });
  });

  test("that a commit names wrongly is overruled by the description", async () => {
    const hub = await naming(DONE);
    hub.repo.git("commit", "--allow-empty", "-m", "Tax\n\nPlan: #24");
    expect((await runAction(hub)).report.reviews.map(({ plan, verdict }) => `${plan} ${verdict}`)).toEqual([
      "#42 GO",
      "#42 GO",
    ]);
  });

  test("that the token may not read is INCOMPLETE, and keeps a verdict that it had", async () => {
    const hub = await naming(LACKING, { mayReadIssues: false });
    const notices = [expect.stringContaining('"issues: read"')];
    await runAction(hub);
    expect([hub.gate(), hub.report()]).toEqual(["error", ...notices]);
    hub.mayReadIssues = true;
    await runAction(hub);
    hub.mayReadIssues = false;
    expect((await runAction(hub)).report).toMatchObject({ verdict: "GO-WITH-CHANGES", notices });
  });

  test("is named as unverified on the command line", async () => {
    const repo = branchWith(WORK[0]);
    repo.git("commit", "--allow-empty", "-m", "Tax\n\nPlan: #42");
    expect((await verify(repo, [])).report.notices[0]).toContain("only the Action reads issues");
  });
});
