// The models are scripted: this proves the wiring, and nothing of the quality of a review.
import { describe, expect, test } from "vitest";
import { recheckAll } from "../support/bot.ts";
import {
  ALL_WORK,
  BUG,
  branchWith,
  DONE,
  LACKING,
  PLAN,
  RATE,
  TWO_STEPS,
  UPHOLD,
  verified,
  verify,
  WORK,
} from "../support/implementation.ts";
import { judge, rule, scriptedModel, stepsAskedIn } from "../support/model-server.ts";
import { tempFolder } from "../support/repo.ts";
import { finding, NOWHERE, quote } from "../support/review.ts";
import { cli } from "../support/run.ts";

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

describe.concurrent("from run to run", () => {
  const ledger = () => ["--ledger", `${tempFolder()}/ledger`];
  /** `next` changes the files and the scripts, and gives the verdict and the roles that were called. */
  async function started(repo, first, args = ledger()) {
    const scripts = { "code refuter": [UPHOLD], "code rechecker": [recheckAll("open")], ...first };
    const { adapter, requests, setups } = scriptedModel(scripts);
    const next = async (changes = {}, more = {}) => {
      Object.assign(scripts, more);
      requests.length = 0;
      const { report } = await verify(
        repo.write(changes),
        [PLAN, ...setups.compatible.args, ...args],
        {},
        { adapter },
      );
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

  test("a dismissed remark does not cover the step's later loss", async () => {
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

  test.each([
    ["is still lacking", LACKING],
    ["cannot be verified", { ...DONE, 3: {} }],
  ])("a step that %s is judged again once the code that refuted its blocker is gone", async (_, rulings) => {
    const checkout = (more) => ({ "src/checkout.js": WORK[1]["src/checkout.js"] + more });
    const { next } = await started(branchWith({ ...TWO_STEPS, ...checkout("taxRetries();\n") }), {
      verifier: [judge(LACKING)],
      "code refuter": [{ status: 400 }],
    });
    const rejection = rule("reject", "Checkout does it.", quote("src/checkout.js", "taxRetries();"));
    const comment = { "src/tax.js": `${WORK[0]["src/tax.js"]}// Rates\n` };
    expect((await next(comment, { verifier: [judge(rulings)], "code refuter": [rejection] }))[0]).toBe("GO");
    expect((await next(checkout(""), { verifier: [judge(LACKING)], "code refuter": [UPHOLD] }))[0]).toBe(
      "NO-GO",
    );
  });

  test("what triage decides stays decided, also on its second try", async () => {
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
