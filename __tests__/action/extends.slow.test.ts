import { expect, test } from "vitest";
import { openPullRequest, openWithoutCheckout, runAction, say } from "../support/action.ts";
import { reviewedPullRequest } from "../support/bot.ts";
import { CONFIG_TOKEN } from "../support/fake-github.ts";
import { PHANTOM_PLAN } from "../support/repo.ts";

const CONFIG = ".github/plangate.yml";
const EXTENDS = { [CONFIG]: "extends: acme/rules@v1\n" };
const rules = (config, token, more) => ({
  shared: { "acme/rules": { files: { [`${CONFIG}@v1`]: config, ...more }, token } },
});
const sharedCalls = (hub) => hub.calls.filter((call) => !/\/repos\/o\/r\/|graphql/.test(call));

test("the shared config decides which files are plans, and the repository's own overrides it", async () => {
  const shared = rules("plans: rfcs\nfail-on: never\n");
  const advisory = await openPullRequest({ "rfcs/tax.md": PHANTOM_PLAN }, EXTENDS, shared);
  expect([(await runAction(advisory)).outputs.verdict, advisory.gate()]).toEqual(["NO-GO", "success"]);
  expect(sharedCalls(advisory).filter((call) => call.endsWith("plangate.yml"))).toHaveLength(1);

  const own = { [CONFIG]: `${EXTENDS[CONFIG]}fail-on: no-go\n` };
  const required = await openPullRequest({ "rfcs/tax.md": PHANTOM_PLAN }, own, shared);
  await runAction(required);
  expect(required.gate()).toBe("failure");
});

test("a change with no plan costs one call more, and meets a shared require-plan", async () => {
  const change = { "src/tax.js": "export const rate = 20;\n" };
  const plain = await openPullRequest(change, { [CONFIG]: "inline: true\n" });
  const extending = await openPullRequest(change, EXTENDS, rules("inline: true\n"));
  const guarded = await openPullRequest(change, EXTENDS, rules("require-plan: src\n"));
  for (const hub of [plain, extending, guarded]) await runAction(hub);
  expect([extending.gate(), extending.calls.length]).toEqual(["success", plain.calls.length + 1]);
  expect(guarded.gate()).toBe("failure");
});

test("a private one needs config-token, which is masked and gives the critic its definitions", async () => {
  const definition = { "security.md@v1": "Look hard at how refunds are authorised.\n" };
  const shared = rules("reviewers: security.md\n", CONFIG_TOKEN, definition);
  const { hub, requests } = await reviewedPullRequest(undefined, { base: EXTENDS, ...shared });
  const without = await runAction(hub);
  expect([without.code, hub.gate(), requests.length]).toEqual([1, "error", 0]);
  expect(without.report.error).toMatch(/^Cannot read acme\/rules\/.github\/plangate.yml@v1.*"config-token"/);

  const { stdout } = await runAction(hub, { inputs: { "config-token": CONFIG_TOKEN } });
  expect(hub.gate()).toBe("success");
  expect(requests[0].raw).toContain("how refunds are authorised");
  expect(stdout.split("\n").filter((line) => line.includes(CONFIG_TOKEN))).toEqual([
    `::add-mask::${CONFIG_TOKEN}`,
  ]);
});

test("what a pull request proposes to extend is neither fetched nor obeyed", async () => {
  const hub = await openPullRequest(
    { ...EXTENDS, "plans/tax.md": PHANTOM_PLAN },
    {},
    rules("fail-on: never\n"),
  );
  await runAction(hub, { inputs: { "config-token": CONFIG_TOKEN } });
  expect([hub.gate(), sharedCalls(hub)]).toEqual(["failure", []]);
});

test("while it cannot be read, only a pull request that changes the config alone passes", async () => {
  const code = await openPullRequest({ "src/tax.js": "" }, EXTENDS);
  const repair = await openPullRequest({ [CONFIG]: "extends: acme/rules@v2\n" }, EXTENDS);
  for (const hub of [code, repair]) await runAction(hub);
  expect([code.gate(), repair.gate()]).toEqual(["error", "success"]);
});

test.each([
  ["says so", rules("waivers: others\n")],
  ["cannot be read", {}],
])("the author cannot waive where the shared config %s", async (_, shared) => {
  const hub = await openWithoutCheckout({ "plans/tax.md": PHANTOM_PLAN }, EXTENDS, shared);
  await runAction(hub);
  await say(hub, "writer", "/review-plan override it is urgent");
  expect(hub.gate()).not.toBe("success");
  await say(hub, "owner", "/review-plan override it is urgent");
  expect(hub.gate()).toBe("success");
});

test("an outage of the shared config lets no change to the config through", async () => {
  const hub = await openPullRequest(
    { [CONFIG]: "fail-on: never\n" },
    EXTENDS,
    rules("require-plan: .github\n"),
  );
  await runAction(hub);
  hub.faults = Array.from({ length: 9 }, () => ({ route: "/acme/rules/", status: 502 }));
  await runAction(hub);
  expect(hub.states().filter((state) => state !== "pending")).toEqual(["failure", "error"]);
});

test("a proposed extends gets a notice that it was not read", async () => {
  const { report } = await runAction(await openPullRequest(EXTENDS));
  expect(report.notices.join()).toContain("plangate doctor");
});

test.each([
  ["skip-label: hotfix", "hotfix", "success"],
  ['skip-label: ""', "skip-plan-review", "error"],
])("while it cannot be read, the repository's own %s holds", async (setting, label, gate) => {
  const own = { [CONFIG]: `${EXTENDS[CONFIG]}waivers: anyone\n${setting}\n` };
  const hub = await openWithoutCheckout({ "plans/tax.md": PHANTOM_PLAN }, own);
  hub.addLabel("writer", label);
  await runAction(hub);
  expect(hub.gate()).toBe(gate);
});
