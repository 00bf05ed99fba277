// GitHub keeps one waiting job in a concurrency group, and cancels it when another arrives.
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { mainWorkflow } from "../../src/init/workflows.ts";
import { openWithoutCheckout, runAction, say } from "../support/action.ts";
import { idsOf, PLAN, reviewedPullRequest } from "../support/bot.ts";
import { PHANTOM_PLAN, SOUND_PLAN } from "../support/repo.ts";
import { evaluate } from "../support/workflows.ts";

const job = parse(mainWorkflow({ uses: "o/gate@v0", logins: [], mayGetIdToken: false })).jobs.review;

/** Undefined if the event starts no job. */
function groupOf(event_name, event) {
  const github = { event_name, event, repository: "o/r", run_id: "7" };
  if (evaluate(job.if, github) !== "true") return undefined;
  return job.concurrency.group.replace(/\$\{\{(.*?)\}\}/g, (_, expression) => evaluate(expression, github));
}

const ofPush = (full_name, number = 1) =>
  groupOf("pull_request", { pull_request: { number, head: { repo: { full_name } } } });
const ofComment = (body, pull_request = {}) =>
  groupOf("issue_comment", { issue: { number: 1, pull_request }, comment: { body } });

test("a command's job can be replaced only by one that may write, on the same pull request", () => {
  const waiting = ofComment("/review-plan");
  expect([ofPush("o/r"), ofComment("Try /Review-Plan")]).toEqual([waiting, waiting]);
  expect([ofComment("Thanks"), ofComment("/review-plan", null)]).toEqual([undefined, undefined]);
  expect([ofPush("visitor/r"), ofPush("o/r", 2), groupOf("merge_group", {})]).not.toContain(waiting);
});

const byOutsider = (hub) => say(hub, "visitor", "/review-plan");

describe.concurrent.each([
  ["an edit of the description", (hub) => runAction(hub)],
  ["a push", (hub) => hub.repo.commit() && runAction(hub)],
  ["another maintainer's command", (hub) => say(hub, "owner", "/review-plan help")],
  ["a comment that only mentions the command", (hub) => say(hub, "writer", "Is `/review-plan` slow?")],
  ["an outsider's command", byOutsider],
])("the job for %s does the work of the one that it replaced:", (_, replace) => {
  test("a dismissal", async () => {
    const hub = await openWithoutCheckout({ [PLAN]: PHANTOM_PLAN });
    const [id] = idsOf(await runAction(hub));
    const command = hub.addComment("writer", `/review-plan dismiss ${id} a framework has it`);
    await replace(hub);
    expect([command.reactions, hub.gate()]).toEqual([["+1"], "success"]);
  });

  test("a model's review", async () => {
    const { hub, called } = await reviewedPullRequest();
    await runAction(hub);
    called();
    const command = hub.addComment("writer", "/review-plan full");
    await replace(hub);
    expect([command.reactions, called()]).toEqual([["eyes"], ["critic"]]);
  });

  test("the review of a file that is no plan by its path", async () => {
    const hub = await openWithoutCheckout({ "docs/tax.md": PHANTOM_PLAN });
    await runAction(hub);
    hub.addComment("writer", "/review-plan docs/tax.md");
    await replace(hub);
    expect(hub.gate()).toBe("failure");
  });
});

test("the job for a visitor's command reviews the push whose job it replaced", async () => {
  const hub = await openWithoutCheckout({ "src/tax.js": "export {};\n" });
  await runAction(hub);
  hub.repo.commit({ [PLAN]: PHANTOM_PLAN });
  await byOutsider(hub);
  expect(hub.gate()).toBe("failure");
});

test("the job for a visitor's command reviews the edit whose job it replaced", async () => {
  const hub = await openWithoutCheckout({ "src/tax.js": "export {};\n" }, { "plans/tax.md": SOUND_PLAN });
  await runAction(hub);
  hub.description = "Plan: plans/tax.md";
  await byOutsider(hub);
  expect(hub.report()).toContain("plans/tax.md");
});

test("where nothing can be stored, a visitor gets one more run out of a command with write access, and no further one", async () => {
  const { hub, called } = await reviewedPullRequest();
  hub.faults = Array.from({ length: 9 }, () => ({ route: "POST /repos/o/r/issues/1/comments", status: 403 }));
  await say(hub, "writer", "/review-plan");
  called();
  await byOutsider(hub);
  expect(called()).toEqual(["critic"]);
  await byOutsider(hub);
  expect(called()).toEqual([]);
});
