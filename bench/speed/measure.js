import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

export const DIST = fileURLToPath(new URL("../../dist/", import.meta.url));
const PEAK = fileURLToPath(new URL("peak.cjs", import.meta.url));

export const BARE_NODE = { args: ["-e", "0"] };
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs a program, Node by default. Variables such as NODE_EXTRA_CA_CERTS would triple a bare start, so none is passed on. */
export async function run({ program = process.execPath, args, cwd, env, input }) {
  const { PATH, SystemRoot, TEMP } = process.env;
  const start = performance.now();
  const child = spawn(program, args, {
    cwd,
    env: { PATH, SystemRoot, TEMP, ...env },
    stdio: [input ? "pipe" : "ignore", "pipe", "pipe"],
  });
  child.stdin?.end(input);
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  return { ms: performance.now() - start, stdout, stderr, code };
}

/** The median time of each command. They take turns, so that a slow moment hits them all. */
export async function timesOf(commands, rounds) {
  const samples = Object.entries(commands).map(([name, command]) => ({ name, command, times: [] }));
  for (let round = 0; round < rounds; round++)
    for (const { command, times } of samples) times.push((await run(command)).ms);
  return Object.fromEntries(samples.map(({ name, times }) => [name, median(times)]));
}

/** One untimed run, for its output and the CPU time and peak memory of its Node process. */
export async function inspect(command) {
  const outcome = await run({ ...command, args: ["--require", PEAK, ...command.args] });
  const [, cpu, peak] = /cpu (\d+) peak (\d+)$/.exec(outcome.stderr) ?? [];
  return { ...outcome, cpuMs: cpu / 1000, megabytes: peak / 1024 };
}
