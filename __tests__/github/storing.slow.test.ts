import { describe, expect, test } from "vitest";
import { runAction } from "../support/action.ts";
import { reviewedPullRequest } from "../support/bot.ts";
import { submit } from "../support/model-server.ts";
import { BLOCKER } from "../support/review.ts";

describe.concurrent("where the comment cannot be written", () => {
  const unwritable = () => [{ route: "POST /repos/o/r/issues/1/comments", status: 403 }];

  test("the gate stays closed until a review is stored, which is reminded of the blocker", async () => {
    const { hub, scripts, requests } = await reviewedPullRequest([submit(BLOCKER)]);
    hub.faults = unwritable();
    await runAction(hub);
    expect(hub.statuses.at(-1).description).toBe(`NO-GO (not stored): ${BLOCKER.title}`);

    scripts.critic = [submit()];
    hub.faults = unwritable();
    const { outputs, code } = await runAction(hub);
    expect([outputs.verdict, code, hub.gate()]).toEqual(["INCOMPLETE", 1, "error"]);
    expect(hub.statuses.at(-1).description).toContain("pull-requests: write");

    await runAction(hub);
    expect([hub.gate(), requests.at(-1).raw]).toEqual(["success", expect.stringContaining(BLOCKER.title)]);
    const asked = requests.length;
    hub.faults = [{ route: "PATCH", status: 403 }];
    await runAction(hub);
    expect([hub.gate(), requests.length]).toEqual(["success", asked]);
  });

  test.each([
    ["a read-only run", { readOnly: true }, {}],
    ["fail-on: never", { faults: unwritable() }, { "fail-on": "never" }],
  ])("%s still passes", async (_, more, inputs) => {
    const { hub } = await reviewedPullRequest(undefined, more);
    const { code, outputs } = await runAction(hub, { inputs });
    expect([code, outputs.verdict]).toEqual([0, "GO"]);
  });
});
