import { describe, expect, test } from "vitest";
import { decodeLedger } from "../../src/ledger/encoding.ts";
import { openPullRequest, openWithoutCheckout, runAction, say } from "../support/action.ts";
import { idsOf, PLAN, reviewedPullRequest } from "../support/bot.ts";
import { call, scriptedModel, submit } from "../support/model-server.ts";
import { PHANTOM_PLAN, SOUND_PLAN } from "../support/repo.ts";
import { BLOCKER, finding } from "../support/review.ts";

const PHANTOM = { [PLAN]: PHANTOM_PLAN };
const FORK = { author: "visitor", headRepository: "visitor/r" };
const followUp = (hub) => ({
  event: "workflow_run",
  payload: {
    workflow_run: {
      head_sha: hub.head(),
      head_branch: "feature",
      head_repository: { full_name: hub.headRepository },
      pull_requests: [{ number: 99 }],
    },
  },
});
/** A step that does something first, the first time it is reached. */
function preceded(action, step) {
  const pending = [action];
  return async () => {
    await pending.pop()?.();
    return step;
  };
}

describe.concurrent("a plan by someone without write access", () => {
  test.each([
    ["a fork", FORK],
    ["Dependabot", { author: "dependabot[bot]" }],
  ])(
    "from %s is in the summary, waits in the follow-up, and is reviewed when someone with write access asks",
    async (_, from) => {
      const { hub, called } = await reviewedPullRequest(undefined, {
        ...from,
        plan: "1. Modify `src/cart.js:240-260`.\n2. Tell the team.\n",
        readOnly: true,
      });
      const first = await runAction(hub);
      expect([first.code, first.summary, hub.statuses]).toEqual([
        1,
        expect.stringContaining("line-out-of-range"),
        [],
      ]);

      hub.readOnly = false;
      expect((await runAction(hub, followUp(hub))).code).toBe(0);
      expect(hub.statuses.at(-1)).toMatchObject({
        state: "pending",
        description: expect.stringContaining("write access to comment /review-plan"),
      });
      await say(hub, "visitor", "/review-plan");
      expect([called(), hub.gate()]).toEqual([[], "pending"]);

      await say(hub, "writer", "/review-plan");
      expect([called(), hub.gate()]).toEqual([["critic"], "success"]);
      hub.repo.commit({ "NOTES.md": "\n" });
      await runAction(hub, { event: "pull_request_target" });
      expect([called(), hub.gate()]).toEqual([[], "success"]);
      hub.repo.commit({ [PLAN]: SOUND_PLAN });
      await runAction(hub, { event: "pull_request_target" });
      expect([called(), hub.gate()]).toEqual([[], "pending"]);
    },
  );

  test("waits too when someone with write access opened the pull request from the visitor's fork", async () => {
    const { hub, called } = await reviewedPullRequest(undefined, { headRepository: "visitor/r" });
    await runAction(hub, followUp(hub));
    expect([called(), hub.gate()]).toEqual([[], "pending"]);
  });

  test.each(["fail-on: changes", "fail-on: ["])(
    "is never reviewed under its own config, where the base branch's is %j",
    async (config) => {
      const own = scriptedModel([submit()]);
      const changes = { ".github/plangate.yml": `model: compatible/x\nbase-url: http://127.0.0.1:1/v1\n` };
      const hub = await openPullRequest(
        changes,
        { [PLAN]: SOUND_PLAN, ".github/plangate.yml": config },
        { ...FORK, adapter: own.adapter },
      );
      const { report } = await say(hub, "writer", `/review-plan ${PLAN}`);
      expect([own.requests, report.reviews.length]).toEqual([[], 1]);
    },
  );

  test("gets its verdict from the follow-up where no model is configured", async () => {
    const hub = await openPullRequest(PHANTOM, {}, FORK);
    await runAction(hub, followUp(hub));
    expect(hub.gate()).toBe("failure");
  });

  test.each([
    ["a maintainer's fork", { headRepository: "writer/r" }],
    ["an App's branch", { author: "Copilot", authorType: "Bot" }],
  ])("is not what %s holds", async (_, from) => {
    const { hub } = await reviewedPullRequest(undefined, from);
    await runAction(hub, { event: "pull_request_target" });
    expect(hub.gate()).toBe("success");
  });
});

describe.concurrent("a follow-up for a branch with two pull requests", () => {
  /** Pull request 2 has no plan, since its base is the branch itself. */
  async function twoPulls(numbers) {
    const hub = await openWithoutCheckout(PHANTOM, {}, FORK);
    const head = { sha: hub.head(), ref: "feature" };
    const second = { route: "GET /repos/o/r/pulls/2", status: 200, body: { head, base: { ref: "feature" } } };
    hub.faults = [
      { route: "GET /repos/o/r/pulls", status: 200, body: numbers.map((number) => ({ number, head })) },
    ];
    return { hub, second };
  }

  test.each([[[1, 2]], [[2, 1]]])("gives the worst status and outputs, in the order %j", async (numbers) => {
    const { hub, second } = await twoPulls(numbers);
    hub.faults.push(...Array.from({ length: 5 }, () => ({ ...second })));
    const { code, outputs, report, stdout } = await runAction(hub, followUp(hub));
    expect([code, hub.gate(), outputs.verdict, report.verdict]).toEqual([0, "failure", "NO-GO", "NO-GO"]);
    expect([outputs["comment-url"], stdout]).toEqual([
      hub.comments[0].html_url,
      expect.stringContaining("GO: no plan"),
    ]);
  });

  test("reviews one though the other cannot be read", async () => {
    const { hub } = await twoPulls([2, 1]);
    const { code } = await runAction(hub, followUp(hub));
    expect([code, hub.gate(), hub.report()]).toEqual([1, "failure", expect.stringContaining("NO-GO")]);
  });
});

describe.concurrent("during a review", () => {
  test("a thanks changes nothing", async () => {
    const { hub, scripts, requests } = await reviewedPullRequest();
    scripts.critic = [preceded(() => hub.addComment("writer", "thanks"), submit())];
    await runAction(hub);
    expect([requests.length, hub.states()]).toEqual([1, ["pending", "success"]]);
  });

  test("a push is reviewed by its own run, and the old result does not replace the new", async () => {
    const { hub, scripts } = await reviewedPullRequest(undefined, { plan: PHANTOM_PLAN });
    const old = hub.head();
    const pushAndRun = () => {
      hub.repo.commit({ [PLAN]: SOUND_PLAN });
      return runAction(hub);
    };
    scripts.critic = [preceded(pushAndRun, submit())];
    await runAction(hub);
    expect([hub.states(old), hub.states().includes("failure"), hub.gate()]).toEqual([
      ["pending", "failure"],
      false,
      "success",
    ]);
    expect([hub.comments.length, hub.report()]).toEqual([1, expect.stringContaining("GO — no findings")]);
  });

  test("a push of code and a command are taken in, with no second review of the plan", async () => {
    const { hub, scripts, requests } = await reviewedPullRequest(undefined, { plan: PHANTOM_PLAN });
    const [id] = idsOf(await runAction(hub, { inputs: { model: "", "base-url": "" } }));
    const meanwhile = () => [
      hub.repo.commit({ "src/tax.js": "\n" }),
      hub.addComment("owner", `/review-plan dismiss ${id} a framework has it`),
    ];
    scripts.critic = [preceded(meanwhile, call("read", { path: "src/cart.js" })), submit()];
    await runAction(hub);
    expect([requests.map(({ role }) => role), hub.gate()]).toEqual([
      ["critic", "critic", "plan-to-code rechecker", "verifier"],
      "success",
    ]);
  });
});

describe.concurrent("the ledger", () => {
  test.each([
    ["an App", "release-app[bot]"],
    ["a person", "writer"],
  ])("is found again with the token of %s", async (_, login) => {
    const { hub, requests } = await reviewedPullRequest(undefined, { login });
    await runAction(hub);
    hub.repo.commit({ "NOTES.md": "\n" });
    await runAction(hub);
    expect([hub.comments.length, requests.length]).toEqual([1, 1]);
  });

  test.each([
    ["deleted", (hub, { id }) => hub.deleteComment(id)],
    ["damaged", (_, comment) => Object.assign(comment, { body: comment.body.replace(/.{9} -->$/, " -->") })],
  ])("when %s is made again from the commands, and the comment says so", async (_, spoil) => {
    const hub = await openWithoutCheckout(PHANTOM);
    const [id] = idsOf(await runAction(hub));
    await say(hub, "owner", `/review-plan dismiss ${id} a framework has it`);
    expect(hub.report()).not.toContain("starts afresh");
    spoil(hub, hub.comments[0]);
    await runAction(hub);
    expect([hub.gate(), hub.report()]).toEqual([
      "success",
      expect.stringMatching(/starts afresh.*dismissed by owner/s),
    ]);
  });

  test("in a visitor's comment, or quoted by a plan, is ignored", async () => {
    const other = await openWithoutCheckout(PHANTOM);
    const [id] = idsOf(await runAction(other));
    await say(other, "owner", `/review-plan dismiss ${id} fine`);
    const block = other.report().split("\n").at(-1);

    const hub = await openWithoutCheckout(PHANTOM);
    hub.addComment("visitor", other.report());
    hub.addComment(hub.login, `<!-- plangate:plangate -->\n\`\`\`\n${block}\n\`\`\`\n`);
    await runAction(hub);
    expect([hub.gate(), hub.comments.length, hub.comments[0].body]).toEqual(["failure", 2, other.report()]);
  });

  test("that could not be stored gets a visitor no second review", async () => {
    const { hub, scripts } = await reviewedPullRequest([submit(BLOCKER)]);
    hub.faults = [{ route: "POST /repos/o/r/issues/1/comments", status: 403 }];
    await runAction(hub);
    scripts.critic = [submit()];
    await say(hub, "visitor", "/review-plan");
    expect(hub.states()).toEqual(["pending", "failure"]);
  });

  test("of a later release is left as it is", async () => {
    const hub = await openWithoutCheckout({ [PLAN]: SOUND_PLAN });
    const { body } = hub.addComment(
      hub.login,
      "<!-- plangate:plangate -->\nNO-GO\n<!-- plangate-ledger:99:AAAA -->",
    );
    const run = await runAction(hub);
    expect([hub.gate(), hub.report(), run.stdout]).toEqual([
      "error",
      body,
      expect.stringContaining("later release"),
    ]);
  });

  test("outlives a run that fails, and so does a request for a review", async () => {
    const { hub, called } = await reviewedPullRequest([submit(BLOCKER)], FORK);
    await say(hub, "writer", "/review-plan", { inputs: { "fail-on": "sometimes" } });
    await runAction(hub);
    expect([called(), hub.gate()]).toEqual([["critic", "refuter"], "failure"]);
    await runAction(hub, { inputs: { "fail-on": "sometimes" } });
    hub.faults = [{ route: "GET /repos/o/r/issues/1/comments", status: 403 }];
    await runAction(hub);
    expect(hub.gate()).toBe("error");
    await runAction(hub);
    expect([called(), hub.gate()]).toEqual([[], "failure"]);
  });

  test("is intact when the findings are far too long for the comment", async () => {
    const noise = (seed) =>
      Array.from({ length: 150 }, (_, n) =>
        Math.sin(seed * 1000 + n)
          .toString(36)
          .slice(4, 10),
      ).join(" ");
    const findings = Array.from({ length: 60 }, (_, n) =>
      finding("MAJOR", `Defect ${n}`, { consequence: noise(n), fix: noise(-n) }),
    );
    const { hub, called } = await reviewedPullRequest([submit(...findings)]);
    const ids = idsOf(await runAction(hub));
    expect(hub.report()).toMatch(/did not fit here\. See \[the run\]/);
    expect(decodeLedger(hub.report()).ledger.plans[0].findings.map(({ id }) => id)).toEqual(ids);
    called();
    expect([idsOf(await runAction(hub)), called(), ids.length]).toEqual([ids, [], 60]);
  });
});

describe.concurrent("the Action", () => {
  test("gives a change of 4,000 files, 400 moved plans and 75 new ones the facts, and names those past the cap", async () => {
    const files = (amount, pathOf, textOf) =>
      Object.fromEntries(Array.from({ length: amount }, (_, n) => [pathOf(n + 100), textOf(n)]));
    const oldPlan = (n) => `Modify \`src/gone${n}.js\`.\n`;
    const { hub, requests } = await reviewedPullRequest(undefined, {
      base: files(400, (n) => `plans/old/${n}.md`, oldPlan),
    });
    hub.repo.git("mv", "plans/old", "plans/older");
    hub.repo.commit();
    hub.repo.import("feature", {
      ...files(4000, (n) => `data/${n}.json`, String),
      ...files(
        74,
        (n) => `plans/new-${n}.md`,
        (n) => `${SOUND_PLAN}${n}`,
      ),
    });
    const { report } = await runAction(hub);
    expect(report.reviews.map(({ coverage }) => coverage[0].finished)).toEqual(Array(2 * 75).fill(true));
    expect([requests.filter(({ role }) => role === "critic").length, hub.gate()]).toEqual([20, "error"]);
    const [names] = hub.report().match(/Not reviewed:\*\* `plans\/\S+`.*at most 20 plans/g);
    expect(names.match(/(?<!for )`plans\//g)).toHaveLength(55);
  });

  test("works on the pull request that adds its workflow", async () => {
    const hub = await openPullRequest({ ...PHANTOM, ".github/workflows/plangate.yml": "on: pull_request\n" });
    await runAction(hub, { inputs: { "fail-on": "changes" } });
    expect(hub.gate()).toBe("failure");
  });

  test("keeps a finding's text as text", async () => {
    const text = "@team </details> --> ![x](http://localhost/x.png)\n::error::boom";
    const { hub } = await reviewedPullRequest([
      submit(finding("MAJOR", text, { consequence: text, fix: text })),
    ]);
    const { stdout } = await runAction(hub);
    const prose = hub.report().replace(/^(`{3,})\n.*?^\1$|^<!-- plangate.*?-->|^<\/details>$/gms, "");
    expect(prose).toContain("boom");
    expect(prose).not.toMatch(/@team|<\/details>|-->|!\[x\]/);
    expect(stdout).not.toMatch(/^\s*::error::/m);
  });

  test("gives a coding agent the open findings", async () => {
    const { hub } = await reviewedPullRequest([submit(BLOCKER)]);
    const [id] = idsOf(await runAction(hub));
    expect(hub.report().split("Prompt for a coding agent")[1]).toContain(
      `- plans/tax.md:4 (BLOCKER ${id}): The retry is never taxed\n  Retried orders pay no tax.\n  See src/retry.js:4\n  Suggested fix: Change the retry too.\n\`\`\``,
    );
  });

  test("does nothing for a comment on an issue", async () => {
    const hub = await openWithoutCheckout(PHANTOM);
    const run = await runAction(hub, { event: "issue_comment", payload: { issue: { number: 1 } } });
    expect([run.code, run.outputs.verdict, hub.calls]).toEqual([0, "GO", []]);
  });

  test("fails the step rather than leave the status pending unnoticed", async () => {
    const { hub, scripts } = await reviewedPullRequest();
    scripts.critic = [
      preceded(() => hub.faults.push({ route: "POST /repos/o/r/statuses", status: 422 }), submit()),
    ];
    expect([(await runAction(hub)).code, hub.states()]).toEqual([1, ["pending"]]);
  });
});

describe.concurrent("where the API and the event have other heads", () => {
  const at = (second) => new Date(second * 1000).toISOString();
  async function pushed() {
    const hub = await openWithoutCheckout({ "src/tax.js": "\n" });
    const before = hub.head();
    const sha = hub.repo.commit(PHANTOM);
    const payload = {
      action: "synchronize",
      before,
      pull_request: { number: 1, head: { sha }, updated_at: at(5) },
    };
    return { hub, before, payload, old: { sha: before, ref: "feature", repo: { full_name: "o/r" } } };
  }

  test.each([4, 5])("an API that stays behind (at second %i) is not believed", async (second) => {
    const { hub, before, payload, old } = await pushed();
    hub.pullFields = { head: old, updated_at: at(second) };
    await runAction(hub, { payload });
    expect([hub.states(before), hub.states()]).toEqual([[], ["pending", "failure"]]);
  });

  test("one that has seen a later edit but not the push is asked again", async () => {
    const { hub, before, payload, old } = await pushed();
    const body = { state: "open", head: old, base: { ref: "main" }, updated_at: at(6) };
    hub.faults = [{ route: "GET /repos/o/r/pulls/1", status: 200, body }];
    await runAction(hub, { payload });
    expect([hub.states(before), hub.gate()]).toEqual([[], "failure"]);
  });

  test("a branch that was since put back is reviewed as it is", async () => {
    const { hub, before, payload } = await pushed();
    hub.repo.git("reset", "--hard", before);
    hub.pullFields = { updated_at: at(6) };
    await runAction(hub, { payload });
    expect(hub.statuses).toMatchObject([{ sha: before, state: "success" }]);
  });
});
