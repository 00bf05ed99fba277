import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { PLAN } from "../support/bot.ts";
import { scriptedModel, submit } from "../support/model-server.ts";
import { createRepo, SOUND_PLAN, tempFolder } from "../support/repo.ts";
import { cli } from "../support/run.ts";

const shop = (config = "") => createRepo().write({ [PLAN]: SOUND_PLAN, ".github/plangate.yml": config });

describe.concurrent("init --agent", () => {
  const DEFINITION = ".agents/agents/plan-reviewer.md";

  test("writes a definition whose command works, and which plangate's own reviewers are not given", async () => {
    const repo = shop().write({ "CLAUDE.md": "Hello\n" });
    await cli(repo, ["init", "--agent"]);
    const definition = readFileSync(`${repo.dir}/${DEFINITION}`, "utf8");
    expect(definition).toMatch(
      /^---\nname: plan-reviewer\ndescription: .*whenever a plan is finished.*again after every revision/,
    );
    expect([
      readFileSync(`${repo.dir}/.claude/agents/plan-reviewer.md`, "utf8"),
      existsSync(`${repo.dir}/.github/workflows`),
    ]).toEqual([definition, false]);

    const { adapter, requests, setups } = scriptedModel([submit()]);
    // A substitution such as $(…) would keep an allow rule for plangate from matching.
    const [, command, flag] = /^ *plangate (\w+) 'PLAN' (\S+) 'LEDGER'$/m.exec(definition);
    const run = await cli(
      repo,
      [command, PLAN, flag, `${tempFolder()}/ledger`, ...setups.compatible.args],
      {},
      { adapter },
    );
    expect([run.code, requests.map(({ system }) => system.includes("plangate review"))]).toEqual([
      0,
      [false],
    ]);
  });

  test("leaves a team's own definition alone", async () => {
    const repo = shop().write({ [DEFINITION]: "Mind the cents.\n" });
    expect([
      (await cli(repo, ["init", "--agent"])).code,
      readFileSync(`${repo.dir}/${DEFINITION}`, "utf8"),
    ]).toEqual([2, "Mind the cents.\n"]);
  });
});
