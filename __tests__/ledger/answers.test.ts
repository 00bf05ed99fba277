import { expect, test } from "vitest";
import { idsOf, statesOf } from "../support/bot.ts";
import { rule, scriptedModel, submit } from "../support/model-server.ts";
import { createRepo, SOUND_PLAN, tempFolder } from "../support/repo.ts";
import { BLOCKER, RETRY } from "../support/review.ts";
import { cli, cliJson } from "../support/run.ts";

async function reviewed(...plans) {
  const repo = createRepo().branch().write({ "plans/tax.md": SOUND_PLAN });
  const scripts = { critic: [submit(BLOCKER)] };
  const { adapter, setups, requests } = scriptedModel(scripts);
  const ledger = ["--ledger", `${tempFolder()}/ledger`];
  const run = (...args) => cliJson(repo, [...args, ...ledger], setups.openai.env, { adapter });
  const [id] = idsOf(await run("review", ...plans));
  return { id, run, scripts, requests, plain: (...args) => cli(repo, [...args, ...ledger]) };
}

test.concurrent.each([[[]], [["plans/tax.md"]]])("dispute reuses the review of %j", async (plans) => {
  const { id, run, scripts, requests } = await reviewed(...plans);
  scripts.refuter = [rule("reject", "Nothing calls it.", RETRY)];
  const { code, report } = await run("dispute", id, "It is dead code");
  expect([code, report.notices]).toEqual([
    0,
    [`\`${id}\` in \`plans/tax.md\` is refuted: Nothing calls it. (src/retry.js:4)`],
  ]);
  expect((await run("review", ...plans)).code).toBe(0);
  expect(requests.map(({ role }) => role)).toEqual(["critic", "refuter", "refuter"]);
});

test.concurrent("dispute says what it lacks", async () => {
  const { id, plain } = await reviewed();
  expect(await plain("dispute", id)).toMatchObject({ code: 2, stderr: expect.stringContaining("in quotes") });
  expect(await plain("dispute", id, "It is dead code")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("no model took part"),
  });
});

test.concurrent("undismiss reopens a model's finding that is stored as dismissed", async () => {
  const { id, run, plain } = await reviewed();
  expect((await plain("undismiss", id)).stderr).toContain("is not dismissed");
  await plain("dismiss", id, "--reason", "Fine");
  expect(statesOf(await run("check"))).toEqual(["BLOCKER dismissed"]);
  expect((await plain("undismiss", id)).code).toBe(0);
  expect(statesOf(await run("check"))).toEqual(["BLOCKER open"]);
});
