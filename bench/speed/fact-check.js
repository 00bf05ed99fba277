import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Clone } from "../clone.js";
import { BARE_NODE, DIST, inspect, median, run, timesOf } from "./measure.js";
import { faultsIn, MAX_PLAN_BYTES, padded, planOf } from "./plans.js";
import { buildRepository, git } from "./repository.js";

const PLAN = "plans/rounding.md";
const MAX_REFERENCES = 5000;

const check = (cwd, ...args) => ({ cwd, args: [`${DIST}cli.js`, "check", ...args, "--format", "json"] });
const asPullRequest = (cwd, branch) => check(cwd, "--base", "main", "--head", branch);
const oneSearch = (cwd) => ({ program: "git", cwd, args: ["grep", "-F", "-w", "-e", "absentWord", "main"] });

/** A fast run that finds the wrong things measures nothing. */
async function peakOf(command, verdict, findings) {
  const { stdout, stderr, megabytes } = await inspect(command);
  assert.ok(stdout, stderr);
  const [review] = JSON.parse(stdout).reviews;
  assert.deepEqual([review.verdict, review.findings.length], [verdict, findings]);
  return megabytes;
}

export async function largeRepository({ folder, files, rounds, largest }, report) {
  const repo = await buildRepository(folder, `files-${files}`, files, {
    sound: { [PLAN]: planOf(100, files, false) },
    hundred: { [PLAN]: planOf(100, files) },
    thousand: { [PLAN]: planOf(1000, files) },
    limit: { [PLAN]: padded(planOf(MAX_REFERENCES * 0.9, files), MAX_PLAN_BYTES) },
    "too-long": { [PLAN]: padded(planOf(100, files), MAX_PLAN_BYTES + 1) },
    "too-many": { [PLAN]: planOf(MAX_REFERENCES + 100, files) },
  });
  git(repo, "checkout", "--quiet", "--force", "hundred");
  // Git reads every file again that is as young as the index.
  await sleep(1000);
  git(repo, "status", "--short");
  const on = (branch) => asPullRequest(repo, branch);
  await peakOf(on("sound"), "GO", 0);
  const peak = await peakOf(on("hundred"), "NO-GO", faultsIn(100));
  await peakOf(on("thousand"), "NO-GO", faultsIn(1000));
  const limitPeak = await peakOf(on("limit"), "NO-GO", faultsIn(MAX_REFERENCES * 0.9));
  const refusalPeak = Math.max(
    await peakOf(on("too-long"), "INCOMPLETE", 0),
    await peakOf(on("too-many"), "INCOMPLETE", 0),
  );
  const branches = ["sound", "hundred", "thousand", "limit", "too-long", "too-many"];
  const ms = await timesOf(
    {
      node: BARE_NODE,
      grep: oneSearch(repo),
      onDisk: check(repo, PLAN),
      ...Object.fromEntries(branches.map((name) => [name, on(name)])),
    },
    rounds,
  );
  const floor = ms.node + ms.grep;
  const tree = `${files.toLocaleString("en-US")} files`;
  report.time(`100 true references, ${tree}`, ms.sound, floor, "the floor", 3);
  report.time(`100 references, 4 wrong, ${tree}`, ms.hundred, floor, "the floor", 3);
  report.amount("  peak memory", peak, "MB", 250);
  report.time("  the same in the working tree", ms.onDisk, floor, "the floor");
  report.time("1,000 references, 40 wrong", ms.thousand, ms.hundred, "100 references", 4);
  report.time("A plan of 1 MiB and 4,500 references", ms.limit, ms.hundred, "100 references", 10);
  report.amount("  peak memory", limitPeak, "MB", 400);
  report.time("Refusing one byte more", ms["too-long"], floor, "the floor", 1);
  report.time("Refusing 5,100 references", ms["too-many"], floor, "the floor", 3);
  report.amount("  peak memory of either", refusalPeak, "MB", 250);
  if (!largest) return;

  const huge = await buildRepository(folder, `files-${largest}`, largest, {
    hundred: { [PLAN]: planOf(100, largest) },
  });
  const hugePeak = await peakOf(asPullRequest(huge, "hundred"), "NO-GO", faultsIn(100));
  const pair = await timesOf(
    { small: on("hundred"), large: asPullRequest(huge, "hundred") },
    Math.min(rounds, 3),
  );
  const growth = largest / files;
  report.time(
    `100 references, 4 wrong, ${largest.toLocaleString("en-US")} files`,
    pair.large,
    pair.small,
    tree,
    growth,
  );
  report.amount("  peak memory", hugePeak, "MB", Math.round(peak * growth));
}

/** Each plan once after a warm-up, beside a bare start. */
export async function corpus(rows, clones, report) {
  const times = [];
  for (const { repo, path, parent, commit } of rows) {
    const command = check(new Clone(clones, repo).folder, path, "--base", parent, "--head", commit);
    assert.ok((await run(command)).stdout, `${repo} ${path} was not checked`);
    times.push(await timesOf({ node: BARE_NODE, plan: command }, 1));
  }
  const [plan, node] = ["plan", "node"].map((name) => median(times.map((time) => time[name])));
  report.time(`The median of ${rows.length} real plans`, plan, node, "a bare start", 8);
}
