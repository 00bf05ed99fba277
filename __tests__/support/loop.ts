import { rmSync } from "node:fs";
import { expect } from "vitest";
import { agent, survivorsAmong } from "./agent.ts";
import { ALL_WORK, PLAN, TAX_PLAN, WORK } from "./implementation.ts";
import { createRepo, SHOP } from "./repo.ts";
import { cli } from "./run.ts";

export const HAS_TAX = `node -e "require('fs').readFileSync('src/tax.js')"`;
export const SHORT_PLAN = TAX_PLAN.replace(/.*retry.*\n/, "");

/** A checkout with work of its own under way, which the loop must leave alone. */
export function shop(files = { [PLAN]: TAX_PLAN }) {
  const repo = createRepo().write({
    ...files,
    "notes.txt": "Mine\n",
    "src/cart.js": `${SHOP["src/cart.js"]}// Mine.\n`,
  });
  const look = () => [
    repo.git("status", "--porcelain=v2", "--branch", "--ignored"),
    repo.git("diff"),
    repo.git("stash", "list"),
  ];
  const before = look();
  const branch = () => repo.git("for-each-ref", "--format=%(refname:short)", "refs/heads/plangate");
  return Object.assign(repo, {
    expectUntouched: () => expect(look()).toEqual(before),
    loopBranch: branch,
    onBranch: (path) => `${repo.git("show", `${branch()}:${path}`)}\n`,
  });
}

export const GOOD = () => agent({ write: ALL_WORK }).command;
export const filesOn = (repo) => repo.git("diff", "--name-only", "main", repo.loopBranch()).split("\n");
export const PLANNED = [PLAN, ...Object.keys(ALL_WORK).sort()];

export function withEnding(run) {
  const report = run.stdout ? JSON.parse(run.stdout) : undefined;
  return { ...run, report, ending: [run.code, report?.loop.outcome] };
}

export const loop = async (repo, args, options) =>
  withEnding(await cli(repo, ["loop", ...args, "--format", "json"], {}, options));

/** `start` runs the loop with a coder that does one step and then `turn`, and must end with the exit code `code`. */
export async function expectResumable(turn, code, start) {
  const coder = agent({ write: WORK[0], ...turn }, { write: { ...WORK[1], ...WORK[2] } });
  const repo = shop();
  const run = await start(repo, [PLAN, "--coder", coder.command, "--test", HAS_TAX], coder);
  const [{ pids, cwd }] = coder.calls();
  expect([run.code, repo.onBranch("src/tax.js"), await survivorsAmong(pids)]).toEqual([
    code,
    WORK[0]["src/tax.js"],
    [],
  ]);
  repo.expectUntouched();

  // As after a restart, which empties the temporary folder.
  rmSync(cwd, { recursive: true });
  expect((await loop(repo, [PLAN, "--resume", "--timeout", "5"])).ending).toEqual([0, "passed"]);
  expect([coder.calls().length, repo.onBranch("src/retry.js")]).toEqual([2, WORK[2]["src/retry.js"]]);
}
