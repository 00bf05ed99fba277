import { describe, expect, test } from "vitest";
import { runAction, say } from "../support/action.ts";
import { idsOf, reviewedPullRequest } from "../support/bot.ts";
import { submit } from "../support/model-server.ts";
import { BLOCKER } from "../support/review.ts";

/** A pull request with a BLOCKER that the model would not find again. */
async function blocked() {
  const pull = await reviewedPullRequest([submit(BLOCKER)]);
  const [id] = idsOf(await runAction(pull.hub));
  pull.scripts.critic = [submit()];
  pull.called();
  return { ...pull, id };
}

describe.concurrent("a second pull request with the same head", () => {
  test("takes over the findings of the first, which was closed, at no cost", async () => {
    const { hub, id, called } = await blocked();
    hub.openAnother("closed");
    const run = await runAction(hub);
    expect([idsOf(run), hub.gate(), called(), run.report.notices]).toEqual([[id], "failure", [], undefined]);
    await say(hub, "owner", `/review-plan dismiss ${id} fine`);
    expect(hub.gate()).toBe("success");
  });

  test("whose base has the plan already leaves the failure, for as long as the first is open", async () => {
    const { hub } = await blocked();
    hub.repo.commit({ "notes.md": "Tax\n" });
    await runAction(hub);
    const failure = hub.statuses.at(-1);
    const first = hub.openAnother("open");
    hub.repo.git("branch", "--force", "main", "feature^");
    const { report } = await runAction(hub);
    expect([report.reviews, report.notices[0]]).toEqual([
      [],
      expect.stringContaining(`Pull request ${first}`),
    ]);
    expect(hub.statuses.at(-1)).toEqual({ ...failure, created_at: expect.any(String) });
    hub.others[first].state = "closed";
    await runAction(hub);
    expect(hub.gate()).toBe("success");
  });

  test.each([
    ["dismisses", (id) => `dismiss ${id} fine`],
    ["overrides", () => "override fine"],
  ])("that %s the BLOCKER passes only once the first, which is open, has too", async (_, command) => {
    const { hub, id } = await blocked();
    const first = hub.openAnother("open");
    await runAction(hub);
    await say(hub, "owner", `/review-plan ${command(id)}`);
    expect(hub.gate()).toBe("failure");
    hub.switchWith(first);
    await say(hub, "owner", `/review-plan ${command(id)}`);
    expect(hub.gate()).toBe("success");
  });

  test("that has no plan leaves the first one's waiver in the status", async () => {
    const { hub, id } = await blocked();
    hub.repo.commit({ "notes.md": "Tax\n" });
    await say(hub, "owner", `/review-plan dismiss ${id} fine`);
    hub.openAnother("open");
    hub.repo.git("branch", "--force", "main", "feature^");
    expect((await runAction(hub)).report.reviews).toEqual([]);
    expect(hub.statuses.at(-1).description).toContain("waived by owner");
  });

  test("does not pass while the first cannot be read", async () => {
    const { hub, id } = await blocked();
    const first = hub.openAnother("open");
    await runAction(hub);
    hub.faults = [{ route: `/pulls/${first}`, status: 422 }];
    await say(hub, "owner", `/review-plan dismiss ${id} fine`);
    expect(hub.gate()).toBe("error");
  });
});

test("a review that starts afresh, as its comment was deleted, is reminded of the blocker", async () => {
  const { hub, requests } = await blocked();
  hub.deleteComment(hub.comments[0].id);
  await runAction(hub);
  expect(requests.at(-1).raw).toContain(BLOCKER.title);
});
