import { describe, expect, test } from "vitest";
import { openPullRequest, runAction } from "../support/action.ts";
import { agent, survivorsAmong, until } from "../support/agent.ts";
import { PLAN } from "../support/bot.ts";
import { fakeClock } from "../support/clock.ts";
import { createRepo, SOUND_PLAN } from "../support/repo.ts";
import { BLOCKER, INVENTED, RETRY, TRUE } from "../support/review.ts";
import { cli, cliJson } from "../support/run.ts";

const steps = [{ id: "1" }, { id: "2", opened: ["src/checkout.js"] }];
const json = (...findings) => JSON.stringify({ steps, findings }, null, 2);
const shop = (config = "") => createRepo().write({ [PLAN]: SOUND_PLAN, ".github/plangate.yml": config });
const SET_VARIABLE = process.platform === "win32" ? "" : "SECRET=a,b";
const reviewBy = (reviewer, config, clock) =>
  cliJson(
    shop(config),
    ["review", PLAN, "--model", `command/${SET_VARIABLE} ${reviewer.command}`],
    {},
    { clock },
  );

/** Triage's answer that upholds a finding at this severity. A first review is needed to learn the finding's id. */
async function upholding(finding, severity = finding.severity) {
  const { review } = await reviewBy(agent({ print: json(finding) }));
  const answers = { holds: "yes", reach: "ordinary", harm: "broken", caught: "users", severity };
  const rulings = [{ id: review.findings[0].id, evidence: [RETRY], why: "So.", ...answers }];
  return { print: JSON.stringify({ rulings }) };
}

describe.concurrent("a command as the reviewer", () => {
  test.each([
    ["bare", `\ufeff  ${json(TRUE)} That is all }`],
    [
      "after prose, in a code block",
      `I read {"name": "shop"}.\r\n\`\`\`json\r\n${json(TRUE)}\r\n\`\`\`\r\nDone {now}.`,
    ],
    ["in an envelope", JSON.stringify({ type: "result", result: `Here:\n${json(TRUE)}` })],
  ])("gets the prompt on stdin, and gives its findings %s", async (_, print) => {
    const reviewer = agent({ print }, await upholding(TRUE));
    const run = await reviewBy(reviewer);
    expect([run.findings, run.review.findings[0].evidence[0].line]).toEqual([["MAJOR missed-caller"], 4]);
    expect(reviewer.prompts()).toEqual([
      expect.stringMatching(/^You review.*"findings".*content="plan".*cartTotal/s),
      expect.stringMatching(/^Reviewers were told/),
    ]);
    expect(run.report.verdict).toBe("GO-WITH-CHANGES");
    expect(run.stdout + run.stderr).not.toContain("SECRET");
  });

  test("meets the same evidence check, and its ruling on one BLOCKER counts", async () => {
    const reviewer = agent(
      { print: json(BLOCKER, INVENTED) },
      { print: json(INVENTED) },
      await upholding(BLOCKER),
    );
    const run = await reviewBy(reviewer);
    expect([run.code, run.findings, run.review.dropped.length]).toEqual([1, ["BLOCKER missed-caller"], 1]);
    expect(reviewer.prompts().slice(1)).toEqual([
      expect.stringMatching(/content="plan".*failed its check/s),
      expect.stringMatching(/^Reviewers were told/),
    ]);
  });

  test("may answer triage's questions, and so raise a MAJOR", async () => {
    const run = await reviewBy(agent({ print: json(TRUE) }, await upholding(TRUE, "BLOCKER")));
    expect(run.report.verdict).toBe("NO-GO");
  });

  test.each([
    [{ print: "Looks good! Problems: []" }, "printed no valid answer"],
    [{ print: `${json(BLOCKER)}\nOnce that is fixed: {"findings": []}` }, "printed no valid answer"],
    [{ print: 'So far: {"findings": []}\n{"findings": [{"title": "Lost"},]}' }, "printed no valid answer"],
    [{ print: "[ ] Review the plan\nError: usage limit" }, "printed no valid answer"],
    [{ print: '{"is_error": true, "findings": []}' }, "printed no valid answer"],
    [{ print: "[]" }, "printed no valid answer"],
    [{ print: "{}" }, "printed no valid answer"],
    [{ print: json(), exit: 3 }, "exited with 3"],
    [{ hang: true }, "0.1 minutes ran out"],
  ])("that does %j is INCOMPLETE", async (turn, reason) => {
    const reviewer = agent(turn);
    const clock = fakeClock();
    if (turn.hang) until(() => reviewer.calls().length > 0).then(() => clock.advance(0.1 * 60_000));
    const run = await reviewBy(reviewer, "budget: { minutes: 0.1 }", clock);
    expect([run.code, run.review.coverage[1].reason]).toEqual([2, expect.stringContaining(reason)]);
    expect(await survivorsAmong(reviewer.calls()[0].pids)).toEqual([]);
  });

  test("cannot be named by a config, a reviewer definition or the Action", async () => {
    const reviewer = agent({ print: json() });
    const model = JSON.stringify(`command/${reviewer.command}`);
    for (const config of [`model: [${model}]`, `roles: { refuter: ${model} }`])
      expect((await cli(shop(config), ["review", PLAN])).stderr).toContain("only on the command line");
    await cli(shop("reviewers: r.md").write({ "r.md": `---\nmodel: ${model}\n---\n` }), ["review", PLAN]);
    const { outputs } = await runAction(await openPullRequest({ [PLAN]: SOUND_PLAN }), {
      inputs: { model: JSON.parse(model) },
    });
    expect([outputs.verdict, reviewer.calls()]).toEqual(["INCOMPLETE", []]);
  });
});
