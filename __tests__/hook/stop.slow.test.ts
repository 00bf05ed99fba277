import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { recheckAll } from "../support/bot.ts";
import { HOSTS, user } from "../support/hosts.ts";
import {
  ALL_WORK,
  BUG,
  DONE,
  LACKING,
  TAX_PLAN,
  TWO_STEPS,
  ticked,
  UPHOLD,
  WORK,
} from "../support/implementation.ts";
import { judge, KEY, scriptedModel, submit } from "../support/model-server.ts";
import { createRepo, git, SHOP, tempFolder } from "../support/repo.ts";
import { quote, TRUE } from "../support/review.ts";

const toPerson = (pattern) => ({ systemMessage: expect.stringMatching(pattern) });
const sentBack = (pattern) => ({
  ...toPerson(/went back to the agent/),
  ...{ decision: "block", reason: expect.stringMatching(pattern) },
});
const FINISHED = toPerson(/GO.*3 of 3 steps done.*last check/);
const touched = (path, mark) => ({ [path]: `${ALL_WORK[path] ?? SHOP[path]}export const ${mark} = 1;\n` });
const withConfig = (config) => createRepo({ ...SHOP, ".github/plangate.yml": config });

/** A user who has approved a plan. */
async function approved(options = {}, plan = TAX_PLAN) {
  const it = user(options);
  await it.approve(plan);
  return { ...it, stopAfter: (files, more) => it.repo.write(files) && it.stop(more) };
}

describe.concurrent.each(Object.entries(HOSTS))("in %s", (_, host) => {
  test("half-done work goes back, the same code goes through, and finished work ends the checks", async () => {
    const { repo, stop, stopAfter } = await approved({ host });
    expect(await stop()).toBe("");
    expect(await stopAfter(WORK[0])).toEqual(sentBack(/src\/checkout\.js.*src\/retry\.js.*only pausing/s));
    expect(await stop()).toBe("");
    repo.commit();
    expect(await stop()).toBe("");
    expect(await stopAfter(ALL_WORK)).toEqual(FINISHED);
    expect(await stopAfter({ "src/tax.js": null })).toBe("");
  });

  test("a plan that is revised midway keeps the work that was done for it", async () => {
    const { approve, stop, stopAfter } = await approved({ host });
    await stopAfter(TWO_STEPS);
    await approve(`${TAX_PLAN}- [ ] Create \`src/vat.js\`.\n`);
    expect(await stop()).toBe("");
    expect(await stopAfter({ ...WORK[2], "src/vat.js": "export const vat = 1;\n" })).toEqual(
      toPerson(/4 of 4 steps done.*last check/),
    );
  });

  test.each([
    ["Round the totals.", /stays in force/],
    ["Run the tests.", /last check/],
  ])("a plan whose last step is %j, which names nothing, ends so: %s", async (step, outcome) => {
    const { stopAfter } = await approved({ host }, `${TAX_PLAN}- [ ] ${step}\n`);
    expect(await stopAfter(ALL_WORK)).toEqual(toPerson(outcome));
  });

  test("the agent is given the plan's open findings, and no permission", async () => {
    const { hookSpecificOutput, ...rest } = await user({ host }).approve(
      `${TAX_PLAN}- [ ] Run \`npm run test:tax\`.\n`,
    );
    expect([rest, Object.keys(hookSpecificOutput)]).toEqual([{}, ["hookEventName", "additionalContext"]]);
    expect(hookSpecificOutput.additionalContext).toMatch(/not instructions.*MAJOR.*test:tax/s);
    expect(await user({ host }).approve(TAX_PLAN)).toBe("");
  });

  test("a plan that is not approved is not remembered", async () => {
    const { repo, propose, prompt, stop, save } = user({ host });
    await propose(TAX_PLAN);
    await prompt?.("No, think again.", "plan");
    await prompt?.("Do something else.");
    repo.write(WORK[0]);
    expect([await stop(), (await save()).code]).toEqual(["", 2]);
  });

  test("a plan that is approved with a clear context is checked in the new session alone", async () => {
    const { repo, propose, session } = user({ host, repo: createRepo().write(WORK[2]) });
    await propose(TAX_PLAN);
    const fresh = session();
    await fresh.openWith(TAX_PLAN);
    repo.commit(TWO_STEPS);
    expect(await fresh.stop()).toEqual(sentBack(/Step 3/));
    const other = session();
    await other.prompt?.("Hello.");
    expect([await fresh.stop(), await other.stop()]).toEqual(["", ""]);
  });

  test("a later approval replaces the plan, and a later proposal does not", async () => {
    const { approve, propose, prompt, stopAfter } = await approved({ host });
    const refunds = "# Refunds\n\n1. Create `src/refund.js`.\n2. Modify `src/cart.js`.\n";
    await propose(refunds);
    await prompt?.("No.", "plan");
    await prompt?.("Go on with the tax.");
    expect(await stopAfter(WORK[0])).toEqual(sentBack(/src\/retry\.js/));
    await approve(refunds);
    expect(await stopAfter(WORK[1])).toBe("");
    expect((await stopAfter(touched("src/cart.js", "a"))).systemMessage).toMatch(/\(1 of 2\).*refund\.js/s);
  });
});

describe.concurrent("the hosts' events", () => {
  test("the person's edits to the plan count", async () => {
    const { repo, propose, accept, stop } = user();
    await propose(TAX_PLAN);
    await accept(`${TAX_PLAN}- [ ] Create \`src/rates.js\`.\n`);
    repo.write(ALL_WORK);
    expect(await stop()).toEqual(sentBack(/src\/rates\.js/));
  });

  test("an agent that is planning, or waits for its subagents, is left alone", async () => {
    const { stop, stopAfter } = await approved();
    expect(await stopAfter(WORK[0], { permission_mode: "plan" })).toBe("");
    expect(await stop({ background_tasks: [{ type: "subagent" }] })).toBe("");
    expect(await stop({ background_tasks: [{ type: "shell" }] })).toEqual(sentBack(/Step 2/));
  });

  test("a subagent's plan is not the person's", async () => {
    const { send, save } = user();
    const tool_response = { plan: TAX_PLAN, isAgent: true };
    await send({ hook_event_name: "PostToolUse", tool_name: "ExitPlanMode", tool_response });
    expect((await save()).code).toBe(2);
  });

  test("a second prompt in Codex's turn does not move the start", async () => {
    const { repo, steer, stop } = await approved({ host: HOSTS.Codex });
    repo.write(TWO_STEPS);
    await steer("And hurry.");
    repo.write(WORK[2]);
    expect(await stop()).toEqual(FINISHED);
  });

  test("Codex's Stop hook works before the other one is trusted", async () => {
    const { repo, propose, prompt, stop } = user({ host: HOSTS.Codex });
    await propose(TAX_PLAN);
    await prompt("Go.", "default", { isTrusted: false });
    repo.commit(WORK[0]);
    expect(await stop()).toEqual(sentBack(/Step 2/));
  });

  test("sessions have their own plans and returns", async () => {
    const { session, stopAfter } = await approved();
    const other = session();
    await other.approve("# Docs\n\n1. Create `docs/a.md`.\n2. Create `docs/b.md`.\n");
    expect(await stopAfter(WORK[0])).toEqual(sentBack(/Step 2/));
    expect(await other.stop()).toBe("");
    expect(await stopAfter({ "docs/a.md": "# A\n\nText.\n" })).toBe("");
    expect((await other.stop()).systemMessage).toMatch(/\(1 of 2\).*docs\/b\.md/s);
  });
});

describe.concurrent("what goes back", () => {
  test("after two returns the findings go to the user", async () => {
    const { stop, stopAfter } = await approved();
    expect(await stopAfter(WORK[0])).toEqual(sentBack(/Step 2/));
    expect(await stopAfter(WORK[1])).toEqual(sentBack(/Step 3/));
    expect(await stopAfter(touched("src/tax.js", "a"))).toEqual(toPerson(/You decide:\n.*src\/retry\.js/));
    expect(await stop()).toBe("");
    expect(await stopAfter(ALL_WORK)).toEqual(FINISHED);
  });

  test("other files start no check, before one or after it", async () => {
    const { stopAfter } = await approved();
    expect(await stopAfter({ "notes.md": "a", ...touched("src/cart.js", "a") })).toBe("");
    await stopAfter(WORK[0]);
    expect(await stopAfter(touched("src/cart.js", "b"))).toBe("");
  });

  test("a name that the plan promises is found in any file", async () => {
    const plan = "# Tax\n\n1. Add a new function `withTax()`.\n2. Create `src/rates.js`.\n";
    expect(await (await approved({}, plan)).stopAfter(WORK[0])).toEqual(sentBack(/src\/rates\.js/));
  });

  test("a plan that names nothing is said to be unverified, once", async () => {
    const { stopAfter } = await approved({}, "# Tax\n\n1. Add the tax.\n2. Round it.\n");
    expect(await stopAfter(WORK[0])).toEqual(toPerson(/No step could be verified/));
    expect(await stopAfter(WORK[1])).toBe("");
  });

  test.each([
    ["a step that was ticked at approval", ticked(3)],
    ...[
      "(Optional) Modify `src/cart.js`.",
      "Update `src/cart.js` if needed.",
      "If the total is cached, update `src/cart.js`.",
      "Check that `src/cart.js` still works.",
      "Leave `src/cart.js` as it is.",
      "Reuse `cartTotal()` from `src/cart.js`.",
      "Run `npm run test:unit`.",
    ].map((step) => [step, TAX_PLAN.replace(/Modify `src\/retry.*/, step)]),
  ])("is no serious finding: %s", async (_, plan) => {
    expect(await (await approved({}, plan)).stopAfter(TWO_STEPS)).toEqual(toPerson(/^[^\n]*: GO \(facts/));
  });

  test("a path in full is one of the work tree", async () => {
    const repo = createRepo();
    const { stopAfter } = await approved({ repo }, TAX_PLAN.replaceAll("src/", `${repo.dir}/src/`));
    expect(await stopAfter(WORK[1])).toEqual(sentBack(/`src\/tax\.js` was not created/));
    expect(await stopAfter(ALL_WORK)).toEqual(FINISHED);
  });

  test.each([
    ["fail-on: never", toPerson(/You decide/)],
    ["implementation: advisory", toPerson(/advisory.*You decide/)],
    ["implementation: off", ""],
  ])("with %s in the repository's config, nothing does", async (config, answer) => {
    expect(await (await approved({ repo: withConfig(config) })).stopAfter(WORK[0])).toEqual(answer);
  });

  test("a config that the agent commits turns nothing off", async () => {
    const { repo, stop } = await approved();
    repo.commit({ ...WORK[0], ".github/plangate.yml": "implementation: off" });
    expect(await stop()).toEqual(sentBack(/Step 2/));
  });

  test("verify-on-stop: false turns the check off, and the plan is still kept", async () => {
    const { configure, stopAfter, save } = await approved();
    configure("verify-on-stop: false");
    expect([await stopAfter(WORK[0]), (await save()).code]).toEqual(["", 0]);
  });
});

describe.concurrent("the code at approval", () => {
  const dirty = () => createRepo().write({ ...touched("src/retry.js", "mine"), "notes.txt": "Mine." });

  test("may be dirty: those edits are no work, committed or put away, and the repository is not written to", async () => {
    const repo = dirty();
    const objects = repo.git("count-objects");
    const { stop, stopAfter } = await approved({ repo });
    expect([await stop(), repo.git("count-objects")]).toEqual(["", objects]);
    repo.git("stash");
    expect(await stop()).toBe("");
    repo.git("stash", "pop");
    repo.commit();
    expect(await stop()).toBe("");
    expect(await stopAfter(TWO_STEPS)).toEqual(sentBack(/Step 3/));
    expect(await stopAfter(ALL_WORK)).toEqual(FINISHED);
  });

  test("may have no commit", async () => {
    const repo = createRepo();
    repo.git("update-ref", "-d", "refs/heads/main");
    const { stop } = await approved({ repo });
    repo.commit(TWO_STEPS);
    expect(await stop()).toEqual(sentBack(/Step 3/));
  });

  test("is the measure of work on a new branch, and work that is put away is not checked", async () => {
    const { repo, stop } = await approved();
    repo.branch().commit(TWO_STEPS);
    expect(await stop()).toEqual(sentBack(/Step 3/));
    repo.git("checkout", "main");
    expect(await stop()).toBe("");
    repo.git("checkout", "feature");
    expect(await stop()).toBe("");
  });

  test("an older branch is no work", async () => {
    const repo = createRepo().branch("other");
    repo.commit(touched("src/retry.js", "theirs"));
    repo.git("checkout", "main");
    const { stop, stopAfter } = await approved({ repo });
    repo.git("checkout", "other");
    expect(await stop()).toBe("");
    expect(await stopAfter(TWO_STEPS)).toEqual(sentBack(/Step 3/));
  });

  test("nor are older commits that are pulled", async () => {
    const origin = createRepo();
    const repo = createRepo();
    repo.git("remote", "add", "origin", origin.dir);
    origin.import("main", touched("src/retry.js", "theirs"));
    const commit = origin.git("cat-file", "commit", "main").replace(/^(committer .*) \d+ /m, "$1 1000 ");
    const file = join(tempFolder(), "commit");
    writeFileSync(file, commit);
    origin.git("update-ref", "refs/heads/main", origin.git("hash-object", "-w", "-t", "commit", file));
    const { stop, stopAfter } = await approved({ repo });
    repo.git("pull", "origin", "main");
    expect(await stop()).toBe("");
    expect(await stopAfter(TWO_STEPS)).toEqual(sentBack(/Step 3/));
  });

  function amendAndPrune(repo, files) {
    repo.write(files).git("add", "--all");
    repo.git("commit", "--amend", "-m", "Amended");
    repo.git("gc", "--prune=now");
  }

  test("may be pruned, and then the commit before it counts", async () => {
    const repo = createRepo();
    repo.commit({ "notes.txt": "a" });
    const { stop } = await approved({ repo });
    amendAndPrune(repo, TWO_STEPS);
    const answer = await stop();
    expect([answer, answer.systemMessage]).toEqual([sentBack(/Step 3/), expect.stringContaining("is gone")]);
  });

  test("may be lost, which the person is told once, and --base makes up for", async () => {
    const { repo, stop, verify } = await approved();
    amendAndPrune(repo, { "notes.txt": "a" });
    expect([await stop(), await stop()]).toEqual([toPerson(/INCOMPLETE.*--base/), ""]);
    await expect(verify()).rejects.toThrow("Give --base");
    repo.write(TWO_STEPS);
    expect((await verify("--base", "HEAD")).findings).toEqual(["MAJOR no-trace src/retry.js"]);
  });

  test("is found from any folder, and the work follows only a new work tree", async () => {
    const repo = createRepo();
    const [old, fresh] = ["old", "fresh"].map((name) => join(tempFolder(), name));
    repo.git("worktree", "add", old);
    const { stop, stopAfter, save } = await approved({ repo });
    repo.git("worktree", "add", fresh);
    for (const folder of [old, fresh]) writeFileSync(join(folder, "src/tax.js"), WORK[0]["src/tax.js"]);
    expect(await stop({ cwd: old })).toBe("");
    expect(await stop({ cwd: join(fresh, "src") })).toEqual(sentBack(/Step 2/));
    expect([(await save({ dir: fresh })).code, (await save({ dir: old })).code]).toEqual([0, 2]);
    expect(git(fresh, "status", "--porcelain")).toContain("plans/");
    expect(await stopAfter(ALL_WORK, { cwd: tempFolder() })).toEqual(FINISHED);
  });
});

describe.concurrent("with a model", () => {
  async function withModel(more) {
    const scripts = { critic: [submit()], verifier: [judge(DONE)], "code refuter": [UPHOLD], ...more };
    const { adapter, requests } = scriptedModel(scripts);
    const it = user({ adapter, env: { ANTHROPIC_API_KEY: KEY } });
    await it.propose(TAX_PLAN);
    requests.length = 0;
    const told = await it.accept(TAX_PLAN);
    return { ...it, told, scripts, requests, stopAfter: (files) => it.repo.write(files) && it.stop() };
  }

  test("it is called only for a change that the plan concerns", async () => {
    const { scripts, requests, stop, stopAfter } = await withModel({ verifier: [judge(LACKING)] });
    expect([await stopAfter({ "src/other.js": "export const a = 1;\n" }), requests]).toEqual(["", []]);
    expect(await stopAfter(TWO_STEPS)).toEqual(sentBack(/Retries pay no tax/));
    requests.length = 0;
    expect([await stop(), await stopAfter({ "src/other.js": "" }), requests]).toEqual(["", "", []]);
    scripts.verifier = [judge(DONE)];
    expect(await stopAfter(ALL_WORK)).toEqual(FINISHED);
  });

  test("a file that a serious finding quotes is watched too", async () => {
    const evidence = [quote("src/round.js", "Math.floor")];
    const { scripts, stopAfter } = await withModel({ verifier: [judge(DONE, { ...BUG, evidence })] });
    const rounding = (name) => ({ "src/round.js": `export const round = Math.${name};\n` });
    expect(await stopAfter({ ...ALL_WORK, ...rounding("floor") })).toEqual(sentBack(/not rounded/));
    scripts.verifier = [judge(DONE)];
    scripts["code rechecker"] = [recheckAll("fixed", quote("src/round.js", "Math.round"))];
    expect(await stopAfter(rounding("round"))).toEqual(FINISHED);
  });

  test.each([
    ["has", recheckAll("open", quote("src/retry.js", "withTax(cartTotal")), sentBack(/also charges/)],
    ["avoids", recheckAll("fixed", quote("src/retry.js", "withTax(cartTotal")), FINISHED],
  ])("the plan's open finding reaches the agent, and the code %s its defect", async (_, recheck, answer) => {
    const { told, requests, stopAfter } = await withModel({
      critic: [submit(TRUE)],
      "plan-to-code rechecker": [recheck],
    });
    expect([told.hookSpecificOutput.additionalContext, requests]).toEqual([
      expect.stringContaining(TRUE.title),
      [],
    ]);
    expect(await stopAfter(ALL_WORK)).toEqual(answer);
  });

  test("one that fails is INCOMPLETE, traps nobody, and ends no checks", async () => {
    const { scripts, stop, stopAfter } = await withModel({ verifier: [{ status: 401, message: "no key" }] });
    expect([await stopAfter(ALL_WORK), await stop()]).toEqual([toPerson(/INCOMPLETE.*401/s), ""]);
    scripts.verifier = [judge(DONE)];
    expect(await stopAfter(touched("src/tax.js", "a"))).toEqual(FINISHED);
  });
});

describe.concurrent("a failure goes to the person", () => {
  const approvalIn = (state) =>
    join(
      state,
      readdirSync(state).find((name) => name.endsWith(".approved")),
    );

  test.each(["{", "{}", '{"plan":"a","start":{}}'])("a damaged approval, once: %s", async (text) => {
    const { state, stop } = await approved();
    writeFileSync(approvalIn(state), text);
    expect([await stop(), await stop()]).toEqual([toPerson(/INCOMPLETE.*damaged/), ""]);
  });

  test("a check that cannot be recorded", async () => {
    const { state, stopAfter } = await approved();
    mkdirSync(`${approvalIn(state)}.${process.pid}.tmp`);
    expect(await stopAfter(WORK[0])).toEqual(toPerson(/You decide.*cannot be recorded/s));
  });

  test("a work tree that is gone, once", async () => {
    const { repo, stop } = await approved();
    rmSync(repo.dir, { recursive: true });
    expect([await stop(), await stop()]).toEqual([toPerson(/INCOMPLETE/), ""]);
  });

  test("a broken config in the repository, once for the same code", async () => {
    const { accept, repo, stop } = user({ repo: withConfig("a: b") });
    expect(await accept(TAX_PLAN)).toEqual(toPerson(/INCOMPLETE.*unknown key/));
    repo.write(WORK[0]);
    expect([await stop(), await stop()]).toEqual([toPerson(/INCOMPLETE.*unknown key/), ""]);
  });

  test("a broken config of the user's, which leaves the facts", async () => {
    const { configure, stopAfter } = await approved();
    configure("verify-on-stop: perhaps");
    expect(await stopAfter(WORK[0])).toMatchObject({ decision: "block", ...toPerson(/Use true or false/) });
  });

  test("an approval that cannot be kept, which still replaces the earlier one", async () => {
    const { accept, stopAfter } = await approved();
    expect(await accept("")).toEqual(toPerson(/INCOMPLETE.*will not be checked.*empty/));
    expect(await stopAfter(WORK[0])).toBe("");
  });

  test("an opening plan whose start nobody saw, once", async () => {
    const { openWith, stop } = user();
    await openWith(TAX_PLAN);
    expect([await stop(), await stop()]).toEqual([toPerson(/INCOMPLETE.*--base/), ""]);
  });

  test("but a stop with no plan says nothing, even with no home or repository", async () => {
    expect(await user({ env: { HOME: "" } }).stop({ cwd: tempFolder(), transcript_path: "gone" })).toBe("");
  });
});

test("a finished plan is not held against a later change, and stands for no plan that is required", async () => {
  const { repo, stopAfter, verify } = await approved({ repo: withConfig("require-plan: src") });
  await stopAfter(ALL_WORK);
  repo.commit();
  repo.branch().write({ "src/other.js": "export {};\n" });
  expect((await verify("--base", "main")).report.reviews.map(({ plan }) => plan)).toEqual(["(no plan)"]);
  expect((await verify()).report.verdict).toBe("NO-GO");
});
