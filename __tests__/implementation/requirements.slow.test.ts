// The models are scripted: this proves the wiring, and nothing of the quality of a review.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  branchWith,
  DONE,
  openIn,
  RETRY_MISSING,
  TWO_STEPS,
  verified,
  WORK,
} from "../support/implementation.ts";
import { call, judge, stepsAskedIn } from "../support/model-server.ts";
import { createRepo, tempFolder } from "../support/repo.ts";

/** The parser takes the numbered questions for the steps. */
const plan =
  "# Tax\n\nCheckout adds the tax, and a retry adds it too.\n\n## Steps\n\n1. Find out the rates.\n2. Ask about refunds.\n";
const CHECKOUT = { words: "Checkout adds the tax", plan_line: 3, ...DONE[2] };
const RETRY = {
  words: "a retry adds it too",
  plan_line: 3,
  ...RETRY_MISSING,
  severity: "BLOCKER",
  title: "Retries pay no tax",
};

const listing =
  (...requirements) =>
  (request) =>
    call("submit_verification", { ...judge()(request).calls[0].input, requirements });
const stepsOf = ({ review }) => review.steps.map(({ id, status }) => `${id} ${status}`);

describe.concurrent("a requirement that the verifier lists", () => {
  test("is judged as a step, in the plan's words, and blocks until it is met", async () => {
    const [repo, ledger] = [branchWith(TWO_STEPS, { plan }), ["--ledger", join(tempFolder(), "ledger")]];
    const first = await verified(repo, { verifier: [listing(CHECKOUT, RETRY)] }, ledger);
    expect(stepsOf(first)).toEqual(["1 unverifiable", "2 unverifiable", "L3 done", "L3.2 missing"]);
    expect([openIn(first.review), first.review.steps[3].title]).toEqual([
      ["BLOCKER step-not-done"],
      RETRY.words,
    ]);

    const unchanged = await verified(repo, {}, ledger);
    expect([unchanged.roles, unchanged.review.steps, unchanged.review.findings]).toEqual([
      [],
      first.review.steps,
      first.review.findings,
    ]);

    const met = await verified(repo.write(WORK[2]), { verifier: [judge({ "L3.2": DONE[3] })] }, ledger);
    expect(stepsAskedIn(met.requests[0])).not.toContain("L3");
    expect([met.review.verdict, stepsOf(met).slice(2), met.review.findings[0].status]).toEqual([
      "GO",
      ["L3 done", "L3.2 done"],
      "fixed",
    ]);
  });

  test.each([
    ["a run that failed", [{ status: 400, message: "No" }], [], {}],
    ["a run that claimed less", [listing()], ["--steps", "1"], {}],
    [
      "its words have changed",
      [listing({ ...RETRY, words: "Ask about refunds" })],
      [],
      { "plans/tax.md": plan.replace("Ask about", "Ask on") },
    ],
  ])("can still be listed after %s", async (_, verifier, args, edit) => {
    const repo = createRepo()
      .branch()
      .write({ ...TWO_STEPS, "plans/tax.md": plan });
    const ledger = ["--ledger", join(tempFolder(), "ledger")];
    await verified(repo, { verifier }, [...ledger, ...args]);
    const { review } = await verified(repo.write(edit), { verifier: [listing(RETRY)] }, ledger);
    expect([review.verdict, review.findings[0].step]).toEqual(["NO-GO", "L3"]);
  });

  test("is not doubled by a longer quotation of its words", async () => {
    const verifier = [listing(RETRY, { ...RETRY, words: `and ${RETRY.words}.` })];
    expect(stepsOf(await verified(branchWith(TWO_STEPS, { plan }), { verifier })).slice(2)).toEqual([
      "L3 missing",
    ]);
  });

  test("is dropped, in sight, if the plan lacks its words", async () => {
    const run = await verified(branchWith(TWO_STEPS, { plan }), {
      verifier: [listing({ ...RETRY, words: "Refunds are taxed" })],
    });
    expect([run.review.steps.length, run.review.dropped]).toMatchObject([
      2,
      [{ reason: "the plan does not have these words" }],
    ]);
    expect(run.requests[1].results[0]).toContain("was not kept");
  });

  test("is claimed by the parser's ids: with its step, or else only with the whole plan", async () => {
    const inStep = (words) => ({ ...RETRY, words, title: words });
    const verifier = [listing(RETRY, inStep("out the rates"), inStep("about refunds"))];
    const run = await verified(branchWith(TWO_STEPS, { plan }), { verifier }, ["--steps", "1"]);
    expect(run.review.findings.map(({ severity, step }) => `${severity} ${step}`)).toEqual([
      "BLOCKER L7",
      "MINOR L3",
    ]);
    expect(run.review.dropped).toMatchObject([{ reason: "it belongs to another change" }]);
  });
});
