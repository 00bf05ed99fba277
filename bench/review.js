// Has the configured models review plans whose defects are known. docs/accuracy.md describes the method.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import pLimit from "p-limit";
import { parse, stringify } from "yaml";
import { Clone } from "./clone.js";
import { readRows } from "./manifest.js";
import { pairUp } from "./match.js";

const USAGE = `Usage: npm run bench:review -- MANIFEST CLONES [options]
Needs ANTHROPIC_API_KEY, OPENAI_API_KEY or a named model, and spends tokens.
  --model PROVIDER/NAME, --base-url URL, --depth DEPTH, --config FILE   as for plangate review
  --only with|without  run only with the brief, or only without it
  --baseline           also run the same model with a short prompt
  --verdicts FILE      review only the plans in FILE, and score their verdicts
  --out FILE           save the reviews

Each line of the manifest is a known defect: repo, path, commit, plan_line, severity, claim and evidence (a list of
path and line). Omit claim for a plan with none. Rows of --verdicts have repo, path, commit and verdict.`;
const PLANS_AT_ONCE = 4;

const text = { type: "string" };
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    model: { ...text, multiple: true },
    "base-url": text,
    depth: text,
    config: text,
    only: text,
    baseline: { type: "boolean" },
    verdicts: text,
    out: text,
  },
});
const [manifest, clones] = positionals;
const modes = ["with", "without"].filter((mode) => mode === (options.only ?? mode));
if (!manifest || !clones || modes.length === 0) stop(USAGE);
if (options.baseline) modes.push("baseline");

function stop(message) {
  console.error(message);
  process.exit(2);
}

const scratch = mkdtempSync(join(tmpdir(), "plangate-bench-"));
process.once("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** A config is always given, so that a repository's own changes nothing. */
function flagsFor(mode) {
  const config = {
    reviewers: [],
    dependencies: [],
    ...(options.config && parse(readFileSync(options.config, "utf8"))),
  };
  if (mode === "without") config.budget = { ...config.budget, "brief-tokens": 0 };
  writeFileSync(join(scratch, mode), stringify(config));
  const given = ["model", "base-url", "depth"].flatMap((name) =>
    [options[name] ?? []].flat().flatMap((value) => [`--${name}`, value]),
  );
  return ["--config", join(scratch, mode), ...given];
}

async function bundleBaseline() {
  const outfile = join(scratch, "baseline.mjs");
  await build({
    entryPoints: [fileURLToPath(new URL("baseline.js", import.meta.url))],
    ...{ outfile, bundle: true, platform: "node", format: "esm", loader: { ".md": "text" } },
    // Its CommonJS dependencies call require.
    banner: {
      js: 'const require = (await import("node:module")).createRequire(import.meta.url);',
    },
  });
  return outfile;
}

async function measure(labels, flags, program) {
  const [{ repo, path, commit, verdict: deserved }] = labels;
  const clone = new Clone(clones, repo);
  const started = performance.now();
  const { review, stderr } = await clone.plangate(
    "review",
    path,
    `${commit}^`,
    commit,
    ["--repo", clone.folder, ...flags],
    program,
  );
  if (!review) stop(stderr);
  if (review.coverage.every(({ role }) => !role)) stop(`No model reviewed ${path}.\n${USAGE}`);
  const defects = labels.filter(({ claim }) => claim);
  return {
    repo,
    review,
    deserved,
    defects,
    pairs: pairUp(defects, review.findings),
    seconds: (performance.now() - started) / 1000,
  };
}

const unmatchedOf = ({ review, pairs }) =>
  review.findings.filter((finding) => ![...pairs.values()].includes(finding));

function printPlan(run) {
  const { repo, review, deserved, defects, pairs } = run;
  const show = ({ severity, line, title }) => `${severity} line ${line}: ${JSON.stringify(title)}`;
  console.log(`\n${repo} ${review.plan}: ${review.verdict}${deserved ? `, labelled ${deserved}` : ""}`);
  for (const label of defects) {
    const finding = pairs.get(label);
    console.log(
      `  ${finding ? "found " : "missed"}    ${show({ ...label, line: label.plan_line, title: label.claim })}`,
    );
    if (finding) console.log(`      as    ${show(finding)}`);
  }
  for (const finding of unmatchedOf(run)) console.log(`  unmatched ${show(finding)}`);
  for (const finding of review.refuted) console.log(`  refuted   ${show(finding)}`);
  for (const { reason } of review.coverage)
    if (reason) console.log(`  unfinished: ${JSON.stringify(reason)}`);
}

function figuresOf(runs) {
  const total = (amountOf) => runs.reduce((sum, run) => sum + amountOf(run), 0);
  const used = (key) =>
    total(({ review }) => review.coverage.reduce((sum, { usage }) => sum + (usage ? usage[key] : 0), 0));
  const recall = (isCounted) =>
    `${total(({ pairs }) => [...pairs.keys()].filter(isCounted).length)} of ${total(({ defects }) => defects.filter(isCounted).length)}`;
  const share = (labels, isCounted) => {
    const own = runs.filter(({ deserved }) => labels.includes(deserved));
    return `${own.filter(({ review }) => isCounted(review.verdict)).length} of ${own.length}`;
  };
  return {
    ...(options.verdicts && {
      "NO-GO plans blocked": share(["NO-GO"], (verdict) => verdict === "NO-GO"),
      "other plans blocked": share(["GO", "GO-WITH-CHANGES"], (verdict) => verdict === "NO-GO"),
      "GO plans given a plain GO": share(["GO"], (verdict) => verdict === "GO"),
    }),
    recall: recall(() => true),
    "recall above MINOR": recall(({ severity }) => severity !== "MINOR"),
    "unmatched findings": total((run) => unmatchedOf(run).length),
    "unmatched blockers": total(
      (run) => unmatchedOf(run).filter(({ severity }) => severity === "BLOCKER").length,
    ),
    "dropped for their citations": total(({ review }) => review.dropped.length),
    "rejected by triage": total(({ review }) => review.refuted.length),
    "unfinished reviews": total(({ review }) => Number(review.coverage.some(({ finished }) => !finished))),
    turns: used("turns"),
    "input tokens": used("inputTokens"),
    "output tokens": used("outputTokens"),
    dollars: Number.isNaN(used("cost")) ? "unknown" : Number(used("cost").toFixed(2)),
    "seconds a plan": Math.round(total(({ seconds }) => seconds) / runs.length),
  };
}

const keyOf = ({ repo, path, commit }) => [repo, path, commit].join();
const plans = new Map(options.verdicts ? readRows(options.verdicts).map((row) => [keyOf(row), [row]]) : []);
for (const row of readRows(manifest))
  if (!options.verdicts || plans.has(keyOf(row)))
    plans.set(keyOf(row), [...(plans.get(keyOf(row)) ?? []), row]);
if (plans.size === 0) stop(`${manifest} has no rows.`);

const saved = {};
const table = {};
for (const mode of modes) {
  const flags = flagsFor(mode);
  const name = mode === "baseline" ? "short prompt" : `${mode} the brief`;
  const program = mode === "baseline" ? await bundleBaseline() : undefined;
  const runs = await pLimit(PLANS_AT_ONCE).map(plans.values(), (labels) => measure(labels, flags, program));
  console.log(`\n# ${name}`);
  runs.forEach(printPlan);
  for (const [row, figure] of Object.entries(figuresOf(runs))) table[row] = { ...table[row], [name]: figure };
  saved[mode] = runs.map(({ repo, review, seconds }) => ({ repo, seconds, ...review }));
  if (options.out) writeFileSync(options.out, JSON.stringify(saved, null, 1));
}
console.table(table);
if (Object.values(table["unfinished reviews"]).some(Boolean)) process.exitCode = 1;
