const SEVERITIES = ["BLOCKER", "MAJOR", "MINOR"];

export const share = (part, whole) =>
  `${part} of ${whole} (${whole ? ((100 * part) / whole).toFixed(1) : 0}%)`;
const distinct = (items) => [...new Set(items)].sort();
const planOf = ({ repo, path }) => `${repo} ${path}`;
const describe = (run, { severity, line, title }) => `${severity} ${planOf(run)}:${line} ${title}`;

export function printVerdicts(runs) {
  console.log("Verdicts");
  for (const verdict of distinct(runs.map((run) => run.verdict))) {
    console.log(`  ${verdict}: ${share(runs.filter((run) => run.verdict === verdict).length, runs.length)}`);
  }
  for (const run of runs.filter(({ problem }) => problem)) console.log(`  ${planOf(run)}: ${run.problem}`);

  const findings = runs.flatMap((run) => run.findings);
  console.log(`Findings (${SEVERITIES.join(" / ")})`);
  for (const rule of distinct(findings.map((finding) => finding.rule))) {
    const counts = SEVERITIES.map(
      (severity) => findings.filter((f) => f.rule === rule && f.severity === severity).length,
    );
    console.log(`  ${rule}: ${counts.join(" / ")}`);
  }
  const total = (state) => `${runs.reduce((sum, run) => sum + (run.references?.[state] ?? 0), 0)} ${state}`;
  console.log(`References: ${["confirmed", "refuted", "unchecked"].map(total).join(", ")}`);
}

export function printRecall(runs) {
  const plants = runs.flatMap((run) => run.plants);
  if (plants.length > 0) console.log("Planted errors reported");
  for (const kind of distinct(plants.map((plant) => plant.kind))) {
    const own = plants.filter((plant) => plant.kind === kind);
    const found = own.filter(({ severity }) => severity);
    const serious = found.filter(({ severity }) => severity !== "MINOR");
    console.log(`  ${kind}: ${share(found.length, own.length)}, ${serious.length} as MAJOR or BLOCKER`);
  }
}

export function printLabels(title, rows, runs) {
  console.log(title);
  for (const row of rows) {
    const run = runs.find((candidate) => planOf(candidate) === planOf(row));
    const finding = run?.findings.find(({ subject }) => subject === row.reference);
    console.log(
      `  ${run ? (finding?.severity ?? "no finding") : "not in the manifest"}: ${row.repo} ${row.reference}`,
    );
  }
}

export function printChanges(earlier, runs) {
  const lines = (all) => new Set(all.flatMap((run) => run.findings.map((finding) => describe(run, finding))));
  const [before, after] = [lines(earlier), lines(runs)];
  console.log("Changes since the earlier run");
  for (const line of before) if (!after.has(line)) console.log(`  - ${line}`);
  for (const line of after) if (!before.has(line)) console.log(`  + ${line}`);
}
