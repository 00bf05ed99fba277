import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { tempFolder } from "./repo.ts";

const SCRIPT = `
const fs = require("node:fs"), path = require("node:path"), { execSync, spawn } = require("node:child_process");
const log = path.join(__dirname, "calls"), turns = require("./turns.json");
const turn = turns[Math.min(fs.existsSync(log) ? fs.readFileSync(log, "utf8").split("\\n").length - 1 : 0, turns.length - 1)];
const prompt = fs.readFileSync(0, "utf8");
for (const [file, text] of Object.entries(turn.write ?? {})) {
  const target = file.replace("PLAN", process.env.PLANGATE_PLAN);
  fs.mkdirSync(path.dirname(target), { recursive: true });
  fs.writeFileSync(target, text);
}
if (turn.run) execSync(turn.run);
const idle = (detached) => spawn(process.execPath, ["-e", "setTimeout(() => {}, 120000)"], { detached, stdio: "ignore" });
const children = turn.hang ? [idle(false), ...(turn.hang === "detached" ? [idle(true)] : [])] : turn.leave ? [idle(false)] : [];
fs.appendFileSync(log, JSON.stringify({ prompt, cwd: process.cwd(), pids: [process.pid, ...children.map((child) => child.pid)] }) + "\\n");
fs.writeSync(1, turn.print ?? "");
if (!turn.hang) process.exit(turn.exit ?? 0);
`;

/**
 * A command that stands in for an agent. Each run does the next turn, and the last for ever. A turn may `write`
 * files, `run` a command, `print`, `exit` with a code, `leave` a process behind, or `hang`.
 */
export function agent(...turns) {
  const folder = tempFolder();
  writeFileSync(join(folder, "agent.cjs"), SCRIPT);
  writeFileSync(join(folder, "turns.json"), JSON.stringify(turns));
  const log = join(folder, "calls");
  const calls = () =>
    existsSync(log)
      ? readFileSync(log, "utf8")
          .split("\n")
          // The text after the last line break is empty, or is still being written.
          .slice(0, -1)
          .map((line) => JSON.parse(line))
      : [];
  return {
    command: `node "${join(folder, "agent.cjs")}"`,
    calls,
    prompts: () => calls().map(({ prompt }) => prompt),
  };
}

export async function until(isSo) {
  while (!isSo()) await sleep(20);
}

/** Waits for them to go. A killed process that nobody has reaped is gone too. */
export async function survivorsAmong(pids) {
  const printed = (program, ...args) => spawnSync(program, args, { encoding: "utf8" }).stdout.trim();
  const alive = () =>
    pids.filter((pid) =>
      process.platform === "win32"
        ? printed("tasklist", "/nh", "/fi", `pid eq ${pid}`).includes(` ${pid} `)
        : /^[^Z]/.test(printed("ps", "-o", "stat=", "-p", String(pid))),
    );
  for (let tries = 0; tries < 100 && alive().length > 0; tries++) await sleep(50);
  return alive();
}
