import { spawn } from "node:child_process";
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { statesOf } from "../support/bot.ts";
import { storedIn } from "../support/ledger.ts";
import { call, scriptedModel, submit } from "../support/model-server.ts";
import { createRepo, PHANTOM_PLAN, SOUND_PLAN, tempFolder } from "../support/repo.ts";
import { TRUE } from "../support/review.ts";
import { cli, cliJson } from "../support/run.ts";

const LEDGER = ["--ledger", "review.ledger"];

test.concurrent("a ledger in the working tree saves the model call, and does not vouch for a phantom that it names", async () => {
  const repo = createRepo().write({ "plans/tax.md": PHANTOM_PLAN });
  const { adapter, setups, requests } = scriptedModel([
    { calls: [...call("glob", { pattern: "**" }).calls, ...call("read", { path: "src/cart.js" }).calls] },
    submit(TRUE),
  ]);
  const review = () => cliJson(repo, ["review", ...LEDGER], setups.openai.env, { adapter });
  const [first, second] = [await review(), await review()];
  expect([second.review.findings, second.code, requests.length]).toEqual([first.review.findings, 1, 3]);

  const dismissed = await cli(repo, [
    "dismiss",
    first.review.findings[0].id,
    ...LEDGER,
    "--reason",
    "A framework has it",
  ]);
  expect([dismissed.code, statesOf(await review())]).toEqual([0, ["MAJOR new", "BLOCKER dismissed"]]);
  repo.write({ "plans/tax.md": SOUND_PLAN });
  const { stdout } = await cli(repo, ["check", ...LEDGER]);
  expect(stdout).toMatch(
    /^GO-WITH-CHANGES.*MAJOR \(open\) The retry also charges.*does not exist \[\w+\] is fixed/s,
  );
});

test.concurrent.each([
  [["check", "--ledger", "package.json"], "is not a plangate ledger"],
  [["check", "--ledger", "gone/review.ledger"], "Cannot write the ledger"],
  [["dismiss", "abc123", "--reason", "No", "--ledger", "empty"], "has no finding abc123"],
])("%j is refused, and nothing is lost", async (args, message) => {
  const repo = createRepo().write({ empty: "" });
  const { code, stderr } = await cli(repo, args);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect([repo.git("diff"), readFileSync(join(repo.dir, "empty"), "utf8")]).toEqual(["", ""]);
});

test.concurrent("a dismissal holds in its own plan, also under a new name", async () => {
  const other = "Run the existing `migrate_schema()` first.\n";
  const repo = createRepo().write({ "plans/a.md": PHANTOM_PLAN, "plans/b.md": other });
  const check = async (...plans) => (await cliJson(repo, ["check", ...plans, ...LEDGER])).report.reviews;
  const dismiss = (...args) => cli(repo, ["dismiss", ...args, ...LEDGER, "--reason", "Generated"]);
  const [{ id }] = (await check("plans/a.md", "plans/b.md"))[0].findings;
  expect((await dismiss("plans/c.md", id)).stderr).toContain(`no finding ${id} in plans/c.md`);
  await dismiss("./plans/a.md", id);
  repo.write({ "plans/a.md": null, "plans/c.md": PHANTOM_PLAN });
  expect(await check("plans/c.md", "plans/b.md")).toMatchObject([{ verdict: "GO" }, { verdict: "NO-GO" }]);
});

test.concurrent("a dismissal and another review that reach the file during a review are kept", async () => {
  const repo = createRepo().write({ "plans/a.md": PHANTOM_PLAN, "plans/b.md": SOUND_PLAN });
  const [{ id }] = (await cliJson(repo, ["check", "plans/a.md", ...LEDGER])).review.findings;
  const meanwhile = async () => {
    await cli(repo, ["dismiss", id, ...LEDGER, "--reason", "Generated"]);
    const other = scriptedModel([submit(TRUE)]);
    await cli(repo, ["review", "plans/b.md", ...LEDGER], other.setups.openai.env, other);
    return submit();
  };
  const { adapter, setups } = scriptedModel([meanwhile]);
  await cli(repo, ["review", "plans/a.md", ...LEDGER], setups.openai.env, { adapter });
  const { report } = await cliJson(repo, ["check", "plans/a.md", "plans/b.md", ...LEDGER]);
  expect(report.reviews.map(({ verdict }) => verdict)).toEqual(["GO", "GO-WITH-CHANGES"]);
});

test.concurrent("a run that is stopped after 7 of 10 plans leaves the 7 to the next", async () => {
  const plans = Array.from({ length: 10 }, (_, n) => [`plans/${n}.md`, `${SOUND_PLAN}\nPart ${n}.\n`]);
  const repo = createRepo().write({ ...Object.fromEntries(plans), ".github/plangate.yml": "concurrency: 1" });
  const file = join(tempFolder(), "ledger");
  const seen = [];
  const { adapter, setups, requests } = scriptedModel([() => seen.push(readFileSync(file)) && submit()]);
  const review = () => cli(repo, ["review", "--ledger", file], setups.openai.env, { adapter });
  await review();
  writeFileSync(file, seen[7]);
  expect([(await review()).code, requests.length]).toEqual([0, 10 + 3]);
});

test
  .skipIf(process.platform === "win32")
  .concurrent("a symlink is written through, even to a new file", async () => {
    const repo = createRepo().write({ "plans/tax.md": PHANTOM_PLAN });
    const [link, file] = [join(repo.dir, LEDGER[1]), join(tempFolder(), "ledger")];
    symlinkSync(file, link);
    await cli(repo, ["check", ...LEDGER]);
    expect([lstatSync(link).isSymbolicLink(), storedIn(readFileSync(file, "utf8")).plans.length]).toEqual([
      true,
      1,
    ]);
  });

test.concurrent("the lock of a process that was killed is taken over", async () => {
  const folder = tempFolder();
  mkdirSync(join(folder, "ledger.plangate-lock"));
  utimesSync(join(folder, "ledger.plangate-lock"), 0, 0);
  const { code } = await cli(createRepo(), ["check", "--ledger", join(folder, "ledger")]);
  expect([code, readdirSync(folder)]).toEqual([0, ["ledger"]]);
});

test.concurrent("a lock that another process has is waited for", async () => {
  const lock = join(tempFolder(), "ledger.plangate-lock");
  mkdirSync(lock);
  const started = Date.now();
  spawn(process.execPath, ["-e", "setTimeout(() => fs.rmdirSync(process.argv[1]), 500)", lock]);
  const { code } = await cli(createRepo(), ["check", "--ledger", join(lock, "../ledger")]);
  expect([code, Date.now() - started >= 500]).toEqual([0, true]);
});

test
  .skipIf(process.platform === "win32")
  .concurrent("the file keeps its mode, whatever the umask", async () => {
    const file = join(tempFolder(), "ledger");
    writeFileSync(file, "");
    chmodSync(file, 0o666);
    await cli(createRepo().write({ "plans/tax.md": PHANTOM_PLAN }), ["check", "--ledger", file]);
    expect([lstatSync(file).mode & 0o777, storedIn(readFileSync(file, "utf8")).plans.length]).toEqual([
      0o666, 1,
    ]);
  });

test.concurrent("dismissing before any run has stored findings says how to store them", async () => {
  const { code, stderr } = await cli(createRepo(), [
    "dismiss",
    "3fa9c1",
    "--ledger",
    "none",
    "--reason",
    "No",
  ]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("First run check")]);
});

test.concurrent("the first line tells a waived finding from one that is still open", async () => {
  const plan = "1. Call the existing `migrate_schema()`.\n2. Run `npm run test:tax`.\n";
  const repo = createRepo().write({ "plans/tax.md": plan });
  const ledger = ["--ledger", ".git/ledger"];
  const { review } = await cliJson(repo, ["check", "plans/tax.md", ...ledger]);
  await cli(repo, ["dismiss", review.findings[0].id, ...ledger, "--reason", "It is elsewhere"]);
  const { stdout } = await cli(repo, ["check", "plans/tax.md", ...ledger]);
  expect(stdout).toMatch(/^GO-WITH-CHANGES.*`migrate_schema` does not exist; still open: .*test:tax/);
});
