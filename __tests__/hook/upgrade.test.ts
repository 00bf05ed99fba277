import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { digest } from "../../src/util/text.ts";
import { user } from "../support/hosts.ts";
import { WORK } from "../support/implementation.ts";
import { createRepo, SOUND_PLAN } from "../support/repo.ts";
import { cli } from "../support/run.ts";

const sample = (name) => readFileSync(new URL(`../compatibility/42fb680/${name}`, import.meta.url), "utf8");

test("a plan that release 42fb680 reviewed is approved with its findings", async () => {
  const { repo, state, accept, stop } = user();
  const file = join(state, `${digest("session-1")}.json`);
  mkdirSync(state, { recursive: true });
  writeFileSync(file, sample("hook-state.json"));
  const { additionalContext } = (await accept(SOUND_PLAN)).hookSpecificOutput;
  expect(additionalContext).toContain("(BLOCKER 999169): The retry is never taxed");
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual(JSON.parse(sample("hook-state.json")));
  repo.write(WORK[0]);
  expect((await stop()).decision).toBe("block");
});

test("doctor names the events that a hook set up by hand lacks", async () => {
  const on = (command, ...events) =>
    JSON.stringify({
      hooks: Object.fromEntries(events.map((event) => [event, [{ hooks: [{ type: "command", command }] }]])),
    });
  const home = createRepo({}).write({
    ".claude/settings.json": on("plangate hook --model codex/default", "PreToolUse"),
    ".codex/hooks.json": on('node "/opt/plangate/dist/cli.js" hook', "Stop"),
  });
  const repo = createRepo().write({
    ".claude/settings.json": on("other hook", "Stop"),
    ".claude/settings.local.json": "{",
    ".codex/hooks.json": on("npx plangate hook", "UserPromptSubmit"),
  });
  const { code, stdout } = await cli(repo, ["doctor"], { HOME: home.dir });
  expect([code, ...stdout.match(/^\w+ +hooks.*/gm)]).toEqual([
    0,
    expect.stringMatching(/^warning.*Claude Code does not run plangate hook on PostToolUse or Stop/),
    expect.stringMatching(/^ok.*Codex/),
  ]);
});
