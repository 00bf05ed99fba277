import { describe, expect, test } from "vitest";
import { checkOut, commitToBase, openPullRequest as open, runAction } from "../support/action.ts";
import { ALL_WORK, PLAN, TAX_PLAN } from "../support/implementation.ts";
import { PHANTOM_PLAN } from "../support/repo.ts";

const CODE = { "src/tax.js": "export {};\n", "src/vat.js": "export {};\n" };
const CONFIG = ".github/plangate.yml";
const manyFiles = (amount) =>
  Object.fromEntries(Array.from({ length: amount }, (_, n) => [`a/f${n}.js`, `${n}\n`]));
/** With git over HTTP, where its requests are counted. */
const openPullRequest = (changes, base, more) => open(changes, base, { gitOverHttp: true, ...more });
const writesOf = ({ calls }) => calls.filter((call) => !call.startsWith("GET"));

describe.concurrent("a pull request with no plan", () => {
  test.each([
    ["code", CODE, {}, {}],
    ["code beside a merged plan and a config", CODE, { [PLAN]: TAX_PLAN, [CONFIG]: "depth: thorough\n" }, {}],
    ["code beside a config spelled .yaml", CODE, { ".github/plangate.yaml": "depth: thorough\n" }, {}],
    ["a document and the plans' README", { "docs/a.md": "a", "plans/README.md": "a" }, {}, {}],
    ["a template's answers", CODE, {}, { description: "Test plan: none\nPlan: N/A\nPlan: make it faster" }],
    ["200 files", manyFiles(200), {}, {}],
    ["no checkout", CODE, {}, { hasNoCheckout: true }],
  ])("with %s takes eight calls at most, one write and no fetch", async (_, changes, base, more) => {
    const hub = await openPullRequest(changes, base, more);
    const { report } = await runAction(hub, { inputs: { model: "anthropic/a", "anthropic-api-key": "key" } });
    expect([report, hub.states(), hub.fetches, writesOf(hub).length]).toEqual([
      { schema: 1, verdict: "GO", reviews: [] },
      ["success"],
      0,
      1,
    ]);
    expect(hub.calls.length).toBeLessThanOrEqual(8);
  });

  test("that is too large to list is read from git, in as few calls", async () => {
    const hub = await openPullRequest(manyFiles(201));
    await runAction(hub);
    expect([hub.states(), hub.fetches > 0, hub.calls.length <= 8]).toEqual([["success"], true, true]);
  });

  test.each([{ depth: "deep" }, { tests: "green" }, { config: "absent.yml" }])(
    "still reports the wrong input %j",
    async (inputs) => {
      const hub = await openPullRequest(CODE);
      expect([(await runAction(hub, { inputs })).code, hub.states()]).toEqual([1, ["error"]]);
    },
  );

  test("gets its status through failing calls", async () => {
    const hub = await openPullRequest(CODE);
    hub.faults = ["GET /repos/o/r/pulls/1", "/files", "/statuses/"].map((route) => ({ route, status: 502 }));
    expect([(await runAction(hub)).code, hub.faults, hub.states()]).toEqual([0, [], ["success"]]);
  });

  test("is not sent again into a rate limit that lasts an hour", async () => {
    const hub = await openPullRequest(CODE);
    hub.faults = [
      {
        route: "/statuses/",
        status: 403,
        message: "secondary rate limit",
        headers: { "retry-after": "3600" },
      },
    ];
    expect([(await runAction(hub)).stdout, writesOf(hub).length]).toEqual([
      expect.stringContaining("Could not set the commit status"),
      1,
    ]);
  });
});

describe.concurrent("the check without a fetch never passes", () => {
  const RFC = { "rfcs/tax.md": PHANTOM_PLAN };
  const verdictOf = async (hub, options) => (await runAction(hub, options)).outputs.verdict;

  test("a plan on the second page of files", async () => {
    expect(await verdictOf(await openPullRequest({ ...manyFiles(150), [PLAN]: PHANTOM_PLAN }))).toBe("NO-GO");
  });

  test.each([CONFIG, ".github/plangate.yaml"])(
    "a plan that only the base branch's latest %s names",
    async (path) => {
      const hub = await openPullRequest(RFC);
      const workspace = checkOut(hub);
      commitToBase(hub, { [path]: "plans: rfcs\n" });
      expect(await verdictOf(hub, { workspace })).toBe("NO-GO");
    },
  );

  test.each([
    [403, false],
    [404, false],
    [404, true],
    [500, false],
  ])("a plan of a config that gets a %i (with no checkout: %s)", async (status, hasNoCheckout) => {
    const hub = await openPullRequest(RFC, { [CONFIG]: "plans: rfcs\n" }, { hasNoCheckout });
    hub.faults = [{ route: "/contents/", status }];
    expect(await verdictOf(hub)).toBe("NO-GO");
  });

  test.each([
    ["files", []],
    ["commits", [{ sha: "0".repeat(40), commit: { message: "" } }]],
  ])("a list of %s that lags behind the push", async (list, body) => {
    const hub = await openPullRequest(CODE, { [PLAN]: TAX_PLAN });
    hub.faults = [{ route: `/pulls/1/${list}`, status: 200, body }];
    await runAction(hub);
    expect([hub.faults, hub.fetches > 0]).toEqual([[], true]);
  });

  test("code whose commit names a plan", async () => {
    const hub = await openPullRequest({}, { [PLAN]: TAX_PLAN });
    hub.repo.write(ALL_WORK).git("add", "--all");
    hub.repo.git("commit", "-m", `Tax\n\nPlan: ${PLAN}`);
    expect((await runAction(hub)).report.reviews).toMatchObject([{ kind: "implementation" }]);
  });

  test("code beside a plan that is archived", async () => {
    const hub = await openPullRequest(
      { ...ALL_WORK, [PLAN]: null, "plans/done/tax.md": TAX_PLAN },
      { [PLAN]: TAX_PLAN },
    );
    expect((await runAction(hub)).report.reviews).toMatchObject([{ kind: "implementation" }]);
  });

  test("a file that someone with write access asked for, in a run that was dropped", async () => {
    const hub = await openPullRequest(RFC);
    hub.addComment("owner", "/Review-Plan rfcs/tax.md");
    expect(await verdictOf(hub)).toBe("NO-GO");
  });
});
