import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { checkOut, openPullRequest, runAction } from "../support/action.ts";
import { startModelServer, submit } from "../support/model-server.ts";
import { PHANTOM_PLAN, SOUND_PLAN, tempFolder } from "../support/repo.ts";

const PHANTOM = { "plans/tax.md": PHANTOM_PLAN };
const SOUND = { "plans/tax.md": SOUND_PLAN };
const CONFIG = ".github/plangate.yml";

describe.concurrent("a pull request with a plan", () => {
  test("fails on a phantom, and passes in the same comment once that is fixed", async () => {
    const hub = await openPullRequest(PHANTOM);
    const first = await runAction(hub);
    expect(first.code).toBe(0);
    expect(hub.states()).toEqual(["pending", "failure"]);
    expect(hub.statuses[1]).toMatchObject({
      context: "plangate",
      description: "NO-GO: migrate_schema does not exist",
      target_url: hub.comments[0].html_url,
    });
    expect(hub.comments[0].body).toMatch(/^<!-- plangate:plangate -->\n### plangate: NO-GO/);
    expect(hub.comments[0].body).toContain(`/o/r/blob/${hub.head()}/plans/tax.md?plain=1#L3`);
    expect(first.stdout).toMatch(
      /^::error title=plangate BLOCKER \(missing-symbol\),file=plans\/tax.md,line=3::/m,
    );
    expect(first.summary).toContain("`migrate_schema` does not exist");
    expect(first.outputs).toMatchObject({ verdict: "NO-GO", "comment-url": hub.comments[0].html_url });

    hub.repo.commit(SOUND);
    const second = await runAction(hub);
    expect(hub.states()).toEqual(["pending", "success"]);
    expect(hub.comments.map(({ body }) => body.split("\n")[1])).toEqual([
      "### plangate: GO (facts only) — no open findings (1 fixed)",
    ]);
    expect(second.report.reviews[0].references.confirmed).toBeGreaterThan(0);
  });

  test("finds the baseline beyond the first fetch, and leaves the checkout as it was", async () => {
    const hub = await openPullRequest({
      "plans/drop.md": "1. Delete `src/retry.js`.\n2. Modify `src/cart.js`.\n",
    });
    hub.repo.commit({ "src/retry.js": null, "src/cart.js": null });
    for (let index = 0; index < 55; index++) hub.repo.git("commit", "--allow-empty", "-m", "More");
    const workspace = checkOut(hub);
    const contents = () =>
      readdirSync(workspace, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"));
    const before = contents();
    const { report } = await runAction(hub, { workspace });
    expect(report.reviews[0]).toMatchObject({
      verdict: "GO",
      findings: [],
      baseline: hub.repo.git("rev-parse", "feature~56"),
    });
    expect(contents()).toEqual(before);
  });

  test("is not blocked for a typo fixed in a plan that was merged before the fetched history", async () => {
    const plan = "Modify the existing `retryPayment()`, wich is slow.\n";
    const hub = await openPullRequest({}, { "plans/old.md": plan });
    hub.repo.git("checkout", "main");
    hub.repo.commit({ "src/retry.js": null });
    for (let index = 0; index < 55; index++) hub.repo.git("commit", "--allow-empty", "-m", "More");
    hub.repo.git("checkout", "-B", "feature");
    hub.repo.commit({ "plans/old.md": plan.replace("wich", "which") });
    expect((await runAction(hub)).outputs.verdict).toBe("GO");
  });

  test("works with a checkout that git refuses to open", async () => {
    const hub = await openPullRequest(PHANTOM);
    const workspace = tempFolder();
    writeFileSync(join(workspace, ".git"), "gitdir: nowhere");
    expect((await runAction(hub, { workspace })).outputs.verdict).toBe("NO-GO");
  });

  test("is left alone once it is closed", async () => {
    const hub = Object.assign(await openPullRequest(PHANTOM), { state: "closed" });
    const { body } = hub.addComment(hub.login, "<!-- plangate:plangate -->\nNO-GO");
    await runAction(hub);
    expect([hub.statuses, hub.comments[0].body]).toEqual([[], body]);
  });

  test("works with no checkout", async () => {
    const hub = await openPullRequest(PHANTOM);
    expect((await runAction(hub, { workspace: tempFolder() })).outputs.verdict).toBe("NO-GO");
  });

  test("is reviewed by the server that base-url names", async () => {
    const hub = await openPullRequest(SOUND, {}, { hasNoCheckout: true });
    const { url, requests } = await startModelServer([submit()]);
    await runAction(hub, { inputs: { model: "compatible/local", "base-url": `${url}/v1` } });
    expect([requests.map(({ role }) => role), hub.gate()]).toEqual([["critic"], "success"]);
  });

  test("is INCOMPLETE when a named model's secret is empty", async () => {
    const hub = await openPullRequest(SOUND);
    await runAction(hub, { inputs: { model: "openai/gpt-6.2-sol", "openai-api-key": "" } });
    expect(hub.states()).toEqual(["pending", "error"]);
    expect(hub.comments[0].body).toContain("its key is empty");
  });

  test("is judged by the base branch's config", async () => {
    const hub = await openPullRequest(
      { ...PHANTOM, [CONFIG]: "fail-on: never\n" },
      { [CONFIG]: "fail-on: changes\n" },
    );
    await runAction(hub);
    expect(hub.states().at(-1)).toBe("failure");
    expect(hub.comments[0].body).toContain("The base branch's settings were used");
  });

  test("lets an input beat the config", async () => {
    const hub = await openPullRequest({ "rfcs/tax.md": PHANTOM_PLAN }, { [CONFIG]: "fail-on: changes\n" });
    const { outputs } = await runAction(hub, { inputs: { "fail-on": "never", plans: "rfcs/**" } });
    expect([outputs.verdict, hub.states().at(-1)]).toEqual(["NO-GO", "success"]);
  });
});

describe.concurrent("with no plan", () => {
  test("a pull request gets success and no comment, even if a model's secret is empty", async () => {
    const hub = await openPullRequest({ "src/tax.js": "export {};\n" });
    const { code, report } = await runAction(hub, { inputs: { model: "anthropic/claude-opus-5-6" } });
    expect({ code, report, states: hub.states(), comments: hub.comments }).toEqual({
      code: 0,
      report: { schema: 1, verdict: "GO", reviews: [] },
      states: ["success"],
      comments: [],
    });
  });

  test("the comment on a plan that has gone is rewritten", async () => {
    const hub = await openPullRequest({ "src/tax.js": "export {};\n" });
    hub.addComment(hub.login, "<!-- plangate:plangate -->\nNO-GO");
    await runAction(hub);
    expect(hub.comments[0].body).toContain("GO — no plan is added or edited");
  });

  test("a merge group gets success", async () => {
    const hub = await openPullRequest(PHANTOM);
    await runAction(hub, { event: "merge_group", payload: { merge_group: { head_sha: hub.head() } } });
    expect([hub.states(), hub.comments]).toEqual([["success"], []]);
    expect(hub.statuses.at(-1).description).toContain("not reviewed again");
  });
});

describe.concurrent("the comment", () => {
  test("is found on the third page, and a visitor's copy is left alone", async () => {
    const hub = await openPullRequest(PHANTOM);
    hub.login = "release-bot";
    const copy = hub.addComment("visitor", "<!-- plangate:plangate -->\nGO");
    for (let index = 0; index < 248; index++) hub.addComment("visitor", "thanks");
    const own = hub.addComment("release-bot", "<!-- plangate:plangate -->\nold");
    await runAction(hub);
    expect([hub.comments.length, copy.body]).toEqual([250, "<!-- plangate:plangate -->\nGO"]);
    expect(own.body).toContain("NO-GO");
  });

  test("is one again after two first runs have each made it", async () => {
    const hub = await openPullRequest(PHANTOM);
    const [first] = ["one", "two"].map((text) =>
      hub.addComment(hub.login, `<!-- plangate:plangate -->\n${text}`),
    );
    await runAction(hub);
    expect([hub.comments, first.body]).toEqual([[first], expect.stringContaining("NO-GO")]);
  });

  test("is kept apart for each name", async () => {
    const hub = await openPullRequest(PHANTOM);
    await runAction(hub, { inputs: { name: "plangate-api" } });
    await runAction(hub);
    expect(hub.comments).toHaveLength(2);
    expect(new Set(hub.statuses.map(({ context }) => context))).toEqual(
      new Set(["plangate", "plangate-api"]),
    );
  });

  test("fits GitHub's limit and links to the rest", async () => {
    const steps = Array.from(
      { length: 400 },
      (_, index) => `- Modify: \`src/gone${index}/module${index}.js\``,
    );
    const hub = await openPullRequest({ "plans/big.md": steps.join("\n") });
    const { report } = await runAction(hub);
    expect(report.reviews[0].findings).toHaveLength(400);
    expect(hub.comments[0].body).toMatch(/did not fit here\. See \[the run\]/);
    expect(hub.states().at(-1)).toBe("failure");
  });
});

describe.concurrent("failures", () => {
  test("writes are retried, and one that succeeded unseen is not repeated", async () => {
    const hub = await openPullRequest(PHANTOM);
    hub.faults = [
      { route: "POST /repos/o/r/issues/1/comments", status: 502, afterWrite: true },
      { route: "/statuses/", status: 502 },
      {
        route: "/statuses/",
        status: 403,
        message: "You have exceeded a secondary rate limit",
        headers: { "retry-after": "1" },
      },
    ];
    await runAction(hub);
    expect([hub.faults, hub.comments.length, hub.states()]).toEqual([[], 1, ["pending", "failure"]]);
  });

  test.each([
    [PHANTOM, 1],
    [SOUND, 0],
  ])("a token that cannot write reports in the summary, and the step is the gate", async (plan, code) => {
    const hub = await openPullRequest(plan);
    hub.readOnly = true;
    const run = await runAction(hub);
    expect(run.code).toBe(code);
    expect(run.summary).toContain(`plangate: ${run.outputs.verdict}`);
    expect(run.stdout).toContain('Add "statuses: write"');
    expect(run.stdout).toContain('Add "pull-requests: write"');
  });

  test("a bad input fails the step and closes the gate", async () => {
    const hub = await openPullRequest(SOUND);
    const run = await runAction(hub, { inputs: { "fail-on": "sometimes" } });
    expect([run.code, run.outputs.verdict, hub.states()]).toEqual([1, "INCOMPLETE", ["error"]]);
    expect(run.stdout).toContain(
      '::error::The input "fail-on" cannot be "sometimes". Use one of no-go, changes, never.',
    );
  });

  test("a broken config does not block the pull request that fixes it", async () => {
    const hub = await openPullRequest({ [CONFIG]: "fail-on: changes\n" }, { [CONFIG]: "fail-on: [\n" });
    await runAction(hub);
    expect(hub.states()).toEqual(["success"]);
  });

  test("a broken config cannot land", async () => {
    const hub = await openPullRequest({ [CONFIG]: "fail-on: nope\n", "src/tax.js": "\n" });
    await runAction(hub);
    expect(hub.states()).toEqual(["error"]);
  });

  test("another event is refused by name", async () => {
    const hub = await openPullRequest(SOUND);
    const run = await runAction(hub, { event: "push", payload: {} });
    expect([run.code, hub.statuses]).toEqual([1, []]);
    expect(run.stdout).toContain('does not run on "push" events');
  });
});
