// Runs the built CLI over real plans. docs/accuracy.md describes the method.
import { readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import pLimit from "p-limit";
import { Clone } from "./clone.js";
import { measureImplementation, printImplementations } from "./implementations.js";
import { readRows } from "./manifest.js";
import { pickerFor, plantErrors } from "./plant.js";
import { plantNames } from "./plant-names.js";
import { printChanges, printLabels, printRecall, printVerdicts } from "./summary.js";

const USAGE = `Usage: npm run bench:corpus -- MANIFEST CLONES [options]
  --out FILE              save this run
  --against FILE          show what changed since a saved run
  --true-errors FILE      references that must be reported
  --false-alarms FILE     references that must not block
  --implementations FILE  ranges to verify against their plans
  --seed TEXT             chooses which errors are planted (default 1)
  --everywhere            corrupt every mention of a name (a line citation still only once)
  --no-plant              skip the planted errors

Rows of --implementations have repo, path, base, head and plan_commit. Those of --true-errors and --false-alarms
have repo, path and reference. Clones lie at owner/name, owner+name or name.`;

const text = { type: "string" };
const flag = { type: "boolean" };
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    out: text,
    against: text,
    "true-errors": text,
    "false-alarms": text,
    implementations: text,
    seed: text,
    everywhere: flag,
    "no-plant": flag,
  },
});
const [manifest, clones] = positionals;
if (!manifest || !clones) {
  console.error(USAGE);
  process.exit(2);
}

async function measure(row) {
  const clone = new Clone(clones, row.repo);
  const run = { ...row, ...(await clone.check(row.path, row.parent, row.commit)), plants: [] };
  if (options["no-plant"]) return run;

  const how = { pick: pickerFor(options.seed ?? "1", row), everywhere: options.everywhere };
  for (const { text, plants } of [
    await plantErrors(clone, row, how),
    ...(await plantNames(clone, row, how)),
  ]) {
    if (plants.length === 0) continue;
    const { findings } = await clone.checkRewritten(row, text);
    const severityOf = ({ trace }) => findings.find(({ title }) => title.includes(trace))?.severity;
    run.plants.push(...plants.map((plant) => ({ ...plant, severity: severityOf(plant) })));
  }
  return run;
}

// A manifest's row is a plan or, if it has a range, an implementation.
const rows = [manifest, options.implementations].flatMap((path) => (path ? readRows(path) : []));
const limit = pLimit(availableParallelism());
const runs = await limit.map(
  rows.filter(({ head }) => !head),
  measure,
);
const ranges = await limit.map(
  rows.filter(({ head }) => head),
  (row) => measureImplementation(new Clone(clones, row.repo), row, !options["no-plant"]),
);
const earlier = options.against && JSON.parse(readFileSync(options.against, "utf8"));
if (options.out) writeFileSync(options.out, JSON.stringify(runs, null, 1));

if (runs.length > 0) printVerdicts(runs);
printRecall(runs);
for (const name of ["true-errors", "false-alarms"])
  if (options[name]) printLabels(name, readRows(options[name]), runs);
if (earlier) printChanges(earlier, runs);
if (ranges.length > 0) printImplementations(ranges);
if ([...runs, ...ranges].some(({ problem }) => problem)) process.exitCode = 1;
