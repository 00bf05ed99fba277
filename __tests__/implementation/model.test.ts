// The models are scripted: this proves the wiring, and nothing of the quality of a review.
import { describe, expect, test } from "vitest";
import { forcePush, runAction, say } from "../support/action.ts";
import { recheckAll, reviewedPullRequest } from "../support/bot.ts";
import {
  ALL_WORK,
  branchWith,
  DONE,
  implementationIn,
  openIn,
  PLAN,
  RETRY_MISSING,
  statusesIn,
  TAX_PLAN,
  ticked,
  UNTAXED,
  verify,
  WORK,
} from "../support/implementation.ts";
import {
  call,
  judge,
  PROVIDERS,
  rule,
  startModelServer,
  stepsAskedIn,
  submit,
} from "../support/model-server.ts";
import { tempFolder } from "../support/repo.ts";
import { BLOCKER, finding, NOWHERE, quote } from "../support/review.ts";
import { cli } from "../support/run.ts";

const RATE = quote("src/tax.js", "amount * 1.2");
const BUG = finding("BLOCKER", "The amount is not rounded", { rule: "bug", evidence: [RATE] });
const UPHOLD = rule("accept", "It is so.", RATE);
const TWO_STEPS = { ...WORK[0], ...WORK[1] };
const LACKING = { ...DONE, 3: RETRY_MISSING };

async function verified(repo, scripts, args = [], setup = "compatible") {
  const { requests, setups } = await startModelServer({ "code refuter": [UPHOLD], ...scripts });
  const again = () => verify(repo, [PLAN, ...setups[setup].args, ...args], setups[setup].env);
  return { ...(await again()), again, requests, roles: requests.map(({ role }) => role) };
}

describe.concurrent("a model's ruling on a step", () => {
  test.each(PROVIDERS)("blocks once the refuter has upheld it, through %s", async (setup) => {
    const run = await verified(branchWith(TWO_STEPS), { verifier: [judge(LACKING)] }, [], setup);
    expect([run.code, run.roles, statusesIn(run)]).toEqual([
      1,
      ["verifier", "code refuter"],
      ["done", "done", "missing"],
    ]);
    expect(run.review.findings[0]).toMatchObject({
      severity: "BLOCKER",
      rule: "step-not-done",
      step: "3",
      refutation: { ruling: "accepted" },
    });
    expect(run.review.steps[1].evidence).toMatchObject([{ path: "src/checkout.js", line: 4 }]);
  });

  test.each([
    [rule("reject", "The charge adds it.", RATE), "GO", "unverifiable"],
    [rule("lower-to-major", "Retries are rare.", RATE), "GO-WITH-CHANGES", "missing"],
    [{ status: 404, message: "no such model" }, "INCOMPLETE", "missing"],
  ])("does not block unless it is upheld (%#)", async (ruling, verdict, status) => {
    const run = await verified(branchWith(TWO_STEPS), {
      verifier: [judge(LACKING)],
      "code refuter": [ruling],
    });
    expect([run.report.verdict, statusesIn(run)[2]]).toEqual([verdict, status]);
  });

  test.each([
    ["an invented quotation", { ...RETRY_MISSING, evidence: [NOWHERE] }],
    ["a search that does find something", RETRY_MISSING],
    ["the plan's own words", { status: "done", evidence: [{ kind: "plan", text: "add the tax too" }] }],
  ])("is dropped after one repair if it rests on %s", async (_, ruling) => {
    const run = await verified(branchWith(ALL_WORK), { verifier: [judge({ ...DONE, 3: ruling })] });
    expect([run.report.verdict, run.roles, statusesIn(run)[2]]).toEqual([
      "GO",
      ["verifier", "verifier"],
      "unverifiable",
    ]);
    expect(run.review.dropped).toHaveLength(1);
  });

  test("that never comes leaves the review unfinished", async () => {
    const run = await verified(branchWith(ALL_WORK), {
      verifier: [call("submit_verification", { steps: [], findings: [] })],
    });
    expect([run.code, run.review.coverage[1].reason]).toEqual([
      2,
      expect.stringContaining("no status to 3 steps"),
    ]);
  });

  test("cannot clear what the diff proves", async () => {
    const run = await verified(branchWith({ ...WORK[1], ...WORK[2] }), {
      verifier: [judge({ ...DONE, 1: DONE[2] })],
    });
    expect(run.findings).toEqual(["MAJOR file-not-created src/tax.js"]);
  });

  test("is the least favourable of a panel's", async () => {
    const verifier = [
      (request) => judge(request.body.model === "strict" ? LACKING : { ...DONE, 3: DONE[2] })(request),
    ];
    const run = await verified(branchWith(TWO_STEPS), { verifier }, ["--model", "compatible/strict"]);
    expect([statusesIn(run)[2], run.code]).toEqual(["missing", 1]);
  });
});

test("scope creep and weak tests never block, and thorough adds the red team and the simplifier", async () => {
  const about = (kind, title) => finding("BLOCKER", title, { rule: kind, consequence: "", evidence: [RATE] });
  const scripts = {
    verifier: [
      judge(
        DONE,
        about("scope-creep", "Discounts came too"),
        about("untested-risk", "Nothing pins rounding"),
      ),
    ],
    "code red-team": [submit(about("security", "Negative amounts refund"))],
    "code simplifier": [submit(about("bug", "A helper exists"))],
  };
  const run = await verified(branchWith(ALL_WORK), scripts, ["--depth", "thorough"]);
  expect(openIn(run.review)).toEqual([
    "BLOCKER security",
    "MAJOR scope-creep",
    "MAJOR untested-risk",
    "MINOR simplification",
  ]);
  expect(run.roles.toSorted()).toEqual(["code red-team", "code refuter", "code simplifier", "verifier"]);
});

describe.concurrent("a diff of 20,000 lines", () => {
  const lines = (name, amount) =>
    Array.from(
      { length: amount },
      (_, n) => `export const ${name}_${n} = "some thirty characters of it";\n`,
    ).join("");
  const large = {
    ...ALL_WORK,
    "src/tax.js": WORK[0]["src/tax.js"] + lines("rate", 5000),
    ...Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`src/table${n}.js`, lines(`row${n}`, 3000)])),
  };
  const linesShown = (requests) =>
    new Set(requests.flatMap(({ raw }) => raw.match(/\b(?:rate|row\d)_\d+/g) ?? [])).size;

  test("is read whole, in parts, and each step is judged once", async () => {
    const { report, requests } = await verified(branchWith(large), { verifier: [judge(DONE)] });
    expect([report.verdict, linesShown(requests), requests.flatMap(stepsAskedIn).sort()]).toEqual([
      "GO",
      20_000,
      ["1", "2", "3"],
    ]);
    expect(Math.max(...requests.map(({ raw }) => raw.length))).toBeLessThan(150_000);
  });

  test("is INCOMPLETE past the limit, names the unread files, and is read on by the next run", async () => {
    const repo = branchWith(large, { base: { ".github/plangate.yml": "budget: { diff-tokens: 12000 }" } });
    const run = await verified(repo, { verifier: [judge(DONE)] }, ["--ledger", `${tempFolder()}/ledger`]);
    expect([run.code, run.review.coverage[1].reason]).toEqual([
      2,
      expect.stringMatching(/at most 16 parts.*Not read: .*`src\/table5.js`/),
    ]);
    expect([(await run.again()).code, linesShown(run.requests)]).toEqual([0, 20_000]);
  });

  test("is INCOMPLETE if one part fails, and only that is read again", async () => {
    let isDown = true;
    const verifier = [
      (request) =>
        isDown && request.raw.includes("row5_2999")
          ? { status: 400, message: "too long" }
          : judge(DONE)(request),
    ];
    const run = await verified(branchWith(large), { verifier }, ["--ledger", `${tempFolder()}/ledger`]);
    expect([run.code, run.review.coverage[1].reason]).toEqual([
      2,
      expect.stringMatching(/too long. Not read: `src\/table5.js`$/),
    ]);
    isDown = false;
    run.requests.length = 0;
    expect([(await run.again()).code, linesShown(run.requests)]).toEqual([0, 3000]);
  });
});

test("source that cannot be shown is not passed", async () => {
  const run = await verified(branchWith({ ...ALL_WORK, "src/hidden.js": "\0steal();\n", "logo.png": "\0" }), {
    verifier: [judge(DONE)],
  });
  expect([run.code, run.review.coverage[1].reason]).toEqual([
    2,
    "src/hidden.js is not UTF-8 text. Not read: `src/hidden.js`",
  ]);
});

describe.concurrent("from run to run", () => {
  const ledger = () => ["--ledger", `${tempFolder()}/ledger`];
  /** `next` changes the files and the scripts, and gives the verdict and the roles that were called. */
  async function started(repo, first, args = ledger()) {
    const scripts = { "code refuter": [UPHOLD], "code rechecker": [recheckAll("open")], ...first };
    const { requests, setups } = await startModelServer(scripts);
    const next = async (changes = {}, more = {}) => {
      Object.assign(scripts, more);
      requests.length = 0;
      const { report } = await verify(repo.write(changes), [PLAN, ...setups.compatible.args, ...args]);
      return [report.verdict, ...new Set(requests.map(({ role }) => role))];
    };
    return { next, first: await next() };
  }

  test("a push that breaks a caller which was read before still blocks", async () => {
    const { next } = await started(branchWith(ALL_WORK), { verifier: [judge(DONE)] });
    const broken = finding("BLOCKER", "Checkout charges a promise", {
      rule: "bug",
      evidence: DONE[2].evidence,
    });
    const push = { "src/tax.js": "export const withTax = async (amount) => amount * 1.2;\n" };
    expect(await next(push, { verifier: [judge(DONE, broken)] })).toEqual([
      "NO-GO",
      "verifier",
      "code refuter",
    ]);
  });

  test("taking a helper out of the diff is a change to review", async () => {
    const { next } = await started(branchWith({ ...ALL_WORK, "src/round.js": "1\n" }), {
      verifier: [judge(DONE)],
    });
    expect([await next({ "src/round.js": null }), await next()]).toEqual([["GO", "verifier"], ["GO"]]);
  });

  test("a dismissed remark does not excuse the step's later loss", async () => {
    const args = ledger();
    const repo = branchWith(ALL_WORK);
    const remark = { status: "partial", severity: "MINOR", evidence: DONE[3].evidence };
    const { next } = await started(repo, { verifier: [judge({ ...DONE, 3: remark })] }, args);
    const [{ id }] = (await verify(repo, [PLAN, ...args])).review.findings;
    await cli(repo, ["dismiss", id, ...args, "--reason", "A comment"]);
    expect((await next({ "src/retry.js": "// Gutted.\n" }, { verifier: [judge(LACKING)] }))[0]).toBe("NO-GO");
  });

  test("a fix in a generated file is rechecked", async () => {
    const lacking = { ...BUG, evidence: [{ kind: "absent", path: "src/generated/rates.js", text: "VAT" }] };
    const { next } = await started(branchWith(ALL_WORK, { base: { "src/generated/rates.js": "1\n" } }), {
      verifier: [judge(DONE, lacking)],
    });
    expect(
      await next({ "src/generated/rates.js": "VAT\n" }, { "code rechecker": [recheckAll("fixed", RATE)] }),
    ).toEqual(["GO", "code rechecker"]);
  });

  test("a step whose completion was misquoted is judged again", async () => {
    const { next } = await started(branchWith(TWO_STEPS), { verifier: [judge(LACKING)] });
    const misquoted = judge({ ...DONE, 3: { status: "done", evidence: [NOWHERE] } });
    expect((await next(WORK[2], { verifier: [misquoted] }))[0]).toBe("NO-GO");
    expect(await next({}, { verifier: [judge(DONE)] })).toEqual(["GO", "verifier"]);
  });

  test("what the refuter settles stays settled, also on its second try", async () => {
    for (const [ruling, verdict] of [
      ["reject", "GO"],
      ["lower-to-minor", "GO"],
    ]) {
      const { next, first } = await started(branchWith(TWO_STEPS), {
        verifier: [judge(LACKING)],
        "code refuter": [{ status: 400 }],
      });
      expect(first[0]).toBe("INCOMPLETE");
      expect(await next({}, { "code refuter": [rule(ruling, "It is rare.", RATE)] })).toEqual([
        verdict,
        "code refuter",
      ]);
      expect(await next({}, { "code refuter": [UPHOLD] })).toEqual([verdict]);
      expect(await next({ "README.md": "Tax\n" })).toEqual([verdict, "verifier"]);
    }
  });

  test("steps past the last part are not passed", async () => {
    const plan = Array.from({ length: 200 }, (_, n) => `${n + 1}. Do thing ${n}.\n`).join("");
    const { next, first } = await started(branchWith(WORK[0], { plan }), { verifier: [judge()] });
    expect([first[0], (await next())[0]]).toEqual(["INCOMPLETE", "GO"]);
  });

  test("a file too long for any run is not paid for again and again", async () => {
    const repo = branchWith(
      { ...ALL_WORK, "src/big.json": "[1234567890]\n".repeat(5000) },
      { base: { ".github/plangate.yml": "budget: { diff-tokens: 500 }" } },
    );
    const { next, first } = await started(repo, { verifier: [judge(DONE)] });
    expect([first, await next()]).toEqual([["INCOMPLETE", "verifier"], ["INCOMPLETE"]]);
  });
});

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

  test("a finding on the code stays until it is rechecked, and one on code already read is late", async () => {
    const { hub, scripts } = await withCode(ALL_WORK, DONE);
    const push = async (path) => {
      hub.repo.commit({ [path]: "export {};\n" });
      return implementationIn(await runAction(hub)).findings.map(({ severity, status, late }) => [
        severity,
        status,
        late,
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
      ["BLOCKER", "open", undefined],
      ["MAJOR", "open", true],
    ]);
    Object.assign(scripts, { verifier: [judge(DONE)], "code rechecker": [recheckAll("fixed", RATE)] });
    expect([(await push("src/b.js")).map(([, status]) => status), hub.gate()]).toEqual([
      ["fixed", "fixed"],
      "success",
    ]);
  });

  test("a lacking step blocks only while it is claimed, and closes when it is done", async () => {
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

  test("an outsider's code waits for a maintainer", async () => {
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
