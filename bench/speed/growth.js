import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { DIST, inspect } from "./measure.js";
import { MAX_PLAN_BYTES } from "./plans.js";
import { buildRepository, pathOf, sourceOf, symbolOf } from "./repository.js";

// How time and memory grow with the size of the input. The model is scripted, so this says nothing of a review.

const FILES = 5000;
const PLAN = "plans/rounding.md";
const SECONDS_A_REQUEST = 2;
const range = (length, item) => Array.from({ length }, (_, index) => item(index));

const plans = (amount) =>
  Object.fromEntries(range(amount, (index) => [`plans/${index}.md`, `Modify \`${pathOf(index)}\`.\n`]));

/** Each shares its first word with a twelfth of the repository's names. */
const missingSymbols = (amount) => ({
  [PLAN]: range(amount, (index) => `- Call the existing \`${symbolOf(index)}Twice()\`.\n`).join(""),
});

const changedFiles = (amount) => ({
  [PLAN]: `1. Modify \`${pathOf(0)}\`.\n`,
  ...Object.fromEntries(range(amount, (file) => [pathOf(file), `${sourceOf(file)}round(${file});\n`])),
});

/** A diff whose removed lines are in no file. */
function staleDiff() {
  const line = (index) =>
    `-  const ${symbolOf(index)}Gone = await earlier(${String(index).padStart(6, "0")});\n`;
  const lines = range(MAX_PLAN_BYTES / 80, line).join("");
  return { [PLAN]: `Modify \`${pathOf(0)}\`:\n\n\`\`\`diff\n${lines}\`\`\`\n`.padEnd(MAX_PLAN_BYTES) };
}

/** Reads the file that a step changes, then submits no finding and an account of every step. */
async function startModel() {
  const model = { delay: 0 };
  const server = createServer(async (request, response) => {
    const { messages, tools } = await json(request);
    const steps = [...messages[1].content.matchAll(/- id "(.*?)", line/g)].map(([, id]) => ({
      ...{ id, blocks: [] },
      ...{ status: "unverifiable", reason: "Scripted." },
    }));
    const [, path] = messages[1].content.match(/- id ".*; changes (\S+)/) ?? [];
    const [name, input] =
      path && messages.length === 2
        ? ["read", { ranges: [{ path }] }]
        : [tools.at(-1).function.name, { findings: [], steps, rulings: [] }];
    const answer = { name, arguments: JSON.stringify(input) };
    const message = { role: "assistant", tool_calls: [{ id: "1", type: "function", function: answer }] };
    await sleep(model.delay);
    response
      .writeHead(200, { "content-type": "application/json" })
      .end(JSON.stringify({ choices: [{ message, finish_reason: "tool_calls" }] }));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const flags = [
    "--model",
    "compatible/scripted",
    "--base-url",
    `http://127.0.0.1:${server.address().port}/v1`,
  ];
  return Object.assign(model, { flags });
}

export async function growth({ folder }, report) {
  const cwd = await buildRepository(folder, "growth", FILES, {
    "plans-1": plans(1),
    "plans-8": plans(8),
    "symbols-450": missingSymbols(450),
    "symbols-4500": missingSymbols(4500),
    "files-500": changedFiles(500),
    "files-5000": changedFiles(5000),
    diff: staleDiff(),
  });
  const model = await startModel();
  async function measure(branch, ...args) {
    const flags = ["--base", "main", "--head", branch, "--format", "json"];
    const outcome = await inspect({ cwd, args: [`${DIST}cli.js`, ...args, ...flags] });
    assert.ok(outcome.stdout, outcome.stderr);
    return { ...outcome, reviews: JSON.parse(outcome.stdout).reviews };
  }

  const [few, many] = [await measure("symbols-450", "check"), await measure("symbols-4500", "check")];
  assert.deepEqual(
    [few, many].map(({ reviews }) => reviews[0].findings.length),
    [450, 4500],
  );
  report.time("4,500 missing symbols, CPU", many.cpuMs, few.cpuMs, "450", 10);
  report.amount("  peak memory", many.megabytes, "MB", 400);

  const diff = await measure("diff", "check");
  assert.equal(diff.reviews[0].findings[0].rule, "stale-quote");
  report.amount("A stale diff of 1 MiB, peak memory", diff.megabytes, "MB", 400);

  const verify = (branch) => measure(branch, "verify", PLAN, ...model.flags);
  const [small, large] = [await verify("files-500"), await verify("files-5000")];
  assert.ok([small, large].every(({ reviews }) => reviews[0].coverage[1].usage.turns > 0));
  report.time("5,000 changed files with a model, CPU", large.cpuMs, small.cpuMs, "500", 10);

  model.delay = SECONDS_A_REQUEST * 1000;
  const review = (branch) => measure(branch, "review", ...model.flags);
  const [one, eight] = [await review("plans-1"), await review("plans-8")];
  assert.deepEqual(
    eight.reviews.map(({ verdict }) => verdict),
    range(8, () => "GO"),
  );
  report.time(`8 plans, ${SECONDS_A_REQUEST} s a request`, eight.ms, one.ms, "one plan", 2.5);
}
