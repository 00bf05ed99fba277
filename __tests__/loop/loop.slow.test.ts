// Agents and models are scripted: this proves the wiring, and nothing of the quality of their work.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { agent, survivorsAmong, until } from "../support/agent.ts";
import { recheckAll } from "../support/bot.ts";
import { fakeClock } from "../support/clock.ts";
import { ALL_WORK, DONE, PLAN, RETRY_MISSING, TAX_PLAN, ticked, WORK } from "../support/implementation.ts";
import { expectResumable, filesOn, GOOD, HAS_TAX, loop, PLANNED, SHORT_PLAN, shop } from "../support/loop.ts";
import { judge, rule, scriptedModel, submit } from "../support/model-server.ts";
import { PHANTOM_PLAN, tempFolder } from "../support/repo.ts";
import { ACCEPT, BLOCKER } from "../support/review.ts";
import { cli, HAS_NO_SIGNALS } from "../support/run.ts";

describe.concurrent("from a task", () => {
  test("through a NO-GO plan, a revision, failing tests and a missed step, to a pass", async () => {
    const hasRetry = ({ history }) => history[0].content.split("</untrusted")[0].includes("src/retry.js");
    const isTaxed = ({ raw }) => raw.includes("=== src/retry.js");
    const { adapter, requests, setups } = scriptedModel({
      critic: [(request) => (hasRetry(request) ? submit() : submit(BLOCKER))],
      refuter: [ACCEPT],
      rechecker: [recheckAll("fixed", { kind: "plan", text: "to add the tax too" })],
      verifier: [(request) => judge(isTaxed(request) ? DONE : { ...DONE, 3: RETRY_MISSING })(request)],
      "code refuter": [rule("accept", "It is so.", ...RETRY_MISSING.evidence)],
    });
    const planner = agent(
      { print: SHORT_PLAN },
      { write: { PLAN: TAX_PLAN }, print: "1. I added a step.\n" },
    );
    const commit = "git -c user.name=a -c user.email=a@localhost commit -am BOAST";
    const coder = agent(
      { write: WORK[1], run: commit, print: "BOAST" },
      { write: WORK[0], print: "BOAST" },
      { write: WORK[2] },
    );
    const tester = agent({ write: { "test/tax.test.js": "1\n" } });
    const repo = shop({});
    const agents = ["--planner", planner.command, "--coder", coder.command, "--tester", tester.command];
    const run = await loop(repo, ["Add tax", ...agents, "--test", HAS_TAX, ...setups.compatible.args], {
      adapter,
    });

    expect([run.ending, run.report.reviews.map(({ verdict }) => verdict)]).toEqual([
      [0, "passed"],
      ["GO", "GO"],
    ]);
    expect(planner.prompts()).toEqual([
      expect.stringContaining("Add tax"),
      expect.stringContaining(BLOCKER.title),
    ]);
    expect(coder.prompts()).toEqual([
      expect.stringMatching(/do not re-plan.*to add the tax too/s),
      expect.stringMatching(/The tests failed.*ENOENT/s),
      expect.stringMatching(/Step 3 is not done.*Retries pay no tax/s),
    ]);
    expect([tester.calls().length, requests.filter(({ role }) => role === "verifier").length]).toEqual([
      1, 2,
    ]);
    expect(requests.filter(({ raw }) => raw.includes("BOAST"))).toEqual([]);
    expect(["plans/add-tax.md", "src/retry.js", "test/tax.test.js"].map(repo.onBranch)).toEqual([
      TAX_PLAN,
      WORK[2]["src/retry.js"],
      "1\n",
    ]);
    expect(readdirSync(run.report.loop.folder).join(" ")).toMatch(
      /planner-prompt.*plan-review.*coder-output.*test-output.*implementation-review/,
    );
    expect([existsSync(coder.calls()[0].cwd), repo.git("worktree", "list").split("\n").length]).toEqual([
      false,
      1,
    ]);
    repo.expectUntouched();
  });

  test("that holds quotes and $(…) stays text", async () => {
    const trap = join(tempFolder(), "sprung");
    const task = `-x Say "it's" $(touch ${trap}) \`touch ${trap}\`; touch ${trap} ../../x\n::error::no`;
    const planner = agent({ print: `Here it is:\n\n\`\`\`markdown\n${TAX_PLAN}\`\`\`\n` });
    const repo = shop({});
    const args = [
      "loop",
      "--planner",
      planner.command,
      "--coder",
      agent({ write: ALL_WORK }).command,
      "--",
      task,
    ];
    const run = await cli(repo, args);
    expect([run.code, existsSync(trap), planner.prompts()[0].includes(task)]).toEqual([0, false, true]);
    expect([repo.loopBranch(), repo.onBranch("plans/x-say-it-s-touch.md")]).toEqual([
      expect.stringMatching(/^plangate\/x-say-it-s-touch-\w+$/),
      TAX_PLAN,
    ]);
  });

  test("phases run in order, each reviewed against the code of those before it", async () => {
    const second = "1. Modify `src/checkout.js` to call the existing `withTax()`.\n";
    const planner = agent({
      write: { "plans/tax-10.md": second, "plans/tax-2.md": "1. Create `src/tax.js`.\n" },
    });
    const coder = agent({ write: WORK[0] }, { write: WORK[1] });
    const run = await loop(shop({}), ["Tax", "--planner", planner.command, "--coder", coder.command]);
    expect(run.report.reviews.map(({ kind, plan, verdict }) => `${kind} ${plan} ${verdict}`)).toEqual(
      ["2", "10"].flatMap((n) => [`plan plans/tax-${n}.md GO`, `implementation plans/tax-${n}.md GO`]),
    );
    expect(coder.prompts()[1]).toContain("phase 2 of 2");
  });
});

describe.concurrent("from a plan, with no key", () => {
  test("it works from facts and tests alone, and says so", async () => {
    const coder = agent(
      { write: { ...WORK[0], ...WORK[1] }, leave: true },
      { write: { ...WORK[2], PLAN: ticked(1, 2, 3) } },
    );
    const repo = shop({ [PLAN]: TAX_PLAN.replace("src/retry", "src/rerty") });
    const tests = agent({ write: { "coverage.out": "1\n" } });
    const run = await cli(repo, ["loop", PLAN, "--coder", coder.command, "--test", tests.command]);
    expect([run.code, repo.onBranch(PLAN)]).toEqual([0, TAX_PLAN]);
    expect(run.stdout).toMatch(/^Passed\..*works from facts and tests alone/ms);
    expect(coder.prompts()[1]).toContain("Step 3 is claimed, but has no trace");
    expect(repo.git("diff", "--name-only", "main", repo.loopBranch()).split("\n")).toEqual([
      PLAN,
      "src/checkout.js",
      "src/retry.js",
      "src/tax.js",
    ]);
    expect(repo.git("log", "-1", "--format=%(trailers:key=Plan)", repo.loopBranch())).toBe(`Plan: ${PLAN}`);
    expect(await survivorsAmong(coder.calls()[0].pids)).toEqual([]);
    repo.expectUntouched();
  });

  test.each([
    ["failing tests", { write: ALL_WORK }, ["--test", "exit 1", "--fail-on", "never"], "The tests failed"],
    ["a missed step", { write: { ...WORK[1], ...WORK[2] } }, [], "`src/tax.js` was not created"],
    ["no work", {}, [], "Nothing was changed"],
    ["an edited plan", { write: { ...ALL_WORK, PLAN: SHORT_PLAN } }, [], "The coder edited the locked plan"],
  ])("three rounds of %s never approve", async (_, turn, args, reason) => {
    const [coder, repo] = [agent(turn), shop()];
    const run = await cli(repo, ["loop", PLAN, "--coder", coder.command, ...args]);
    expect([run.code, coder.calls().length, repo.onBranch(PLAN)]).toEqual([1, 3, TAX_PLAN]);
    expect(run.stdout).toMatch(/^Not approved: the code has not passed after 3 rounds/m);
    expect(run.stdout).toContain(reason);
    repo.expectUntouched();
  });

  test("a plan that stays NO-GO reaches no coder, until a person dismisses the finding", async () => {
    const [planner, coder] = [
      agent({ print: "1. It is fine.\n" }),
      agent({ write: { "src/cart.js": "1\n" } }),
    ];
    const repo = shop({ [PLAN]: PHANTOM_PLAN });
    const run = await loop(repo, [PLAN, "--planner", planner.command, "--coder", coder.command]);
    expect([run.ending, run.report.verdict, planner.calls().length, coder.calls()]).toEqual([
      [1, "failed"],
      "NO-GO",
      2,
      [],
    ]);
    await cli(repo, [
      "dismiss",
      run.report.reviews[0].findings[0].id,
      "--ledger",
      `${run.report.loop.folder}/ledger`,
      "--reason",
      "Known",
    ]);
    expect((await loop(repo, ["--resume"])).ending).toEqual([0, "passed"]);
  });

  test("a coder that commits an edit of the plan on another branch is caught, and its work kept", async () => {
    const run =
      "git checkout -q -b mine && git add -A && git -c user.name=a -c user.email=a@localhost commit -qm Mine";
    const [coder, repo] = [agent({ write: { ...ALL_WORK, PLAN: SHORT_PLAN }, run }, {}), shop()];
    const { ending, report } = await loop(repo, [PLAN, "--coder", coder.command]);
    expect([ending, repo.onBranch(PLAN), repo.onBranch("src/tax.js")]).toEqual([
      [0, "passed"],
      TAX_PLAN,
      WORK[0]["src/tax.js"],
    ]);
    expect([coder.prompts()[1], report.notices.at(-1)]).toEqual([
      expect.stringContaining("was edited, and is put back"),
      expect.stringContaining("edited the locked plan"),
    ]);
  });
});

describe.concurrent.skipIf(HAS_NO_SIGNALS)(
  "however it ends, the work is kept, no process is left, and --resume carries on",
  () => {
    test("a hung command", () =>
      expectResumable({ hang: "detached" }, 2, async (repo, args, coder) => {
        const clock = fakeClock();
        until(() => coder.calls().length > 0).then(() => clock.advance(0.1 * 60_000));
        const run = await loop(repo, [...args, "--timeout", "0.1"], { clock });
        expect(clock.timeouts).toEqual([6000]);
        return run;
      }));

    test("a crashed command", () =>
      expectResumable({ exit: 9, leave: true }, 2, (repo, args) => loop(repo, args)));

    test("a model that fails", async () => {
      const scripts = { critic: [submit()], verifier: [{ status: 400, message: "no credit" }] };
      const { adapter, setups } = scriptedModel(scripts);
      const [coder, repo] = [agent({ write: ALL_WORK }), shop()];
      const run = await loop(repo, [PLAN, "--coder", coder.command, ...setups.compatible.args], { adapter });
      expect([run.ending, run.report.verdict]).toEqual([[2, "stopped"], "INCOMPLETE"]);
      scripts.verifier = [judge(DONE)];
      expect([(await loop(repo, ["--resume"], { adapter })).ending, coder.calls().length]).toEqual([
        [0, "passed"],
        1,
      ]);
    });
  },
);

describe.concurrent("a command that oversteps", () => {
  test("tests and reviewers leave nothing on the branch", async () => {
    const steps = Object.keys(DONE).map((id) => ({ id, opened: PLANNED }));
    const reviewer = agent(
      { write: { "history.md": "1\n" }, print: JSON.stringify({ steps, findings: [] }) },
      {
        write: { "history.md": "2\n" },
        print: JSON.stringify({
          steps: Object.entries(DONE).map(([id, ruling]) => ({ id, ...ruling })),
          findings: [],
        }),
      },
    );
    const repo = shop();
    const run = await loop(repo, [
      PLAN,
      "--coder",
      GOOD(),
      "--test",
      "git init -q fixture",
      "--model",
      `command/${reviewer.command}`,
    ]);
    expect([run.ending, reviewer.calls().length, filesOn(repo)]).toEqual([[0, "passed"], 2, PLANNED]);
  });

  test("a planner's code is set aside, and its edit of a later phase is kept", async () => {
    const later = "1. Create `src/vat.js`.\n";
    const planner = agent({ write: { PLAN: TAX_PLAN, "plans/vat.md": later, "src/extra.js": "1\n" } });
    const coder = agent({ write: ALL_WORK }, { write: { "src/vat.js": "1\n" } });
    const repo = shop({ [PLAN]: PHANTOM_PLAN, "plans/vat.md": "1. Do it.\n" });
    const { ending, report } = await loop(repo, [
      "plans",
      "--planner",
      planner.command,
      "--coder",
      coder.command,
    ]);
    expect([ending, coder.calls().length, repo.onBranch("plans/vat.md")]).toEqual([[0, "passed"], 2, later]);
    expect(filesOn(repo)).not.toContain("src/extra.js");
    expect(readFileSync(/are in (.*patch)/.exec(report.notices.join())[1], "utf8")).toContain("src/extra.js");
  });

  test("a coder's reset does not lose an earlier phase", async () => {
    const coder = agent(
      { write: ALL_WORK },
      { run: "git reset --hard HEAD~1", write: { "src/vat.js": "1\n" } },
    );
    const repo = shop({ [PLAN]: TAX_PLAN, "plans/vat.md": "1. Create `src/vat.js`.\n" });
    const { ending } = await loop(repo, [PLAN, "plans/vat.md", "--coder", coder.command]);
    expect([ending, ["src/tax.js", "src/vat.js"].map(repo.onBranch)]).toEqual([
      [0, "passed"],
      [WORK[0]["src/tax.js"], "1\n"],
    ]);
  });

  test("a coder cannot pass by deleting the tester's test", async () => {
    const coder = agent({ write: ALL_WORK }, { run: "git rm -q t.sh" });
    const args = [
      "--tester",
      agent({ write: { "t.sh": "exit 1\n" } }).command,
      "--test",
      "test ! -f t.sh || sh t.sh",
    ];
    expect((await loop(shop(), [PLAN, "--coder", coder.command, ...args])).ending).toEqual([1, "failed"]);
  });

  test("planned files that git ignores are not lost", async () => {
    const repo = shop({ [PLAN]: "1. Create `lib/tax.js`.\n2. Create `lib/secrets.json`.\n" });
    const coder = agent({ write: { ".gitignore": "lib\n", "lib/tax.js": "1\n", "lib/secrets.json": "{}" } });
    const { ending } = await loop(repo, [PLAN, "--coder", coder.command]);
    expect([ending, filesOn(repo)]).toEqual([
      [0, "passed"],
      [".gitignore", "lib/tax.js", PLAN],
    ]);
    expect(existsSync(join(coder.calls()[0].cwd, "lib/secrets.json"))).toBe(true);
  });

  test("a nested repository stops the run before anything can remove it", async () => {
    const [coder, repo] = [
      agent({ write: { ...ALL_WORK, "web/app.js": "1\n" }, run: "git init -q web" }),
      shop(),
    ];
    const { report } = await loop(repo, [PLAN, "--coder", coder.command, "--test", HAS_TAX]);
    expect(report.loop.reason).toContain("web/ is a git repository of its own");
    rmSync(join(report.loop.worktree, "web/.git"), { recursive: true });
    expect([(await loop(repo, ["--resume"])).ending, repo.onBranch("web/app.js")]).toEqual([
      [0, "passed"],
      "1\n",
    ]);
  });
});

describe.concurrent("after the rounds have run out", () => {
  async function failed() {
    const repo = shop();
    const { report } = await loop(repo, [
      PLAN,
      "--coder",
      agent({ write: { ...WORK[0], ...WORK[1] } }).command,
      "--rounds",
      "1",
    ]);
    expect(report.loop.outcome).toBe("failed");
    return { repo, worktree: report.loop.worktree };
  }

  test("resuming gives the coder as many again", async () => {
    const { repo } = await failed();
    const run = await cli(repo, ["loop", "--resume", "--coder", agent({ write: WORK[2] }).command]);
    expect([run.code, run.stdout]).toEqual([
      0,
      expect.stringContaining(`move your uncommitted ${PLAN} away, then: git merge`),
    ]);
  });

  test("a person may change the locked plan, which is reviewed again, and so is all its code", async () => {
    const { repo, worktree } = await failed();
    writeFileSync(join(worktree, PLAN), SHORT_PLAN);
    const { ending, report } = await loop(repo, ["--resume"]);
    expect([ending, repo.onBranch(PLAN)]).toEqual([[0, "passed"], SHORT_PLAN]);
    expect(report.reviews.map(({ verdict, steps }) => [verdict, steps?.map(({ status }) => status)])).toEqual(
      [
        ["GO", undefined],
        ["GO", ["done", "done"]],
      ],
    );
  });
});

describe.concurrent("--approve", () => {
  const typing = (text) => ({ stdin: text });

  test("asks after the plan and before the end, and a no is not forgotten", async () => {
    const [coder, repo] = [agent({ write: ALL_WORK }), shop()];
    expect((await loop(repo, [PLAN, "--coder", coder.command, "--approve"], typing("n\n"))).ending).toEqual([
      2,
      "paused",
    ]);
    expect([(await loop(repo, ["--resume"], typing("no\n"))).ending, coder.calls()]).toEqual([
      [2, "paused"],
      [],
    ]);
    const run = await loop(repo, ["--resume"], typing("y\r\nYes\r\n"));
    expect([run.ending, run.stderr.match(/Approve the \w+/g)]).toEqual([
      [0, "passed"],
      ["Approve the plan", "Approve the work"],
    ]);
  });

  test("with nobody to answer, each resume approves, and an edit meanwhile is reviewed", async () => {
    const [coder, repo] = [agent({ write: ALL_WORK }), shop()];
    const { worktree } = (await loop(repo, [PLAN, "--coder", coder.command, "--approve"])).report.loop;
    const resumed = async () => [(await loop(repo, ["--resume"])).ending[1], coder.calls().length];
    writeFileSync(join(worktree, PLAN), PHANTOM_PLAN);
    expect(await resumed()).toEqual(["failed", 0]);
    writeFileSync(join(worktree, PLAN), TAX_PLAN);
    expect([await resumed(), await resumed(), await resumed()]).toEqual([
      ["paused", 0],
      ["paused", 1],
      ["passed", 1],
    ]);
  });
});
