import { spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { inheritedEnvironment } from "../repo/git.ts";
import type { TestResult } from "../review/options.ts";
import { killProcessTree } from "../util/kill.ts";

const IS_WINDOWS = process.platform === "win32";
const MAX_KEPT_CHARACTERS = 2 ** 23;
/** A process that escaped the kill may hold the pipes open for ever. */
const DRAIN_MS = 2000;
/** Descriptor 3 closes when plangate dies, even of SIGKILL. The background `read` then kills the process group. */
const WATCHDOG_SCRIPT = '(read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec /bin/sh -c "$1" 3<&-';

export interface ShellOptions {
  folder: string;
  /** Untrusted text reaches a command here or in `env`, never on its command line. */
  input?: string | Readable;
  env?: NodeJS.ProcessEnv;
  /** Aborts when its time is up. */
  signal?: AbortSignal;
  /** Gets both streams as they come. */
  onOutput?: (text: string, stream: "stdout" | "stderr") => void;
}

interface ShellOutcome {
  /** Why it failed, such as "exited with 2"; nothing if it succeeded. */
  failure?: string;
  stdout: string;
  /** Both streams, in order. Of each, only the end is kept. */
  output: string;
}

/** Runs a user's command. When it or plangate ends, its child processes are killed (on Windows, only if it still runs). */
export function runShell(
  command: string,
  { folder, input = "", env, signal, onOutput }: ShellOptions,
): Promise<ShellOutcome> {
  const settings = { cwd: folder, env: { ...inheritedEnvironment(), ...env }, windowsHide: true };
  const child = IS_WINDOWS
    ? spawn(command, { ...settings, shell: true })
    : spawn("/bin/sh", ["-c", WATCHDOG_SCRIPT, "sh", command], {
        ...settings,
        detached: true,
        stdio: ["pipe", "pipe", "pipe", "pipe"],
      });
  const outcome: ShellOutcome = { stdout: "", output: "" };
  const kill = () => killProcessTree(child);
  const onTimeout = () => {
    outcome.failure ??= "ran out of time";
    kill();
  };
  // Before other listeners, so that nothing is still writing while the work is saved.
  process.prependOnceListener("exit", kill);
  signal?.addEventListener("abort", onTimeout);
  if (signal?.aborted) onTimeout();

  const tail = (text: string) =>
    text.length > 2 * MAX_KEPT_CHARACTERS ? text.slice(-MAX_KEPT_CHARACTERS) : text;
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding("utf8").on("data", (text: string) => {
      if (stream === child.stdout) outcome.stdout = tail(outcome.stdout + text);
      outcome.output = tail(outcome.output + text);
      onOutput?.(text, stream === child.stdout ? "stdout" : "stderr");
    });
  }
  // A command need not read its input.
  child.stdin?.on("error", () => {});
  if (typeof input === "string") child.stdin?.end(input);
  else if (child.stdin) input.pipe(child.stdin);

  return new Promise((resolve) => {
    const finish = () => {
      process.off("exit", kill);
      signal?.removeEventListener("abort", onTimeout);
      for (const stream of child.stdio) stream?.destroy();
      resolve(outcome);
    };
    child.once("error", (error) => {
      outcome.failure = `could not start (${error.message})`;
      finish();
    });
    child.once("exit", (code, killedBy) => {
      outcome.failure ??=
        code === 0 ? undefined : killedBy ? `was killed by ${killedBy}` : `exited with ${code}`;
      kill();
      setTimeout(finish, DRAIN_MS).unref();
    });
    child.once("close", finish);
  });
}

export function lastLines(output: string, lines: number): string {
  const most = 100 * lines;
  return stripVTControlCharacters(output.slice(-4 * most))
    .trimEnd()
    .split(/\r\n?|\n/)
    .slice(-lines)
    .join("\n")
    .slice(-most);
}

const LINES_KEPT = 60;

export async function runTests(command: string, options: ShellOptions): Promise<TestResult> {
  const { failure, output } = await runShell(command, options);
  return failure
    ? { outcome: "failed", command, output: `${lastLines(output, LINES_KEPT)}\n(It ${failure}.)`.trim() }
    : { outcome: "passed", command };
}
