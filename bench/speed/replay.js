import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { DIST, inspect, run } from "./measure.js";
import { planOf } from "./plans.js";
import { buildRepository, git } from "./repository.js";

const FILES = 2000;
const PLANS = 100;
const REFERENCES = 20;

/** A branch on which each commit adds one plan. Every tenth plan has wrong references. */
function addHistory(cwd) {
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const commits = Array.from({ length: PLANS }, (_, index) => [
    `commit refs/heads/history\ncommitter bench <bench@localhost> ${index + 1} +0000\n${data("Plan")}`,
    index === 0 ? "from refs/heads/main\n" : "",
    `M 100644 inline plans/${index}.md\n${data(planOf(REFERENCES, FILES - index, index % 10 === 0))}`,
  ]);
  execFileSync("git", ["fast-import", "--quiet", "--force"], { cwd, input: commits.flat().join("") });
  return git(cwd, "rev-list", "--reverse", "main..history").split("\n");
}

export async function replay({ folder }, report) {
  const cwd = await buildRepository(folder, "replay", FILES, {});
  const commits = addHistory(cwd);
  const command = (...args) => ({ cwd, args: [`${DIST}cli.js`, ...args, "--format", "json"] });
  const findingsIn = ({ stdout }) =>
    JSON.parse(stdout).reviews.map(({ findings }) => findings.map(({ id, severity }) => [id, severity]));

  const checks = [];
  for (const [index, commit] of commits.entries())
    checks.push(await run(command("check", `plans/${index}.md`, "--base", `${commit}^`, "--head", commit)));
  const whole = await inspect(command("replay", "--head", "history", "--last", `${PLANS}`));
  assert.deepEqual(findingsIn(whole), checks.flatMap(findingsIn));
  const oneByOne = checks.reduce((sum, { ms }) => sum + ms, 0);
  report.time(`A replay of ${PLANS} plans`, whole.ms, oneByOne, "one by one", 1);
  report.amount("  peak memory", whole.megabytes, "MB", 400);

  const all = await inspect(command("check", "--all", "--head", "history"));
  assert.ok(findingsIn(all).length >= PLANS);
  report.time(`check --all on ${PLANS} plans`, all.ms, oneByOne, "one by one", 1);
  report.amount("  peak memory", all.megabytes, "MB", 400);
}
