// Measures the built bundles against floors that are measured in the same run. docs/speed.md has the method.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { readRows } from "./manifest.js";
import { corpus, largeRepository } from "./speed/fact-check.js";
import { growth } from "./speed/growth.js";
import { hook } from "./speed/hook.js";
import { noPlan } from "./speed/no-plan.js";
import { replay } from "./speed/replay.js";
import { git } from "./speed/repository.js";

const USAGE = `Usage: npm run bench -- [MANIFEST CLONES] [options]
  MANIFEST CLONES  also time real plans, given as for bench:corpus
  --quick          leave out the repository of 500,000 files
  --keep DIR       build the repositories there, and use them again
  --rounds N       runs of each command, of which the median counts (default 5)`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    quick: { type: "boolean" },
    keep: { type: "string" },
    rounds: { type: "string", default: "5" },
    help: { type: "boolean" },
  },
});
const [manifest, clones] = positionals;
if (values.help || (manifest && !clones) || !(values.rounds >= 1)) {
  console.error(USAGE);
  process.exit(values.help ? 0 : 2);
}

const folder = values.keep ? resolve(values.keep) : mkdtempSync(join(tmpdir(), "plangate-bench-"));
mkdirSync(folder, { recursive: true });
process.once("SIGINT", () => process.exit(130));
if (!values.keep) process.once("exit", () => rmSync(folder, { recursive: true, force: true }));

function print(name, measured, value, target) {
  const isMissed = target !== undefined && !(value <= target);
  const verdict = target === undefined ? "" : `at most ${target}: ${isMissed ? "MISSED" : "met"}`;
  console.log(`${name.padEnd(42)}${measured.padEnd(48)}${verdict}`.trimEnd());
  if (isMissed) process.exitCode = 1;
}

const report = {
  time: (name, ms, floor, floorName, target) =>
    print(
      name,
      `${(ms / floor).toFixed(1)} x ${floorName} (${ms.toFixed(0)} / ${floor.toFixed(0)} ms)`,
      ms / floor,
      target,
    ),
  amount: (name, value, unit, target) => print(name, `${value.toFixed(0)} ${unit}`, value, target),
};

console.log(`Node ${process.version}, ${git(folder, "--version")}, ${availableParallelism()} cores`);
const setup = {
  folder,
  rounds: Number(values.rounds),
  files: 50_000,
  largest: values.quick ? undefined : 500_000,
};
await noPlan(setup, report);
if (manifest) await corpus(readRows(manifest), clones, report);
else console.log("Real plans are not timed. Give MANIFEST and CLONES for that.");
await hook(setup, report);
await growth(setup, report);
await replay(setup, report);
await largeRepository(setup, report);
