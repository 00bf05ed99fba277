import { expect, test } from "vitest";
import { scriptedModel, submit } from "../support/model-server.ts";
import { createRepo, SOUND_PLAN } from "../support/repo.ts";
import { cliJson } from "../support/run.ts";

test("the budget covers 20 plans a run, and the rest get the facts", async () => {
  const repo = createRepo().write(
    Object.fromEntries(Array.from({ length: 22 }, (_, n) => [`plans/${n + 10}.md`, SOUND_PLAN])),
  );
  const { adapter, setups, requests } = scriptedModel([submit()]);
  const { report } = await cliJson(repo, ["review"], setups.openai.env, { adapter });
  expect(requests).toHaveLength(20);
  const rest = report.reviews.filter(({ verdict }) => verdict === "INCOMPLETE");
  expect(rest.map(({ plan, coverage }) => [plan, coverage[0].finished])).toEqual([
    ["plans/30.md", true],
    ["plans/31.md", true],
  ]);
});
