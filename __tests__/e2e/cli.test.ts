// The built dist/cli.js, for what only a process of its own can show.
import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { storedIn } from "../support/ledger.ts";
import { CLOUDS, PROVIDERS, startModelServer, submit } from "../support/model-server.ts";
import { createRepo, PHANTOM_PLAN, SOUND_PLAN, tempFolder } from "../support/repo.ts";
import { TRUE } from "../support/review.ts";
import { HAS_NO_SIGNALS, PROJECT, runBundle, withReport } from "../support/run.ts";

const withPlan = (plan, files = {}) => createRepo().write({ "plans/tax.md": plan, ...files });
const builtCli = (repo, args, env, onStart) => runBundle("cli.js", args, repo.dir, env, onStart);
const builtCliJson = async (repo, args, env) =>
  withReport(await builtCli(repo, [...args, "--format", "json"], env));

test("the README's command shows a NO-GO with its evidence", async () => {
  const args = readFileSync(`${PROJECT}README.md`, "utf8")
    .match(/^node dist\/cli\.js (.*?)\s+#/m)[1]
    .split(" ");
  const run = await builtCli({ dir: PROJECT }, args);
  expect(run.code).toBe(1);
  expect(run.stdout).toMatch(
    /^NO-GO: `\w+` does not exist.*The plan says:.*Searched: .*is in no code.*MAJOR.*retry\.js says:/s,
  );
});

test.concurrent.each([
  [SOUND_PLAN, [], { code: 0, stdout: expect.stringMatching(/^GO/), stderr: "" }],
  [PHANTOM_PLAN, [], { code: 1, stdout: expect.stringMatching(/^NO-GO/), stderr: "" }],
  [
    SOUND_PLAN,
    ["--repo", "gone"],
    { code: 2, stdout: "", stderr: expect.stringMatching(/^plangate: gone is not a folder/) },
  ],
])(
  "the result goes to stdout, an error to stderr, and the gate to the exit code (%#)",
  async (plan, args, run) => {
    expect(await builtCli(withPlan(plan), ["check", ...args])).toEqual(run);
  },
);

test("a reader that closes the pipe early changes neither the exit code nor stderr", async () => {
  const run = await builtCli(withPlan(PHANTOM_PLAN), ["check"], {}, (child) => child.stdout.destroy());
  expect([run.code, run.stderr]).toEqual([1, ""]);
});

const ledgerOf = (repo) => storedIn(readFileSync(`${repo.dir}/.git/ledger`, "utf8"));

test("a closed stderr changes neither the exit code nor the ledger", async () => {
  const { env } = (await startModelServer([submit()])).setups.openai;
  const repo = withPlan(SOUND_PLAN);
  const run = await builtCli(repo, ["review", "--ledger", ".git/ledger"], env, (child) =>
    child.stderr.destroy(),
  );
  expect([run.code, ledgerOf(repo).plans.length]).toEqual([0, 1]);
});

test("processes that save one ledger at once lose nothing", async () => {
  const repo = withPlan([1, 2, 3, 4].map((n) => `${n}. Modify \`src/gone${n}.js\`.`).join("\n"));
  const ledger = ["--ledger", ".git/ledger"];
  const ids = (await builtCliJson(repo, ["check", ...ledger])).review.findings.map(({ id }) => id);
  await Promise.all(ids.map((id) => builtCli(repo, ["dismiss", id, ...ledger, "--reason", "Generated"])));
  expect([
    ids.length,
    ledgerOf(repo)
      .dismissals.flatMap(({ ids }) => ids)
      .sort(),
  ]).toEqual([4, ids.sort()]);
});

test.skipIf(HAS_NO_SIGNALS).concurrent.each([
  ["SIGTERM", 143],
  ["SIGHUP", 129],
])("%s exits %i, and removes the scratch repository", async (signal, code) => {
  const running = [];
  const { setups } = await startModelServer([() => ({ hang: running[0].kill(signal) })]);
  const scratch = tempFolder();
  const env = { ...setups.openai.env, TMPDIR: scratch };
  const run = await builtCli(withPlan(SOUND_PLAN), ["review"], env, (child) => running.push(child));
  expect([run.code, readdirSync(scratch)]).toEqual([code, []]);
});

test.concurrent.each([...PROVIDERS, ...CLOUDS])("the bundle loads the SDK for %s", async (provider) => {
  const { args, env } = (await startModelServer([submit(TRUE)])).setups[provider];
  const { findings } = await builtCliJson(withPlan(SOUND_PLAN), ["review", ...args], env);
  expect(findings).toEqual(["MAJOR missed-caller"]);
});

test("the time budget runs out in real time", async () => {
  const { setups } = await startModelServer([{ hang: true }]);
  const repo = withPlan(SOUND_PLAN, { ".github/plangate.yml": "budget: { minutes: 0.01 }" });
  const { review } = await builtCliJson(repo, ["review"], setups.openai.env);
  expect(review.coverage[1].reason).toContain("0.01 minutes ran out");
});

describe.concurrent("where the plan and the code are", () => {
  test("uncommitted and untracked files count, and the repository is left as it was", async () => {
    const repo = withPlan("Modify `src/new.js`. Modify `src/retry.js`.", {
      "src/new.js": "x\n",
      "src/retry.js": null,
    });
    const state = () => [repo.git("status", "--porcelain"), repo.git("count-objects")];
    const before = state();
    const scratch = tempFolder();
    expect(
      (await builtCliJson(repo, ["check", "plans/tax.md"], { TMPDIR: scratch, TEMP: scratch })).findings,
    ).toEqual(["BLOCKER missing-file src/retry.js"]);
    expect([state(), readdirSync(scratch)]).toEqual([before, []]);
  });

  test("git's own settings and a hook's variables do not change the result", async () => {
    const repo = withPlan(SOUND_PLAN, { ".gitattributes": "*.js binary\n" });
    for (const [key, value] of [
      ["color.ui", "always"],
      ["grep.patternType", "fixed"],
      ["grep.column", "true"],
    ])
      repo.git("config", key, value);
    const run = await builtCliJson(repo, ["check", "plans/tax.md"], {
      GIT_DIR: ".git",
      GIT_INDEX_FILE: ".git/index",
    });
    expect([run.report.verdict, run.review.references.unchecked]).toEqual(["GO", 0]);
  });
});
