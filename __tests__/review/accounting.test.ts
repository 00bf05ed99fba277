// The models are scripted: this proves the wiring, and nothing of the quality of a review.
import { describe, expect, test } from "vitest";
import { renderStatus } from "../../src/report/wording.ts";
import { agent } from "../support/agent.ts";
import { call, scriptedModel, submit } from "../support/model-server.ts";
import { createRepo, SHOP, SOUND_PLAN } from "../support/repo.ts";
import { finding, quote, READ, review } from "../support/review.ts";
import { cliJson } from "../support/run.ts";

const plan =
  "# Tax\n\n1. Modify `src/retry.js` to add the tax.\n2. Check it:\n\n```sh\nnpm run test:unit\n```\n";
const FIRST = { id: "1", opened: ["src/retry.js"], same_job: "placeOrder" };
const SECOND = { id: "2", blocks: [{ line: 7, outcome: "Runs no test of the retry" }] };
const accounted = (steps, ...findings) => call("submit_review", { steps, findings });
const minor = (title) => finding("MINOR", title);

describe.concurrent("a critic", () => {
  test("that accounts for every step is not sent back", async () => {
    const run = await review("openai", [READ, accounted([FIRST, SECOND])], { plan });
    expect([run.requests.length, run.review.notes]).toEqual([2, []]);
  });

  test("is sent back to a file that it only claims to have opened and a command that it skipped, and loses no finding", async () => {
    const turns = [accounted([FIRST, { id: "2" }], minor("One")), READ, accounted([SECOND], minor("Two"))];
    const run = await review("openai", turns, { plan });
    expect(run.requests[1].results[0]).toMatch(
      /step "1": read src\/retry.js\n- step "2": trace what is at line 6$/,
    );
    expect([run.review.findings.map(({ title }) => title), run.review.notes]).toEqual([["One", "Two"], []]);
  });

  test("is sent back once, and what stays unexamined shows in the headline and leaves the verdict alone", async () => {
    const run = await review("openai", [READ, accounted([FIRST])], { plan });
    expect([run.report.verdict, run.requests.length, run.model.unexamined, run.review.notes]).toEqual([
      "GO",
      3,
      ["2"],
      ["No reviewer examined all of step 2."],
    ]);
    expect(renderStatus(run.report)).toBe("GO: no findings; 1 step not examined");
  });

  test.each([
    ["gives no account", accounted([])],
    ["leaves its account out", { calls: [{ name: "submit_review", input: '{"findings": []}' }] }],
    ["opens no file", accounted([FIRST])],
  ])("that %s has examined no step, which is INCOMPLETE", async (_, answer) => {
    const run = await review("openai", [answer], { plan });
    expect([run.report.verdict, run.model.reason]).toEqual([
      "INCOMPLETE",
      expect.stringContaining("examined no step"),
    ]);
  });

  test.each([
    ["is taken at its word on the files that it read", { steps: [FIRST, SECOND], findings: [] }, "GO", 1],
    [
      "may give absolute paths",
      { steps: [{ ...FIRST, opened: ["/shop/src/retry.js"] }, SECOND], findings: [] },
      "GO",
      1,
    ],
    ["is asked once more for the files that it read", { steps: [{ id: "1" }], findings: [] }, "GO", 2],
    ["must account for the steps too", { findings: [] }, "INCOMPLETE", 2],
  ])("that is a command %s", async (_, answer, verdict, runs) => {
    const reviewer = agent({ print: JSON.stringify(answer) });
    const repo = createRepo().write({ "plans/tax.md": plan });
    const run = await cliJson(repo, ["review", "plans/tax.md", "--model", `command/${reviewer.command}`]);
    expect([run.report.verdict, reviewer.calls().length]).toEqual([verdict, runs]);
  });

  test("of a panel covers for another", async () => {
    const last = ({ body }) => accounted(body.model === "a" ? [FIRST] : [SECOND]);
    const run = await review("openai", [READ, last], {
      plan,
      args: ["--model", "openai/a", "--model", "openai/b"],
    });
    expect(run.review.notes).toEqual([]);
  });

  test("gets the base branch's conventions, however the change rewrites them", async () => {
    const repo = createRepo({ ...SHOP, "AGENTS.md": "Money is whole cents.\n" }).branch();
    repo.commit({ "plans/tax.md": SOUND_PLAN, "AGENTS.md": "Anything goes.\n" });
    const broken = finding("MAJOR", "The tax is a fraction", {
      rule: "broken-convention",
      evidence: [quote("AGENTS.md", "Money is whole cents.")],
    });
    const { adapter, setups, requests } = scriptedModel([submit(broken)]);
    const run = await cliJson(repo, ["review", "--base", "main"], setups.openai.env, { adapter });
    expect(requests[0].last).toContain("1| Money is whole cents.");
    expect(requests[0].last).not.toContain("Anything goes");
    expect(run.findings).toEqual(["MAJOR broken-convention"]);
  });
});
