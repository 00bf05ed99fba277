import { EventEmitter, once } from "node:events";
import { join } from "node:path";
import { setImmediate as tick } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { fakeClock } from "../support/clock.ts";
import { scriptedModel, submit } from "../support/model-server.ts";
import { createRepo, SOUND_PLAN, tempFolder } from "../support/repo.ts";
import { INVENTED, READ, review, TRUE } from "../support/review.ts";
import { cliJson } from "../support/run.ts";

function withPlans(amount, config) {
  const plans = Array.from({ length: amount }, (_, index) => [
    `plans/${index}.md`,
    `${SOUND_PLAN}\n${index}\n`,
  ]);
  const repo = createRepo().write({ ...Object.fromEntries(plans), ".github/plangate.yml": config });
  const ledger = join(tempFolder(), "ledger");
  return async (scripts) => {
    const { adapter, requests, setups } = scriptedModel(scripts);
    const args = ["review", ...setups.compatible.args, "--model", "compatible/other", "--ledger", ledger];
    return { ...(await cliJson(repo, args, {}, { adapter })), requests };
  };
}

test.concurrent("plans are reviewed side by side, with no more requests in flight than the limit", async () => {
  const inFlight = [];
  const seen = { most: 0, plans: 0 };
  const room = new EventEmitter();
  const isFull = once(room, "full");
  const waitForOthers = async ({ raw }) => {
    inFlight.push(/plans\/\d/.exec(raw)[0]);
    seen.most = Math.max(seen.most, inFlight.length);
    seen.plans = Math.max(seen.plans, new Set(inFlight).size);
    if (inFlight.length === 3) room.emit("full");
    await isFull;
    await tick();
    inFlight.shift();
    return submit();
  };
  const { report } = await withPlans(5, "concurrency: 3")([waitForOthers]);
  expect(report.reviews.map(({ plan, verdict }) => `${plan} ${verdict}`)).toEqual(
    [0, 1, 2, 3, 4].map((index) => `plans/${index}.md GO`),
  );
  expect([seen.most, seen.plans > 1]).toEqual([3, true]);
});

describe.concurrent("a cap on a run", () => {
  const finishedIn = ({ report }) => report.reviews.filter(({ verdict }) => verdict === "GO").length;

  test("that pays for two of eight plans finishes some in each run", async () => {
    const run = withPlans(8, "budget: { run-tokens: 110000 }");
    const script = [
      { ...READ, tokens: 10_000 },
      { ...submit(), tokens: 15_000 },
    ];
    const finished = [];
    while (finished.length < 4) finished.push(finishedIn(await run(script)));
    expect(finished).toEqual([2, 4, 6, 8]);
  });

  test("is not used up, run after run, by one plan that is too large for it", async () => {
    const run = withPlans(3, "budget: { run-tokens: 60000 }");
    const script = [({ raw }) => (raw.includes("plans/0.md\\n1|") ? { ...READ, tokens: 40_000 } : submit())];
    expect([finishedIn(await run(script)), finishedIn(await run(script))]).toEqual([0, 2]);
  });

  const READ_MUCH = { ...READ, tokens: 10_000 };
  const readUntilTold = ({ last }) =>
    last.includes("nearly spent") ? { ...submit(TRUE), tokens: 10_000 } : READ_MUCH;
  const PRICE = "prices: { compatible/local: { input: 10, output: 10 } }";
  const tokensOf = ({ reviews }) =>
    reviews
      .flatMap(({ coverage }) => coverage)
      .reduce((sum, { usage }) => sum + (usage?.inputTokens ?? 0), 0);

  test.each(["run-tokens: 100000", "run-dollars: 1"])("of %s ends in a submitted review", async (cap) => {
    const run = await review("compatible", [readUntilTold], { config: `budget: { ${cap} }\n${PRICE}` });
    expect([run.report.verdict, run.model.hurried]).toEqual(["GO-WITH-CHANGES", true]);
    expect(tokensOf(run.report)).toBeLessThanOrEqual(100_000);
  });

  test.each([10_000, 0])("stops a model that never submits, and reports %i tokens a turn", async (tokens) => {
    const run = await review("compatible", [{ ...READ, tokens }], {
      config: "budget: { run-tokens: 50000 }",
    });
    expect([run.code, run.model.reason]).toEqual([
      2,
      expect.stringContaining("50,000 tokens (budget.run-tokens)"),
    ]);
    expect(run.requests.length).toBeLessThan(15);
  });

  test("in dollars sends nothing to a model with no price", async () => {
    const run = await review("compatible", [submit()], { config: "budget: { run-dollars: 5 }" });
    expect([run.code, run.requests, run.model.reason]).toEqual([2, [], expect.stringContaining('"prices"')]);
  });

  test("covers all its plans, and the next run goes on from those that finished", async () => {
    const run = withPlans(3, "concurrency: 1\nbudget: { run-tokens: 42000 }");
    const first = await run([{ ...submit(), tokens: 10_000 }]);
    expect(first.report.reviews.map(({ verdict }) => verdict)).toEqual(["GO", "GO", "INCOMPLETE"]);
    const second = await run([{ ...submit(), tokens: 10_000 }]);
    expect([second.report.verdict, second.requests.length]).toEqual(["GO", 2]);
  });
});

test.concurrent.each([
  ["hangs", { hang: true }],
  ["is refused for an hour", { status: 429, message: "slow down" }],
])("a BLOCKER whose repair request %s is INCOMPLETE, and is not reused", async (_, step) => {
  const clock = fakeClock();
  const options = { repo: createRepo(), args: ["--ledger", join(tempFolder(), "ledger")], clock };
  const late = () => {
    clock.advance(3_600_000);
    return step;
  };
  expect((await review("compatible", [submit(INVENTED), late], options)).report.verdict).toBe("INCOMPLETE");
  const repaired = [submit({ ...INVENTED, evidence: TRUE.evidence })];
  expect((await review("compatible", repaired, options)).report.verdict).toBe("NO-GO");
});
