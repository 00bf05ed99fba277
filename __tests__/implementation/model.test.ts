// The models are scripted: this proves the wiring, and nothing of the quality of a review.
import { describe, expect, test } from "vitest";
import {
  ALL_WORK,
  branchWith,
  DONE,
  LACKING,
  openIn,
  RATE,
  RETRY_MISSING,
  statusesIn,
  TAX_PLAN,
  TWO_STEPS,
  UNTAXED,
  verified,
  WORK,
} from "../support/implementation.ts";
import { call, judge, rule, submit, weigh } from "../support/model-server.ts";
import { finding, NOWHERE } from "../support/review.ts";

describe.concurrent("a model's ruling on a step", () => {
  test("blocks once triage has upheld it", async () => {
    const run = await verified(branchWith(TWO_STEPS), { verifier: [judge(LACKING)] });
    expect([run.code, run.roles, statusesIn(run)]).toEqual([
      1,
      ["verifier", "code refuter"],
      ["done", "done", "missing"],
    ]);
    expect(run.review.findings[0]).toMatchObject({
      severity: "BLOCKER",
      rule: "step-not-done",
      step: "3",
      refutation: { ruling: "accepted" },
    });
    expect(run.review.steps[1].evidence).toMatchObject([{ path: "src/checkout.js", line: 4 }]);
  });

  test("is titled by its defect, placed at the unmet line, and reaches triage with the plan's words and the diff", async () => {
    const plan = `${TAX_PLAN}  Retried orders must pay it.\n`;
    const evidence = [UNTAXED, RATE, { kind: "plan", text: "Retried orders must pay it." }];
    const gap = {
      ...RETRY_MISSING,
      evidence,
      title: "A retry is charged with no tax",
      plan_line: 6,
      fix: "Call withTax.",
    };
    const repo = branchWith(TWO_STEPS, { plan });
    const run = await verified(repo, { verifier: [judge({ ...DONE, 3: gap })] });
    expect(run.review.findings[0]).toMatchObject({ title: gap.title, line: 6, fix: "Call withTax." });
    const { last, system } = run.requests.at(-1);
    expect(last).toMatch(
      /content=\\"diff.*\+1\| export const withTax.*The plan:\\n6\| +Retried orders must pay it/,
    );
    // No finding touches the checkout.
    expect([system.includes("followed"), last.includes("=== src/checkout.js")]).toEqual([false, false]);
  });

  test.each([
    [false, "Write what line 5 of the plan asks for."],
    [true, expect.stringContaining("claim only the others")],
  ])("advises unclaiming a step only if it can wait (%s)", async (can_wait, fix) => {
    const run = await verified(branchWith(TWO_STEPS), {
      verifier: [judge({ ...DONE, 3: { ...RETRY_MISSING, can_wait } })],
    });
    expect(run.review.findings[0].fix).toEqual(fix);
  });

  test.each([
    [rule("reject", "The charge adds it.", RATE), "GO", "unverifiable"],
    [rule("lower-to-major", "Retries are rare.", RATE), "GO-WITH-CHANGES", "missing"],
    [weigh(() => ({ caught: "build" })), "NO-GO", "missing"],
    [{ status: 404, message: "no such model" }, "INCOMPLETE", "missing"],
  ])(
    "blocks only if it is upheld, even where a test would fail too (%#)",
    async (ruling, verdict, status) => {
      const run = await verified(branchWith(TWO_STEPS), {
        verifier: [judge(LACKING)],
        "code refuter": [ruling],
      });
      expect([run.report.verdict, statusesIn(run)[2]]).toEqual([verdict, status]);
    },
  );

  test.each([
    ["an invented quotation", { ...RETRY_MISSING, evidence: [NOWHERE] }],
    ["a search that does find something", RETRY_MISSING],
    ["the plan's own words", { status: "done", evidence: [{ kind: "plan", text: "add the tax too" }] }],
  ])("is dropped after one repair if it rests on %s", async (_, ruling) => {
    const run = await verified(branchWith(ALL_WORK), { verifier: [judge({ ...DONE, 3: ruling })] });
    expect([run.report.verdict, run.roles, statusesIn(run)[2]]).toEqual([
      "GO",
      ["verifier", "verifier"],
      "unverifiable",
    ]);
    expect(run.review.dropped).toHaveLength(1);
  });

  test("that never comes leaves the review unfinished", async () => {
    const run = await verified(branchWith(ALL_WORK), {
      verifier: [call("submit_verification", { steps: [], findings: [] })],
    });
    expect([run.code, run.review.coverage[1].reason]).toEqual([
      2,
      expect.stringContaining("no usable status to 3 steps"),
    ]);
  });

  test("cannot clear what the diff proves", async () => {
    const run = await verified(branchWith({ ...WORK[1], ...WORK[2] }), {
      verifier: [judge({ ...DONE, 1: DONE[2] })],
    });
    expect(run.findings).toEqual(["MAJOR file-not-created src/tax.js"]);
  });

  test("is the least favourable of a panel's", async () => {
    const verifier = [
      (request) => judge(request.body.model === "strict" ? LACKING : { ...DONE, 3: DONE[2] })(request),
    ];
    const run = await verified(branchWith(TWO_STEPS), { verifier }, ["--model", "compatible/strict"]);
    expect([statusesIn(run)[2], run.code]).toEqual(["missing", 1]);
  });
});

test("scope creep and weak tests never block, and thorough adds the red team and the simplifier", async () => {
  const about = (kind, title) => finding("BLOCKER", title, { rule: kind, consequence: "", evidence: [RATE] });
  const scripts = {
    verifier: [
      judge(
        DONE,
        about("scope-creep", "Discounts came too"),
        about("untested-risk", "Nothing pins rounding"),
      ),
    ],
    "code red-team": [submit(about("security", "Negative amounts refund"))],
    "code simplifier": [submit(about("bug", "A helper exists"))],
  };
  const run = await verified(branchWith(ALL_WORK), scripts, ["--depth", "thorough"]);
  expect(openIn(run.review)).toEqual([
    "BLOCKER security",
    "MAJOR scope-creep",
    "MAJOR untested-risk",
    "MINOR simplification",
  ]);
  expect(run.roles.toSorted()).toEqual(["code red-team", "code refuter", "code simplifier", "verifier"]);
});

test("source that cannot be shown is not passed", async () => {
  const run = await verified(branchWith({ ...ALL_WORK, "src/hidden.js": "\0steal();\n", "logo.png": "\0" }), {
    verifier: [judge(DONE)],
  });
  expect([run.code, run.review.coverage[1].reason]).toEqual([
    2,
    "src/hidden.js is not UTF-8 text. Not read: `src/hidden.js`",
  ]);
});
