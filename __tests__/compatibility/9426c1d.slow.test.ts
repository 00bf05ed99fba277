// The dist/ of release 9426c1d wrote the samples, with a scripted model. It wrote no config, so config.yml sets every
// key that it knew, and config-settings.json is what it made of them. The samples never change.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { resolveSettings } from "../../src/config/settings.ts";
import { decodeLedger, encodeLedger } from "../../src/ledger/encoding.ts";
import { reviewedPullRequest } from "../support/bot.ts";
import { expectCommentKept, expectLedgerFileKept, expectLoopResumed } from "../support/compatibility.ts";
import { DONE, PLAN, RETRY_MISSING, TAX_PLAN, ticked, WORK } from "../support/implementation.ts";
import { storedIn } from "../support/ledger.ts";
import { judge } from "../support/model-server.ts";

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

test("a ledger file gives the findings that it gave, under the same ids", () =>
  expectLedgerFileKept(sample, findingsIn));

test("a comment keeps its findings and decisions, and its models' work is redone only once", async () => {
  const { hub, scripts, called } = await reviewedPullRequest(undefined, { plan: TAX_PLAN });
  hub.repo.commit({ ...WORK[0], ...WORK[1], [PLAN]: `${ticked(1, 2, 3)}\nShip it on a Monday.\n` });
  scripts.verifier = [judge({ ...DONE, 3: RETRY_MISSING })];
  hub.addComment(hub.login, sample("comment.md"));

  await expectCommentKept({ hub, called }, sample, findingsIn);
});

test("a config gives the settings that it gave", () => {
  const settings = resolveSettings(
    { path: "config.yml", bytes: Buffer.from(sample("config.yml")) },
    {},
    String,
  );
  expect(settings).toMatchObject(JSON.parse(sample("config-settings.json")));
});

test("a stopped loop is read whole, and resumes with its findings", () => expectLoopResumed(sample));
