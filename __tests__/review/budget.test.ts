import { describe, expect, test } from "vitest";
import { BudgetTracker } from "../../src/review/session/budget.ts";
import { Spending } from "../../src/review/spending.ts";
import { fakeClock } from "../support/clock.ts";
import { call, submit } from "../support/model-server.ts";
import { INVENTED, READ, review, TRUE } from "../support/review.ts";

describe.concurrent("the budget", () => {
  const readUntilTold = ({ last }) => (last.includes("nearly spent") ? submit(TRUE) : READ);

  test("of tokens ends in a submitted review", async () => {
    const run = await review("compatible", [readUntilTold], { config: "budget: { tokens: 900 }" });
    expect(run.findings).toEqual(["MAJOR missed-caller"]);
    expect(run.model.usage.inputTokens + run.model.usage.outputTokens).toBeLessThanOrEqual(900);
  });

  test("of tokens leaves a turn to submit in, even if the first spends it", async () => {
    const run = await review("compatible", [{ ...READ, tokens: 5000 }, readUntilTold], {
      config: "budget: { tokens: 900 }",
    });
    expect([run.report.verdict, run.model.usage.turns]).toEqual(["GO-WITH-CHANGES", 2]);
  });

  test.each([
    ["turns: 1", "1 turn ran", 1],
    ["turns: 4", "4 turns", 4],
    ["tokens: 400", "400 tokens", 4],
  ])("of %s stops a model that never submits", async (budget, amount, requests) => {
    const run = await review("compatible", [READ], { config: `budget: { ${budget} }` });
    expect([run.report.verdict, run.requests.length]).toEqual(["INCOMPLETE", requests]);
    expect(run.model.reason).toContain(amount);
  });

  test("once nearly spent, answers no more reads", async () => {
    const run = await review("compatible", [READ, READ, submit()], { config: "budget: { turns: 3 }" });
    expect(run.requests[2].results.map((text) => text.slice(0, 18))).toEqual([
      "src/retry.js, line",
      "Error: Your budget",
    ]);
  });
});

describe.concurrent("a submission", () => {
  test("keeps two findings that share a title", async () => {
    const run = await review("compatible", [
      submit(TRUE, { ...TRUE, severity: "MINOR" }, { ...TRUE, severity: "MINOR", plan_line: 3 }),
    ]);
    expect(run.findings).toEqual(["MAJOR missed-caller", "MINOR missed-caller"]);
  });

  test("is kept when it came beside a malformed one", async () => {
    const both = { calls: [...submit(TRUE).calls, ...submit({ ...TRUE, severity: "LOW" }).calls] };
    expect((await review("compatible", [both, submit()])).findings).toEqual(["MAJOR missed-caller"]);
  });

  test.each([
    ["no budget is left for a repair", READ, "budget: { turns: 1 }"],
    ["the model drops a finding in prose", { text: "I was wrong about the table." }, ""],
  ])("stands when %s", async (_, next, config) => {
    const run = await review("compatible", [submit(TRUE, INVENTED), next], { config });
    expect([run.report.verdict, run.review.dropped.length]).toEqual(["GO-WITH-CHANGES", 1]);
  });

  test("can follow broken arguments and an unknown tool", async () => {
    const run = await review("compatible", [call("read", '{"path": '), call("shell", {}), submit()]);
    expect(run.requests[2].results).toEqual([
      expect.stringContaining("must be a JSON object"),
      expect.stringContaining("no tool named shell"),
    ]);
    expect(run.report.verdict).toBe("GO");
  });
});

describe.concurrent("the cost", () => {
  const MILLION = { ...submit(), tokens: 1_000_050 };

  test.each([
    // 1,000,000 uncached tokens, 30 read from the cache, 20 written to it, and 10 out.
    ["anthropic", "", 2 + (30 * 0.2 + 20 * 2.5 + 10 * 10) / 1e6],
    ["openai", "", 4 + (30 * 0.2 + 20 * 5 + 10 * 15) / 1e6],
    ["openai", "prices: { openai/gpt-6.2-sol: { input: 1, output: 0, cache-read: 0 } }", 1 + 20 / 1e6],
    [
      "compatible",
      "prices: { compatible/local: { input: '0.5', output: 2 } }",
      0.5 + (50 * 0.5 + 10 * 2) / 1e6,
    ],
  ])("through %s with %j", async (provider, config, cost) => {
    expect((await review(provider, [MILLION], { config })).model.usage.cost).toBeCloseTo(cost, 6);
  });

  test("is left out where no price is known", async () => {
    expect((await review("compatible", [MILLION])).model.usage).not.toHaveProperty("cost");
  });
});

test.each([
  ["when a quarter is left", [1, 1, 1, 1, 1, 1, 1, 1], 8],
  ["sooner for a slow model", [1, 3, 1], 3],
])("the time budget warns %s", (_, minutes, turn) => {
  const clock = fakeClock();
  const meter = new BudgetTracker(
    { minutes: 10, turns: 99, tokens: 1e9 },
    { costOf: () => undefined },
    { clock, spending: new Spending() },
  );
  const warnings = minutes.map((taken) => {
    clock.advance(taken * 60_000);
    meter.record({ input: 1, cacheRead: 0, cacheWrite: 0, output: 1 });
    return meter.isNearlySpent(0);
  });
  expect(warnings.indexOf(true) + 1).toBe(turn);
});
