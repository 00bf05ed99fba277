import { EventEmitter, once } from "node:events";
import { describe, expect, test } from "vitest";
import { call, scriptedModel, submit, weigh } from "../support/model-server.ts";
import { createRepo, SOUND_PLAN } from "../support/repo.ts";
import { BLOCKER, finding, NOWHERE, quote, RETRY, review, TRUE } from "../support/review.ts";
import { cliJson } from "../support/run.ts";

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

  test("runs every role on its own model, the independent ones at once, and joins what triage calls the same", async () => {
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
      refuter: [weigh(({ severity }, [first]) => (severity === "MAJOR" ? { same_as: first.id } : {}))],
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

test.concurrent.each([
  ["word for word are one", BLOCKER, 1],
  [
    "in nearly the same words stay two, unless triage joins them",
    { ...BLOCKER, title: "The retry is not taxed" },
    2,
  ],
  [
    "under one title, in other places, stay two",
    { ...BLOCKER, plan_line: 3, evidence: [quote("src/cart.js", "items.reduce")] },
    2,
  ],
])("two critics' findings %s", async (_, other, amount) => {
  const critic = ({ body }) => submit(body.model === "a" ? BLOCKER : other);
  const run = await review("openai", [critic], { args: ["--model", "openai/a", "--model", "openai/b"] });
  expect(run.findings).toHaveLength(amount);
});

test("a plan from outside the repository is reviewed too", async () => {
  const plan = `${createRepo().write({ "tax.md": SOUND_PLAN }).dir}/tax.md`;
  const { adapter, setups } = scriptedModel([submit()]);
  const { report } = await cliJson(createRepo(), ["review", plan], setups.openai.env, { adapter });
  expect(report.verdict).toBe("GO");
});
