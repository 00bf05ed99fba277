// The models are scripted: this proves the wiring, and nothing of the quality of a review.
import { describe, expect, test } from "vitest";
import { forcePush, runAction, say } from "../support/action.ts";
import { recheckAll, reviewedPullRequest } from "../support/bot.ts";
import {
  ALL_WORK,
  BUG,
  DONE,
  implementationIn,
  LACKING,
  openIn,
  PLAN,
  RATE,
  statusesIn,
  TAX_PLAN,
  TWO_STEPS,
  ticked,
  UNTAXED,
  UPHOLD,
  WORK,
} from "../support/implementation.ts";
import { judge, stepsAskedIn, submit } from "../support/model-server.ts";
import { BLOCKER, finding } from "../support/review.ts";

describe.concurrent("in a pull request", () => {
  async function withCode(changes, rulings, critic) {
    const pull = await reviewedPullRequest(critic, { plan: TAX_PLAN });
    Object.assign(pull.scripts, { verifier: [judge(rulings)], "code refuter": [UPHOLD] });
    await runAction(pull.hub);
    pull.called();
    pull.hub.repo.commit(changes);
    return pull;
  }

  test("a new commit after a GO is reviewed again, for the steps whose files changed", async () => {
    const { hub, scripts, requests, called } = await withCode(ALL_WORK, DONE);
    expect([(await runAction(hub)).outputs.verdict, called()]).toEqual(["GO", ["verifier"]]);
    forcePush(hub);
    expect([statusesIn(await runAction(hub)), called()]).toEqual([["done", "done", "done"], []]);

    scripts.verifier = [judge(DONE, BUG)];
    hub.repo.commit({ "src/tax.js": `${WORK[0]["src/tax.js"]}// More.\n` });
    const run = await runAction(hub);
    const request = requests.findLast(({ role }) => role === "verifier");
    expect([stepsAskedIn(request), request.raw.match(/=== src\/\w+/g)]).toEqual([["1"], ["=== src/tax"]]);
    expect([openIn(implementationIn(run)), statusesIn(run), hub.gate()]).toEqual([
      ["BLOCKER bug"],
      ["done", "done", "done"],
      "failure",
    ]);
    expect(run.stdout).toMatch(/^::error .*file=src\/tax.js,line=1/m);
  });

  test("a finding on the code stays until it is rechecked, and a new one blocks on code that was read before", async () => {
    const { hub, scripts } = await withCode(ALL_WORK, DONE);
    const push = async (path) => {
      hub.repo.commit({ [path]: "export {};\n" });
      return implementationIn(await runAction(hub)).findings.map(({ severity, status }) => [
        severity,
        status,
      ]);
    };
    scripts.verifier = [judge(DONE, BUG)];
    await runAction(hub);
    scripts.verifier = [
      judge(
        DONE,
        finding("BLOCKER", "Checkout double counts", {
          rule: "bug",
          consequence: "",
          evidence: DONE[2].evidence,
        }),
      ),
    ];
    expect(await push("src/a.js")).toEqual([
      ["BLOCKER", "open"],
      ["BLOCKER", "open"],
    ]);
    Object.assign(scripts, { verifier: [judge(DONE)], "code rechecker": [recheckAll("fixed", RATE)] });
    expect([(await push("src/b.js")).map(([, status]) => status), hub.gate()]).toEqual([
      ["fixed", "fixed"],
      "success",
    ]);
  });

  test("an unfinished step blocks only while it is claimed, and closes when it is done", async () => {
    const { hub, scripts } = await withCode(TWO_STEPS, LACKING);
    const gaps = async () => [
      openIn(implementationIn(await runAction(hub))).filter((text) => /step/.test(text)),
      hub.gate(),
    ];
    expect(await gaps()).toEqual([["MINOR step-not-done"], "success"]);
    hub.description = "Plan: plans/tax.md";
    expect(await gaps()).toEqual([["BLOCKER step-not-done"], "failure"]);
    hub.description = "Plan: plans/tax.md (steps 1-2)";
    expect(await gaps()).toEqual([[], "success"]);
    hub.repo.commit({ [PLAN]: ticked(3) });
    expect(await gaps()).toEqual([["BLOCKER step-not-done"], "failure"]);
    scripts.verifier = [judge(DONE)];
    hub.repo.commit(WORK[2]);
    expect(await gaps()).toEqual([[], "success"]);
  });

  test("a dismissed finding stays dismissed when its step is judged again", async () => {
    const { hub } = await withCode({ ...TWO_STEPS, [PLAN]: ticked(1, 2, 3) }, LACKING);
    const [{ id }] = implementationIn(await runAction(hub)).findings;
    await say(hub, "owner", `/review-plan dismiss ${id} Retries come later`);
    hub.repo.commit({ "src/a.js": "export {};\n" });
    await runAction(hub);
    expect([hub.gate(), hub.replies()]).toEqual(["success", []]);
  });

  test("a finding on the plan closes while built code avoids it", async () => {
    const blocker = { ...BLOCKER, plan_line: 5 };
    const { hub, scripts } = await withCode(TWO_STEPS, LACKING, [submit(blocker)]);
    const ofPlan = async () => [(await runAction(hub)).report.reviews[0].findings[0].status, hub.gate()];
    scripts["plan-to-code rechecker"] = [recheckAll("fixed", UNTAXED)];
    expect(await ofPlan()).toEqual(["open", "failure"]);

    Object.assign(scripts, {
      verifier: [judge(DONE)],
      "plan-to-code rechecker": [recheckAll("fixed", ...DONE[3].evidence)],
    });
    hub.repo.commit(WORK[2]);
    expect(await ofPlan()).toEqual(["fixed", "success"]);
    expect(await ofPlan()).toEqual(["fixed", "success"]);

    Object.assign(scripts, { verifier: [judge()], "plan-to-code rechecker": [recheckAll("open")] });
    hub.repo.git("revert", "--no-edit", "HEAD");
    expect(await ofPlan()).toEqual(["open", "failure"]);
  });

  test("two like plans that are archived together keep a record each", async () => {
    const other = `${TAX_PLAN}- [ ] Announce it.\n`;
    const { hub, called } = await reviewedPullRequest(undefined, {
      plan: TAX_PLAN,
      base: { [PLAN]: TAX_PLAN, "plans/vat.md": other },
    });
    hub.repo.commit({
      ...ALL_WORK,
      [PLAN]: null,
      "plans/vat.md": null,
      "plans/done/tax.md": TAX_PLAN,
      "plans/done/vat.md": other,
    });
    expect([(await runAction(hub)).report.reviews.length, called()]).toEqual([2, ["verifier"]]);
    await runAction(hub);
    expect(called()).toEqual([]);
  });

  test("code by someone without write access waits for someone with write access", async () => {
    const { hub, called } = await withCode(ALL_WORK, DONE);
    hub.author = "visitor";
    await runAction(hub);
    expect([hub.gate(), called()]).toEqual(["pending", []]);
    await say(hub, "owner", "/review-plan");
    expect([hub.gate(), called()]).toEqual(["success", ["verifier"]]);
  });

  test("a visitor's comment does not repeat a failed review", async () => {
    const { hub, scripts, called } = await withCode(ALL_WORK, DONE);
    scripts.verifier = [{ status: 400, message: "no credit" }];
    await runAction(hub);
    called();
    await say(hub, "visitor", "/review-plan");
    expect([hub.gate(), called()]).toEqual(["error", []]);
  });

  test("no commit message or description reaches a reviewer, whatever it asks for", async () => {
    const { hub, scripts, requests } = await withCode({}, DONE);
    hub.repo.write(ALL_WORK).git("add", "--all");
    hub.repo.git(
      "commit",
      "-m",
      "SECRET subject",
      "-m",
      "SECRET body\n\nPlan: plans/tax.md (steps 1-3) SECRET",
    );
    hub.description = "SECRET description\n\nPlan: plans/tax.md (SECRET remark)";
    const pry = {
      calls: [
        { name: "history", input: { name: "withTax", path: "src/tax.js" } },
        { name: "diff", input: { path: "src/checkout.js" } },
        { name: "grep", input: { pattern: "SECRE[T]" } },
        { name: "read", input: { path: ".git/COMMIT_EDITMSG" } },
      ],
    };
    Object.assign(scripts, {
      verifier: [pry, judge(DONE, BUG)],
      "code red-team": [pry, submit()],
      "code simplifier": [pry, submit()],
      "code refuter": [pry, UPHOLD],
    });
    await runAction(hub, { inputs: { depth: "thorough" } });
    const ofCode = requests.filter(({ role }) => /verifier|code/.test(role));
    expect(ofCode).toHaveLength(8);
    expect(ofCode.at(-1).raw).toMatch(/no tool named history.*\+4\| .*withTax/);
    expect(requests.filter(({ raw }) => raw.includes("SECRET"))).toEqual([]);
  });
});
