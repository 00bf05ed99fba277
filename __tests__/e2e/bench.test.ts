import { writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { call, startModelServer, submit } from "../support/model-server.ts";
import { createRepo, SOUND_PLAN, tempFolder } from "../support/repo.ts";
import { finding, INVENTED, quote, TRUE } from "../support/review.ts";
import { runBundle } from "../support/run.ts";

const repo = createRepo();
const plan = {
  repo: `o/${basename(repo.dir)}`,
  path: "plans/tax.md",
  commit: repo.commit({ "plans/tax.md": SOUND_PLAN }),
};
const labels = [
  {
    severity: "MAJOR",
    claim: "Retried orders are charged with no tax",
    evidence: [{ path: "src/retry.js", line: 4 }],
  },
  { severity: "MINOR", claim: "Cents are rounded down", evidence: [] },
];
const manifest = join(tempFolder(), "findings.jsonl");
writeFileSync(
  manifest,
  labels.map((label) => JSON.stringify({ ...plan, plan_line: 4, ...label })).join("\n"),
);
const bench = (env, ...flags) =>
  runBundle("../bench/review.js", [manifest, dirname(repo.dir), ...flags], repo.dir, env);
const rowsIn = (stdout, ...names) =>
  names.map((name) =>
    stdout
      .match(new RegExp(`│ ${name} +│(.*)│(.*)│`))
      .slice(1)
      .map((cell) => cell.trim()),
  );

test("the review benchmark counts each run, with the brief and without", async () => {
  const other = finding("MINOR", "An empty cart is taxed", {
    evidence: [quote("src/cart.js", "items.reduce")],
  });
  const { setups } = await startModelServer([
    ({ last }) => (last.includes("not in the plan") ? submit(TRUE, other) : submit(INVENTED)),
  ]);
  const { code, stdout } = await bench(setups.openai.env);
  expect(code).toBe(0);
  expect(
    rowsIn(stdout, "recall", "unmatched findings", "dropped for their citations", "input tokens"),
  ).toEqual([
    ["'1 of 2'", "'0 of 2'"],
    ["1", "0"],
    ["0", "1"],
    ["200", "200"],
  ]);
});

test("it scores verdicts, and runs the short prompt beside plangate", async () => {
  const verdicts = join(tempFolder(), "verdicts.jsonl");
  writeFileSync(verdicts, JSON.stringify({ ...plan, verdict: "NO-GO" }));
  const { setups, requests } = await startModelServer({
    critic: [submit({ ...TRUE, severity: "BLOCKER" })],
    baseline: [
      call("grep", { pattern: "retryPayment" }),
      call("submit_review", { findings: [], verdict: "GO" }),
    ],
  });
  const { stdout } = await bench(setups.openai.env, "--verdicts", verdicts, "--baseline", "--only", "with");
  expect(rowsIn(stdout, "NO-GO plans blocked", "recall")).toEqual([
    ["'1 of 1'", "'0 of 1'"],
    ["'1 of 2'", "'0 of 2'"],
  ]);
  expect(requests.at(-1).results[0]).toContain("src/retry.js:3:");
});

test("it gives no figures without a model", async () => {
  expect(await bench()).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("No model reviewed"),
  });
});
