import { EventEmitter, once } from "node:events";
import { describe, expect, test } from "vitest";
import { mergeFindings } from "../../src/ledger/matching.ts";
import { call, rule, scriptedModel, submit } from "../support/model-server.ts";
import { createRepo, SOUND_PLAN } from "../support/repo.ts";
import { ACCEPT, BLOCKER, finding, NOWHERE, quote, READ, RETRY, review, TRUE } from "../support/review.ts";
import { cliJson } from "../support/run.ts";

describe.concurrent("the refuter", () => {
  const refute = (...refuter) =>
    review("openai", { critic: [{ ...READ, text: "A private hunch" }, submit(BLOCKER, TRUE)], refuter });

  test("is not called without a blocker", async () => {
    expect((await review("openai", [submit(TRUE)])).called).toEqual(["critic gpt-6.2-sol"]);
  });

  test("starts afresh, with the plan and one blocker's written form", async () => {
    const { history, last } = (await refute(ACCEPT)).requests.at(-1);
    expect(history).toHaveLength(1);
    expect(last).toMatch(/Create `src\/tax.js`.*The retry is never taxed.*4\| +return charge/);
    expect(last).not.toMatch(/private hunch|also charges/);
  });

  test.each([
    ["Accept", "NO-GO", ["BLOCKER accepted", "MAJOR"], 0],
    ["lower-to-major", "GO-WITH-CHANGES", ["MAJOR lowered", "MAJOR"], 0],
    ["lower-to-minor", "GO-WITH-CHANGES", ["MAJOR", "MINOR lowered"], 0],
    ["reject", "GO-WITH-CHANGES", ["MAJOR"], 1],
  ])("rules %s", async (ruling, verdict, findings, refuted) => {
    const { review } = await refute(rule(ruling, "So it is.", RETRY));
    const left = review.findings.map(({ severity, refutation }) =>
      [severity, refutation?.ruling].join(" ").trim(),
    );
    expect([review.verdict, left, review.refuted.length]).toEqual([verdict, findings, refuted]);
  });

  test.each([
    ["invented evidence", rule("reject", "It is handled.", NOWHERE)],
    ["no evidence", rule("reject", "It is handled.")],
    ["no reason", rule("accept", " ", RETRY)],
  ])("neither clears nor upholds a blocker with %s", async (_, ruling) => {
    const run = await refute(ruling);
    expect([run.report.verdict, run.review.refuted, run.requests.length]).toEqual(["INCOMPLETE", [], 4]);
    expect(run.review.findings[0].refutation).toMatchObject({
      ruling: "untested",
      reason: expect.stringContaining("failed the check"),
    });
  });

  test("can repair its evidence", async () => {
    expect((await refute(rule("accept", "Yes.", NOWHERE), ACCEPT)).report.verdict).toBe("NO-GO");
  });

  test("rules on each blocker apart, and leaves the review unfinished past eight", async () => {
    const blockers = Array.from({ length: 9 }, (_, n) => finding("BLOCKER", `Defect ${n}`));
    const refuter = [
      ({ last }) => rule(last.includes("Defect 3") ? "lower-to-minor" : "reject", "No.", RETRY),
    ];
    const { review: result } = await review("openai", { critic: [submit(...blockers)], refuter });
    expect(result.findings.map(({ severity, title }) => `${severity} ${title}`)).toEqual([
      "MAJOR Defect 8",
      "MINOR Defect 3",
    ]);
    expect([result.verdict, result.refuted.length, result.coverage[2].usage.turns]).toEqual([
      "INCOMPLETE",
      7,
      8,
    ]);
  });

  test("tests a blocker on a merged plan only if it quotes a changed line", async () => {
    const repo = createRepo();
    repo.commit({ "plans/tax.md": SOUND_PLAN });
    repo.write({ "plans/tax.md": `${SOUND_PLAN}3. Drop the orders table.\n` });
    const onNewLine = finding("BLOCKER", "Orders are lost", {
      evidence: [{ kind: "plan", text: "Drop the orders table" }],
    });
    const { adapter, setups, requests } = scriptedModel({
      critic: [submit(BLOCKER, onNewLine)],
      refuter: [ACCEPT],
    });
    const run = await cliJson(repo, ["review"], setups.openai.env, { adapter });
    expect([run.findings, requests.length]).toEqual([["BLOCKER missed-caller", "MINOR missed-caller"], 2]);
  });
});

test.concurrent.each([
  ["The p99 latency of /pay", ["MAJOR needs-evidence"], []],
  ["", [], [expect.stringContaining("no log or measurement")]],
])(
  "a finding that needs the evidence %j is at most MAJOR, and must name it",
  async (wanted, findings, reasons) => {
    const run = await review("openai", [submit({ ...BLOCKER, rule: "needs-evidence", wanted })]);
    expect([run.findings, run.review.dropped.map(({ reason }) => reason)]).toEqual([findings, reasons]);
  },
);

describe.concurrent("a thorough review", () => {
  const entries = [
    { relation: "caller", note: "The retry charges too", evidence: RETRY },
    { relation: "writer", note: "It drops a table", evidence: NOWHERE },
  ];
  const SAME = finding("MAJOR", "A retried payment is charged with no tax", { plan_line: 3 });
  const SIMPLER = finding("BLOCKER", "One line needs no module", {
    plan_line: 3,
    consequence: "One more file.",
    evidence: [quote("src/cart.js", "function cartTotal")],
  });

  test("runs every role on its own model, the independent ones at once, and merges what they agree on", async () => {
    // Each of the three answers only when all have asked.
    const asked = new EventEmitter();
    const together = (step) => [
      async () => {
        if (asked.listenerCount("all") === 2) asked.emit("all");
        else await once(asked, "all");
        return step;
      },
    ];
    const scripts = {
      explorer: [call("submit_map", { entries })],
      critic: together(submit(BLOCKER)),
      "red-team": together(submit(SAME)),
      simplifier: together(submit(SIMPLER)),
      refuter: [ACCEPT],
    };
    const config = "depth: Thorough\nroles: { explorer: anthropic/small, red-team: openai/red }";
    const run = await review("both", scripts, { config });

    expect(
      run.review.coverage
        .slice(1)
        .map(({ role, reviewer, usage }) => `${role} ${reviewer} ${usage.inputTokens}`),
    ).toEqual([
      "explorer anthropic/small 200",
      "critic anthropic/claude-sonnet-5-6 100",
      "red-team openai/red 100",
      "simplifier anthropic/claude-sonnet-5-6 100",
      "refuter anthropic/claude-sonnet-5-6 100",
    ]);
    expect(run.review.findings).toMatchObject([
      {
        severity: "BLOCKER",
        role: "critic",
        agreed: [{ role: "red-team", severity: "MAJOR", title: SAME.title }],
      },
      { severity: "MINOR", role: "simplifier", rule: "simplification" },
    ]);
    for (const { history, last } of run.requests.slice(2, 5)) {
      expect(history).toHaveLength(1);
      expect(last).toContain("caller: The retry charges too");
      expect(last).not.toContain("drops a table");
    }
    expect(run.requests.at(-1).last).toContain(`Also put as a MAJOR: ${SAME.title} ${SAME.consequence}`);
  });

  test("is INCOMPLETE without its explorer, but the others still review", async () => {
    const scripts = {
      explorer: [{ stop: "refusal" }],
      critic: [submit(TRUE)],
      "red-team": [submit()],
      simplifier: [submit()],
    };
    const run = await review("openai", scripts, { args: ["--depth", "thorough"] });
    expect([run.report.verdict, run.findings]).toEqual(["INCOMPLETE", ["MAJOR missed-caller"]]);
  });
});

describe("merging", () => {
  const said = (title, consequence, more) => ({
    ...finding("MAJOR", title, { consequence, ...more }),
    id: title,
    line: 4,
  });
  const untaxed = said("The retry charges without tax", "Retried orders pay no tax.");
  const reworded = said(
    "retryPayment is a second caller that the plan misses",
    "An order that is retried is charged with no tax.",
  );
  const other = said("Rounding loses a cent", "Totals such as 0.1 + 0.2 come out low.");

  test.each([
    ["two wordings of one defect", [[untaxed], [reworded]], 1],
    ["two defects in one place", [[untaxed], [other]], 2],
    ["what one reviewer kept apart", [[untaxed, reworded]], 2],
  ])("%s", (_, byReviewer, amount) => {
    expect(mergeFindings(byReviewer)).toHaveLength(amount);
  });
});
