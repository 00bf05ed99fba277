import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { deflateRawSync } from "node:zlib";
import { expect, test } from "vitest";
import { decodeLedger, encodeLedger } from "../../src/ledger/encoding.ts";
import { openPullRequest, runAction } from "../support/action.ts";
import { statesOf } from "../support/bot.ts";
import { implementationIn, openIn, ticked, WORK } from "../support/implementation.ts";
import { storedIn } from "../support/ledger.ts";
import { SOUND_PLAN } from "../support/repo.ts";

const sample = (name) => readFileSync(new URL(`samples/${name}`, import.meta.url), "utf8");
const { ledger: LEDGER, queue } = decodeLedger(sample("ledger-1.txt"));

test.each(["ledger-1", "ledger-1-implementation"])(
  "%s is read whole, also after an editor has changed its line end",
  (name) => {
    const ledger = JSON.parse(sample(`${name}.json`));
    const state = decodeLedger(`Text\r\n${sample(`${name}.txt`).trim()}\r\n`);
    expect(storedIn(encodeLedger(state))).toEqual(ledger);
    expect(decodeLedger(encodeLedger(state))).toEqual(state);
  },
);

test("a stored key that is spelled like a name in the code is ignored", () => {
  const stored = JSON.parse(sample("ledger-1.json"));
  const plans = stored.plans.map((record) => ({ ...record, planDigest: null, lastRun: 1 }));
  const data = deflateRawSync(JSON.stringify({ ...stored, plans })).toString("base64");
  expect(decodeLedger(`<!-- plangate-ledger:1:${data} -->`).ledger).toEqual(LEDGER);
});

test("the Action carries on from a stored review of code", async () => {
  const hub = await openPullRequest({ ...WORK[0], ...WORK[1], "plans/tax.md": ticked(1, 2, 3) });
  hub.addComment(hub.login, `<!-- plangate:plangate -->\nNO-GO\n${sample("ledger-1-implementation.txt")}`);
  const review = implementationIn(await runAction(hub));
  expect(openIn(review)).toEqual(["BLOCKER step-not-done", "MAJOR bug", "MAJOR no-trace"]);
  expect(review.planChanges).toEqual([{ change: "dropped", id: "4", title: "Announce it." }]);
});

test("the Action carries on from a comment in format 1", async () => {
  const hub = await openPullRequest({ "plans/tax.md": SOUND_PLAN });
  hub.addComment(hub.login, `<!-- plangate:plangate -->\nNO-GO\n${sample("ledger-1.txt")}`);
  expect(statesOf(await runAction(hub))).toEqual([
    "BLOCKER open",
    "MAJOR open",
    "BLOCKER fixed",
    "BLOCKER dismissed",
  ]);
  expect(hub.report()).toContain("dismissed by owner: Prices are whole cents");
});

test.each([45_000, 20_000, 9_000])(
  "a ledger that must fit %i characters keeps each open finding and decision",
  (room) => {
    const noise = (seed) => createHash("shake256", { outputLength: 400 }).update(seed).digest("hex");
    const [record] = LEDGER.plans;
    const findings = Array.from({ length: 200 }, (_, n) => ({
      ...record.findings[n % 3],
      id: noise(`id${n}`).slice(0, 6),
      title: noise(`title${n}`).slice(0, 200),
      fix: noise(`fix${n}`),
    }));
    const block = encodeLedger({ ledger: { ...LEDGER, plans: [{ ...record, findings }] }, queue }, room);
    const { plans, ...decisions } = decodeLedger(block).ledger;
    const essence = ({ id, severity, status, refutation }) => [id, severity, status, refutation?.ruling];
    expect(block.length).toBeLessThanOrEqual(room);
    expect(plans[0].findings.map(essence)).toEqual(findings.map(essence));
    expect({ ...decisions, plans: LEDGER.plans }).toEqual(LEDGER);
    expect(decodeLedger(block).queue).toEqual(queue);
  },
);

test("the counts lose their findings, and then go, before they take more than a tenth of the room", () => {
  const ids = Array.from({ length: 500 }, (_, n) =>
    createHash("md5").update(`${n}`).digest("hex").slice(0, 6),
  );
  const tally = { kind: "plan", path: "plans/tax.md", rounds: 4, verdict: "GO", wasNoGo: true };
  const tallies = [{ ...tally, findings: [{ rule: "bug", severity: "MAJOR", outcome: "fixed", ids }] }];
  const keptIn = (room) =>
    decodeLedger(encodeLedger({ ledger: { ...LEDGER, tallies }, queue }, room)).ledger.tallies;
  expect([keptIn(45_000), keptIn(9_000), keptIn(1_000)]).toEqual([
    tallies,
    [{ ...tally, isPartial: true }],
    undefined,
  ]);
});
