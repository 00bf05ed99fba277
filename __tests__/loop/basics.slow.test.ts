// Agents and models are scripted: this proves the wiring, and nothing of the quality of their work.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { agent } from "../support/agent.ts";
import { ALL_WORK, DONE, PLAN, TAX_PLAN, WORK } from "../support/implementation.ts";
import { loop, shop } from "../support/loop.ts";
import { answerAll, call, judge, scriptedModel, submit } from "../support/model-server.ts";
import { createRepo, SHOP, tempFolder } from "../support/repo.ts";

describe.concurrent("from a task", () => {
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
      ["read", "grep", "glob", "submit_plans"],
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
