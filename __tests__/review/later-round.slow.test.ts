// The models are scripted: this proves the wiring, and nothing of the quality of a review.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PLAN, recheckAll, statesOf } from "../support/bot.ts";
import { call, findingsAskedIn, scriptedModel, submit } from "../support/model-server.ts";
import { createRepo, SHOP, tempFolder } from "../support/repo.ts";
import { BLOCKER, NOWHERE, READ } from "../support/review.ts";
import { cliJson } from "../support/run.ts";

const FIRST = "# Tax\n\n1. Modify `src/cart.js:2` to round.\n2. Modify `src/checkout.js:4` to add the tax.\n";
const EDITED = { [PLAN]: FIRST.replace("add the tax", "add the tax, in the retry too") };
const MEND = { kind: "plan", text: "in the retry too" };

const rechecking =
  (...evidence) =>
  (request) =>
    call("submit_review", {
      findings: [],
      rechecks: findingsAskedIn(request).map((id) => ({
        id,
        state: "fixed",
        reason: "It is mended.",
        evidence,
      })),
    });

/** After a first round that read src/retry.js and found a BLOCKER. */
async function afterFirstRound(config = "") {
  const repo = createRepo({ ...SHOP, ".github/plangate.yml": config });
  const scripts = { rechecker: [recheckAll("open")] };
  const { adapter, requests, setups } = scriptedModel(scripts);
  const ledger = ["--ledger", join(tempFolder(), "ledger")];
  const round = async (files, critic, args = []) => {
    [scripts.critic, requests.length] = [critic, 0];
    const run = await cliJson(repo.write(files), ["review", PLAN, ...ledger, ...args], setups.openai.env, {
      adapter,
    });
    return { ...run, roles: requests.map(({ role }) => role), opening: requests[0]?.history[0].content };
  };
  await round({ [PLAN]: FIRST }, [READ, submit(BLOCKER)]);
  return round;
}

const stepsIn = (opening) => [...opening.matchAll(/^- id "(\d)"/gm)].map(([, id]) => id).join();

describe.concurrent("a round after an edit", () => {
  test("has the whole plan but only the edited lines' code, and rechecks in the same conversation", async () => {
    const run = await (await afterFirstRound())(EDITED, [rechecking(MEND)]);
    expect([run.roles, statesOf(run), run.review.verdict]).toEqual([["critic"], ["BLOCKER fixed"], "GO"]);
    expect(run.opening).toMatch(/to round.*### src\/checkout.js.*Review the edits/s);
    expect([stepsIn(run.opening), /### src\/cart.js|## Symbols/.test(run.opening)]).toEqual(["2", false]);
  });

  test("leaves to the rechecker a fix that the critic does not prove", async () => {
    const run = await (await afterFirstRound())(EDITED, [rechecking(NOWHERE)]);
    expect([run.roles, run.review.verdict]).toEqual([["critic", "rechecker"], "NO-GO"]);
  });

  test("leaves every recheck to triage's model, if that is another", async () => {
    const run = await (await afterFirstRound("roles: { refuter: openai/gpt-6.3-astra }"))(EDITED, [
      rechecking(MEND),
    ]);
    expect([run.roles, run.review.verdict]).toEqual([["critic", "rechecker"], "NO-GO"]);
  });

  test("sends the critic to an unedited step whose file has changed", async () => {
    const run = await (await afterFirstRound())(
      { ...EDITED, "src/cart.js": `${SHOP["src/cart.js"]}// End\n` },
      [submit()],
    );
    expect([stepsIn(run.opening), run.review.coverage[1].unexamined]).toEqual(["1,2", ["1"]]);
  });

  test.each([
    ["code that was read has changed", { "src/retry.js": `${SHOP["src/retry.js"]}// End\n` }, []],
    ["text is only taken out", { [PLAN]: FIRST.replace("# Tax\n", "") }, []],
    ["the model is another", {}, ["--model", "openai/gpt-6.3-astra"]],
    ["a full review is asked for", {}, ["--full"]],
  ])("reads everything if %s", async (_, files, args) => {
    const { opening } = await (await afterFirstRound())({ ...EDITED, ...files }, [submit()], args);
    expect([stepsIn(opening), opening]).toEqual(["1,2", expect.stringContaining("Review the plan")]);
  });

  test("is INCOMPLETE if the critic gives no account of the edited steps", async () => {
    const run = await (await afterFirstRound())(EDITED, [call("submit_review", { steps: [], findings: [] })]);
    expect(run.review.coverage[1]).toMatchObject({ finished: false, unexamined: ["2"] });
  });

  test("reads everything if a step is gone", async () => {
    const { opening } = await (await afterFirstRound())({ [PLAN]: EDITED[PLAN].replace(/1\. .*\n2/, "1") }, [
      submit(),
    ]);
    expect(opening).toContain("Review the plan");
  });

  test("shows what is new in the brief", async () => {
    const { opening } = await (await afterFirstRound())({ ...EDITED, "AGENTS.md": "Never round twice.\n" }, [
      submit(),
    ]);
    expect(opening).toMatch(/Never round twice.*Review the edits/s);
  });

  test("reads everything after a round that failed", async () => {
    const round = await afterFirstRound();
    await round({ ...EDITED, "src/retry.js": "// Gone\n" }, [{ status: 400, message: "No" }]);
    expect((await round({}, [submit()])).opening).toContain("Review the plan");
  });

  test("still rests on what the first round read", async () => {
    const round = await afterFirstRound();
    await round(EDITED, [rechecking(MEND)]);
    expect((await round({}, [submit()])).roles).toEqual([]);
    expect((await round({ "src/retry.js": "// Gone\n" }, [submit()])).roles).toEqual(["critic"]);
  });
});
