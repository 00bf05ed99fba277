import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { decodeLedger } from "../../src/ledger/encoding.ts";
import { Git } from "../../src/repo/git.ts";
import { runAction } from "../support/action.ts";
import { PLAN, reviewedPullRequest } from "../support/bot.ts";
import { fakeClock } from "../support/clock.ts";
import { call, submit } from "../support/model-server.ts";
import { SOUND_PLAN } from "../support/repo.ts";
import { BLOCKER, INVENTED, RETRY } from "../support/review.ts";

// One run is repeated once for each of its calls, with that call failing. The seed chooses how it fails.

/** This plan passes only if the run asks git what is ignored, reads a sibling plan, and remembers a dismissal. */
const EXEMPT = "plans/exempt.md";
const BASE = { ".gitignore": "gen/\n", "plans/rates.md": "Create `src/rates.js`.\n" };
const EXEMPT_TEXT =
  "1. Modify `gen/api.yaml`.\n2. Modify `src/rates.js`.\n3. Call the existing `migrate_schema()`.\n";
const ABSENT = { kind: "absent", path: "", text: "taxFor", line: 0 };
/** The blocker is reported only if a search, a repair and triage all succeed. */
const CRITIC = [
  ({ raw }) => (raw.includes("gen/api.yaml") ? submit() : call("grep", { pattern: "charge" })),
  submit({ ...BLOCKER, evidence: INVENTED.evidence }),
  submit({ ...BLOCKER, evidence: [RETRY, ABSENT] }),
];

const ended = (end, stderr) => ({ stdout: Buffer.alloc(0), stderr, end });
const answering = (status) => ({
  status,
  url: "",
  headers: new Map([["content-type", "application/json"]]),
  text: async () => '{"message":"injected"}',
});
const WAYS = {
  git: [
    () => ended(128, "fatal: injected\n"),
    () => ended(1, "error: injected\n"),
    () => ended("timeout", ""),
  ],
  model: [
    () => Promise.reject(new Error("400 injected")),
    (clock) => {
      clock.advance(3_600_000);
      return Promise.reject(new Error("aborted"));
    },
  ],
  github: [() => answering(502), () => answering(403), () => Promise.reject(new Error("injected timeout"))],
};

/** Passes every call to `decide`, which may answer it in place of the real thing. */
function intercepting(hub) {
  const control = { decide: () => undefined };
  const { fetch, adapter } = hub;
  const { attempt } = Git.prototype;
  vi.spyOn(Git.prototype, "attempt").mockImplementation(async function (args, options) {
    const name = `${args.filter((word) => !word.includes("plangate-")).join(" ")} ${options?.input ?? ""}`;
    return control.decide("git", name) ?? attempt.call(this, args, options);
  });
  hub.fetch = async (address, request) =>
    control.decide("github", `${request.method} ${address}`) ?? fetch(address, request);
  hub.adapter = (endpoint, system, tools) => {
    const send = adapter(endpoint, system, tools);
    return async (message, signal) =>
      control.decide("model", `${tools.at(-1).name} ${JSON.stringify(message).replace(/call_\w+/g, "")}`) ??
      send(message, signal);
  };
  return control;
}

/** Calls run side by side, so each is known by what it asks and by how often that was asked before. */
function numbering() {
  const counts = new Map();
  return (kind, name) => {
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return { kind, name, count: counts.get(name) };
  };
}

const verdictsOf = ({ report }) =>
  Object.fromEntries(report.reviews.map(({ plan, verdict }) => [plan, verdict]));

afterEach(() => vi.restoreAllMocks());

test("whichever call fails, the verdict is the same or the gate closes with the cause, and nothing is lost", async () => {
  const { hub, scripts } = await reviewedPullRequest([submit()], { base: BASE });
  hub.repo.commit({ [EXEMPT]: EXEMPT_TEXT });
  const [phantom] = (await runAction(hub)).report.reviews.find(({ plan }) => plan === EXEMPT).findings;
  hub.addComment("writer", `/review-plan dismiss ${phantom.id} It is in another repository.`);
  hub.repo.commit({ [PLAN]: `${SOUND_PLAN.replace("to tax", "so as to tax")}` });
  scripts.critic = CRITIC;

  const start = structuredClone({ comments: hub.comments, statuses: hub.statuses });
  const control = intercepting(hub);
  const run = async (decide) => {
    const [clock, number] = [fakeClock(), numbering()];
    control.decide = (kind, name) => decide?.(number(kind, name), clock);
    return runAction(hub, { clock });
  };
  const calls = [];
  const FAULT_FREE = { [EXEMPT]: "GO", [PLAN]: "NO-GO" };
  expect(verdictsOf(await run((made) => void calls.push(made)))).toEqual(FAULT_FREE);
  expect(new Set(calls.map(({ kind }) => kind))).toEqual(new Set(Object.keys(WAYS)));

  const choices = fc.sample(fc.nat(), {
    seed: Number(process.env.PLANGATE_SEED ?? 1),
    numRuns: calls.length,
  });
  for (const [index, { kind, name, count }] of calls.entries()) {
    Object.assign(hub, structuredClone(start));
    const way = choices[index] % WAYS[kind].length;
    const label = `${kind} fault ${way} in ${name.slice(0, 200)}`;
    // GitHub's calls are retried, so their faults must persist to have any effect.
    const isHit = (made) =>
      made.name === name && (kind === "github" ? made.count >= count : made.count === count);
    const faulty = await run((made, clock) => (isHit(made) ? WAYS[kind][way](clock) : undefined));

    expect.soft(hub.gate(), label).not.toBe("success");
    expect.soft(hub.gate() === "failure" || hub.gate() === "error" || faulty.code === 1, label).toBe(true);
    const verdicts = verdictsOf(faulty);
    for (const [plan, verdict] of Object.entries(verdicts))
      expect.soft([FAULT_FREE[plan], "INCOMPLETE"], `${label}: ${plan}`).toContain(verdict);
    if (JSON.stringify(verdicts) !== JSON.stringify(FAULT_FREE))
      expect
        .soft(JSON.stringify(faulty.report), label)
        .toMatch(/injected|timeout|minutes ran out|permission/);

    expect.soft([verdictsOf(await run()), hub.gate()], label).toEqual([FAULT_FREE, "failure"]);
    expect.soft(decodeLedger(hub.report()).ledger.dismissals, label).toHaveLength(1);
  }
});
