import { writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { startModelServer, submit } from "../support/model-server.ts";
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
const bench = (env) => runBundle("../bench/review.js", [manifest, dirname(repo.dir)], repo.dir, env);

test("the review benchmark counts each run, with the brief and without", async () => {
  const other = finding("MINOR", "An empty cart is taxed", {
    evidence: [quote("src/cart.js", "items.reduce")],
  });
  const { setups } = await startModelServer([
    ({ last }) => (last.includes("not in the plan") ? submit(TRUE, other) : submit(INVENTED)),
  ]);
  const { code, stdout } = await bench(setups.openai.env);
  const row = (name) =>
    stdout
      .match(new RegExp(`│ ${name} +│(.*)│(.*)│`))
      .slice(1)
      .map((cell) => cell.trim());
  expect(code).toBe(0);
  expect(["recall", "unmatched findings", "dropped for their citations", "input tokens"].map(row)).toEqual([
    ["'1 of 2'", "'0 of 2'"],
    ["1", "0"],
    ["0", "1"],
    ["100", "200"],
  ]);
});

test("it gives no figures without a model", async () => {
  expect(await bench()).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("No model reviewed"),
  });
});
