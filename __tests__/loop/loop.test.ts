// Agents and models are scripted: this proves the wiring, and nothing of the quality of their work.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { agent } from "../support/agent.ts";
import { recheckAll } from "../support/bot.ts";
import { ALL_WORK, DONE, PLAN, RETRY_MISSING, TAX_PLAN, WORK } from "../support/implementation.ts";
import { HAS_TAX, loop, SHORT_PLAN, shop } from "../support/loop.ts";
import { answerAll, call, judge, rule, scriptedModel, submit } from "../support/model-server.ts";
import { createRepo, SHOP, tempFolder } from "../support/repo.ts";
import { ACCEPT, BLOCKER } from "../support/review.ts";

describe.concurrent("from a task", () => {
  test("through a NO-GO plan, a revision, failing tests and a missed step, to a pass", async () => {
    const hasRetry = ({ history }) => history[0].content.split("</untrusted")[0].includes("src/retry.js");
    const isTaxed = ({ raw }) => raw.includes("=== src/retry.js");
    const { adapter, requests, setups } = scriptedModel({
      critic: [(request) => (hasRetry(request) ? submit() : submit(BLOCKER))],
      refuter: [ACCEPT],
      rechecker: [recheckAll("fixed", { kind: "plan", text: "to add the tax too" })],
      verifier: [(request) => judge(isTaxed(request) ? DONE : { ...DONE, 3: RETRY_MISSING })(request)],
      "code refuter": [rule("accept", "It is so.", ...RETRY_MISSING.evidence)],
    });
    const planner = agent(
      { print: SHORT_PLAN },
      { write: { PLAN: TAX_PLAN }, print: "1. I added a step.\n" },
    );
    const commit = "git -c user.name=a -c user.email=a@localhost commit -am BOAST";
    const coder = agent(
      { write: WORK[1], run: commit, print: "BOAST" },
      { write: WORK[0], print: "BOAST" },
      { write: WORK[2] },
    );
    const tester = agent({ write: { "test/tax.test.js": "1\n" } });
    const repo = shop({});
    const agents = ["--planner", planner.command, "--coder", coder.command, "--tester", tester.command];
    const run = await loop(repo, ["Add tax", ...agents, "--test", HAS_TAX, ...setups.compatible.args], {
      adapter,
    });

    expect([run.ending, run.report.reviews.map(({ verdict }) => verdict)]).toEqual([
      [0, "passed"],
      ["GO", "GO"],
    ]);
    expect(planner.prompts()).toEqual([
      expect.stringContaining("Add tax"),
      expect.stringContaining(BLOCKER.title),
    ]);
    expect(coder.prompts()).toEqual([
      expect.stringMatching(/do not re-plan.*to add the tax too/s),
      expect.stringMatching(/The tests failed.*ENOENT/s),
      expect.stringMatching(/Step 3 is not done.*Retries pay no tax/s),
    ]);
    expect([tester.calls().length, requests.filter(({ role }) => role === "verifier").length]).toEqual([
      1, 2,
    ]);
    expect(requests.filter(({ raw }) => raw.includes("BOAST"))).toEqual([]);
    expect(["plans/add-tax.md", "src/retry.js", "test/tax.test.js"].map(repo.onBranch)).toEqual([
      TAX_PLAN,
      WORK[2]["src/retry.js"],
      "1\n",
    ]);
    expect(readdirSync(run.report.loop.folder).join(" ")).toMatch(
      /planner-prompt.*plan-review.*coder-output.*test-output.*implementation-review/,
    );
    expect([existsSync(coder.calls()[0].cwd), repo.git("worktree", "list").split("\n").length]).toEqual([
      false,
      1,
    ]);
    repo.expectUntouched();
  });

  test("a model plans with the read-only tools, and revises as the lead", async () => {
    const plan =
      "# Tax\n\n## Goal\n\nTax.\n\n## Steps\n\n1. Create `src/tax.js`.\n2. Call the existing `migrate_schema()`.\n\n## Tests\n\nNone.\n";
    const { adapter, requests, setups } = scriptedModel({
      planner: [
        call("read", { path: "src/cart.js" }),
        call("submit_plans", { plans: [plan] }),
        call("submit_plans", { plans: [`${plan}\n## Risks\n\nNone.\n`] }),
      ],
      critic: [submit()],
      lead: [answerAll("accept", { old: "2. Call the existing `migrate_schema()`.\n", new: "" })],
      verifier: [judge(DONE)],
    });
    const repo = shop({});
    const run = await loop(
      repo,
      ["Add", "tax", "--coder", agent({ write: WORK[0] }).command, ...setups.compatible.args],
      { adapter },
    );
    expect([run.ending, requests[0].tools]).toEqual([
      [0, "passed"],
      ["read", "grep", "glob", "references", "history", "submit_plans"],
    ]);
    expect(requests[2].last).toContain("lacks a Risks section");
    expect(repo.onBranch("plans/add-tax.md")).not.toContain("migrate_schema");
    expect(run.report.notices).toEqual([expect.stringContaining("nothing was tested")]);
  });
});

describe.concurrent("from a plan, with no key", () => {
  test.each([
    [[PLAN], "--coder is needed"],
    [["plans/txa.md", "--coder", "x"], "plans/txa.md does not exist"],
    [["Add tax", "--coder", "x"], "A task needs someone to plan it"],
    [[PLAN, "--coder", "x", "--rounds", "0"], "Give a whole number"],
    [[PLAN, "--coder", "x", "--depth", "deep"], "--depth cannot be"],
    [["--resume"], "no unfinished run"],
  ])("%j is refused before anything is made", async (args, message) => {
    const repo = shop();
    const run = await loop(repo, args);
    expect([run.code, repo.loopBranch()]).toEqual([2, ""]);
    expect(run.stderr).toContain(message);
  });
});

test("a run that was stored in format 1 is resumed", async () => {
  const repo = createRepo({ ...SHOP, [PLAN]: TAX_PLAN });
  const head = repo.git("rev-parse", "HEAD");
  const sample = readFileSync(new URL("samples/state-1.json", import.meta.url), "utf8");
  const state = {
    ...JSON.parse(sample.replaceAll("0".repeat(40), head)),
    worktree: join(tempFolder(), "worktree"),
  };
  repo.git("branch", state.branch);
  repo.write({ [`.git/plangate/runs/${state.id}/state.json`]: JSON.stringify(state) });
  const coder = agent({ write: ALL_WORK });
  const run = await loop(repo, ["--resume", "--coder", coder.command]);
  expect([run.ending, run.report.notices[0]]).toEqual([[0, "passed"], state.notices[0]]);
  expect(coder.prompts()[0]).toContain(state.feedback);
});
