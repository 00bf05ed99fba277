import assert from "node:assert/strict";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DIST, run, timesOf } from "./measure.js";
import { planOf } from "./plans.js";
import { buildRepository, git } from "./repository.js";

/** Small, since the hook's own cost is fixed and shows most there. */
const FILES = 200;

export async function hook({ folder, rounds }, report) {
  const cwd = await buildRepository(folder, `files-${FILES}`, FILES, {});
  git(cwd, "checkout", "--quiet", "--force", "main");
  // Git reads every file again that is as young as the index.
  await sleep(1000);
  git(cwd, "status", "--short");
  const [plan, home] = [planOf(20, FILES), mkdtempSync(join(folder, "home-"))];
  writeFileSync(join(home, "plan.md"), plan);
  const event = {
    session_id: "a",
    cwd,
    hook_event_name: "PreToolUse",
    tool_name: "ExitPlanMode",
    tool_input: { plan },
  };
  const commands = {
    check: { cwd, args: [`${DIST}cli.js`, "check", join(home, "plan.md")] },
    hook: { cwd, args: [`${DIST}cli.js`, "hook"], env: { HOME: home }, input: JSON.stringify(event) },
  };
  assert.match((await run(commands.check)).stdout, /^NO-GO/);
  assert.match((await run(commands.hook)).stdout, /"deny"/);
  // The difference is smaller than the noise of a few runs.
  const ms = await timesOf(commands, rounds * 5);
  report.time("The hook with no model", ms.hook, ms.check, "check", 1.2);
}
