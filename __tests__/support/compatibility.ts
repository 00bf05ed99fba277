// What must hold for the samples of every release. `sample` reads one of its files, and `findingsIn` picks from a
// report what that release can be compared on.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { stateSchema } from "../../src/loop/state.ts";
import { runAction } from "./action.ts";
import { agent } from "./agent.ts";
import { ALL_WORK, PLAN, TAX_PLAN } from "./implementation.ts";
import { storedIn } from "./ledger.ts";
import { createRepo, SHOP, SOUND_PLAN, tempFolder } from "./repo.ts";
import { cliJson } from "./run.ts";
import { parseReport } from "./schemas.ts";

export const PHANTOM = "\nCall the existing `migrate_schema()`.\n";

export async function expectLedgerFileKept(sample, findingsIn) {
  const repo = createRepo().write({ [PLAN]: `${SOUND_PLAN}${PHANTOM}` });
  const file = join(tempFolder(), "ledger");
  writeFileSync(file, sample("ledger.txt"));
  const { report, review } = await cliJson(repo, ["check", PLAN, "--ledger", file]);
  const saved = parseReport(sample("ledger-report.json"));
  expect(findingsIn(report)).toEqual(findingsIn(saved));
  expect(review.spent).toEqual(saved.reviews[0].spent);
}

export async function expectLoopResumed(sample) {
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
}

export async function expectCommentKept({ hub, called }, sample, findingsIn) {
  const { report } = await runAction(hub);
  const saved = parseReport(sample("comment-report.json"));
  expect(findingsIn(report)).toEqual(findingsIn(saved));
  expect([report.verdict, report.notices]).toEqual([saved.verdict, saved.notices]);
  const decisionsIn = ({ dismissals, overrides, lastCommand }) => ({ dismissals, overrides, lastCommand });
  expect(decisionsIn(storedIn(hub.report()))).toEqual(decisionsIn(storedIn(sample("comment.md"))));

  called();
  expect(findingsIn((await runAction(hub)).report)).toEqual(findingsIn(saved));
  expect(called()).toEqual([]);
}
