// The dist/ of release 9426c1d wrote the samples, with a scripted model. It wrote no config, so config.yml sets every
// key that it knew, and config-settings.json is what it made of them. The samples never change.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { resolveSettings } from "../../src/config/settings.ts";
import { decodeLedger, encodeLedger } from "../../src/ledger/encoding.ts";
import { stateSchema } from "../../src/loop/state.ts";
import { runAction } from "../support/action.ts";
import { agent } from "../support/agent.ts";
import { reviewedPullRequest } from "../support/bot.ts";
import { ALL_WORK, DONE, PLAN, RETRY_MISSING, TAX_PLAN, ticked, WORK } from "../support/implementation.ts";
import { storedIn } from "../support/ledger.ts";
import { judge } from "../support/model-server.ts";
import { createRepo, SHOP, SOUND_PLAN, tempFolder } from "../support/repo.ts";
import { cliJson } from "../support/run.ts";
import { parseReport } from "../support/schemas.ts";

const sample = (name) => readFileSync(new URL(`9426c1d/${name}`, import.meta.url), "utf8");

const findingsIn = ({ reviews }) =>
  reviews.map(({ findings, refuted }) =>
    [...findings, ...refuted].map(({ id, severity, status, title, dismissal, refutation }) => ({
      ...{ id, severity, status, title, dismissal },
      // That release weighed only BLOCKERs.
      ruling: refutation?.proposed ? undefined : refutation?.ruling,
    })),
  );

test.each(["ledger.txt", "comment.md", "loop-ledger.txt"])(
  "the ledger in %s is stored again whole",
  (name) => {
    expect(storedIn(encodeLedger(decodeLedger(sample(name))))).toEqual(storedIn(sample(name)));
  },
);

test("a ledger file gives the findings that it gave, under the same ids", async () => {
  const repo = createRepo().write({ [PLAN]: `${SOUND_PLAN}\nCall the existing \`migrate_schema()\`.\n` });
  const file = join(tempFolder(), "ledger");
  writeFileSync(file, sample("ledger.txt"));
  const { report, review } = await cliJson(repo, ["check", PLAN, "--ledger", file]);
  const saved = parseReport(sample("ledger-report.json"));
  expect(findingsIn(report)).toEqual(findingsIn(saved));
  expect(review.spent).toEqual(saved.reviews[0].spent);
});

test("a comment keeps its findings and decisions, and its models' work is redone only once", async () => {
  const { hub, scripts, called } = await reviewedPullRequest(undefined, { plan: TAX_PLAN });
  hub.repo.commit({ ...WORK[0], ...WORK[1], [PLAN]: `${ticked(1, 2, 3)}\nShip it on a Monday.\n` });
  scripts.verifier = [judge({ ...DONE, 3: RETRY_MISSING })];
  hub.addComment(hub.login, sample("comment.md"));

  const { report } = await runAction(hub);
  const saved = parseReport(sample("comment-report.json"));
  expect(findingsIn(report)).toEqual(findingsIn(saved));
  expect([report.verdict, report.notices]).toEqual([saved.verdict, saved.notices]);
  const decisionsIn = ({ dismissals, overrides, lastCommand }) => ({ dismissals, overrides, lastCommand });
  expect(decisionsIn(storedIn(hub.report()))).toEqual(decisionsIn(storedIn(sample("comment.md"))));

  called();
  expect(findingsIn((await runAction(hub)).report)).toEqual(findingsIn(saved));
  expect(called()).toEqual([]);
});

test("a config gives the settings that it gave", () => {
  const settings = resolveSettings(
    { path: "config.yml", bytes: Buffer.from(sample("config.yml")) },
    {},
    String,
  );
  expect(settings).toMatchObject(JSON.parse(sample("config-settings.json")));
});

test("a stopped loop is read whole, and resumes with its findings", async () => {
  const stored = JSON.parse(sample("loop-state.json"));
  expect(stateSchema.parse(stored)).toEqual(stored);

  const repo = createRepo({ ...SHOP, [PLAN]: TAX_PLAN });
  repo.git("branch", stored.branch);
  const here = JSON.parse(sample("loop-state.json").replaceAll(stored.start, repo.git("rev-parse", "HEAD")));
  repo.write({
    [`.git/plangate/runs/${stored.id}/state.json`]: JSON.stringify({
      ...here,
      worktree: join(tempFolder(), "w"),
    }),
    [`.git/plangate/runs/${stored.id}/ledger`]: sample("loop-ledger.txt"),
  });
  const { report } = await cliJson(repo, ["loop", "--resume", "--coder", agent({ write: ALL_WORK }).command]);
  expect([report.loop.outcome, report.reviews[0]]).toEqual(["passed", here.reviews[0]]);
  // The review of the code takes the plan's open finding from the ledger.
  expect(report.reviews[1].findings.map(({ id }) => id)).toEqual([here.reviews[0].findings[0].id]);
});
