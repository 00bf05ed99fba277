import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { execa, type Options } from "execa";
import { inheritedEnvironment } from "../../repo/git.ts";
import { killProcessTree } from "../../util/kill.ts";

const MAX_KEPT_CHARACTERS = 2 ** 23;
/** How long output is read after the command ends. A process that escaped the kill may keep the pipes open. */
const DRAIN_MS = 2000;
/** Descriptor 3 closes when plangate dies, even of SIGKILL. The background `read` then kills the process group. */
const WATCHDOG_SCRIPT = '(read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec /bin/sh -c "$1" 3<&-';

export interface ShellOptions {
  folder: string;
  /** Untrusted text must reach a command here or in `env`, never on its command line. */
  input?: string | Readable;
  env?: NodeJS.ProcessEnv;
  /** Aborting it kills the command, which is then reported as having run out of time. */
  signal?: AbortSignal;
  onOutput?: (text: string, stream: "stdout" | "stderr") => void;
}

interface ShellOutcome {
  /** Why the command failed, such as "exited with 2". Undefined if it succeeded. */
  failure?: string;
  stdout: string;
  /** Stdout and stderr together, in the order in which they arrived. */
  output: string;
}

/**
 * Runs a user's command, and keeps the end of its output. When the command or plangate ends, the command's child
 * processes are killed. On Windows they can be found only while the command still runs.
 */
export async function runShell(command: string, options: ShellOptions): Promise<ShellOutcome> {
  const { signal, onOutput } = options;
  const child = startShell(command, options);
  const outcome: ShellOutcome = { stdout: "", output: "" };
  const kill = () => killProcessTree(child);
  const onTimeout = () => {
    outcome.failure = "ran out of time";
    kill();
  };
  // This listener goes first, so that no command is still writing while other listeners save the work.
  process.prependOnceListener("exit", kill);
  signal?.addEventListener("abort", onTimeout);
  if (signal?.aborted) onTimeout();

  for (const stream of ["stdout", "stderr"] as const) {
    child[stream]?.setEncoding("utf8").on("data", (text: string) => {
      if (stream === "stdout") outcome.stdout = tail(outcome.stdout + text);
      outcome.output = tail(outcome.output + text);
      onOutput?.(text, stream);
    });
  }
  child.once("exit", () => {
    signal?.removeEventListener("abort", onTimeout);
    kill();
    setTimeout(() => {
      for (const stream of child.stdio) stream?.destroy();
    }, DRAIN_MS).unref();
  });

  const { exitCode, signal: killedBy, originalMessage } = await child;
  process.off("exit", kill);
  if (killedBy) outcome.failure ??= `was killed by ${killedBy}`;
  else if (exitCode === undefined) outcome.failure ??= `could not start (${originalMessage})`;
  else if (exitCode !== 0) outcome.failure ??= `exited with ${exitCode}`;
  return outcome;
}

function startShell(command: string, { folder, input = "", env }: ShellOptions) {
  const options: Options = {
    cwd: folder,
    env: { ...inheritedEnvironment(), ...env },
    extendEnv: false,
    input,
    buffer: false,
    reject: false,
  };
  if (process.platform === "win32") return execa(command, { ...options, shell: true });
  const withWatchdog: Options = { ...options, detached: true, stdio: ["pipe", "pipe", "pipe", "pipe"] };
  return execa("/bin/sh", ["-c", WATCHDOG_SCRIPT, "sh", command], withWatchdog);
}

const tail = (text: string) =>
  text.length > 2 * MAX_KEPT_CHARACTERS ? text.slice(-MAX_KEPT_CHARACTERS) : text;

export function lastLines(output: string, lines: number): string {
  const maxLength = 100 * lines;
  return stripVTControlCharacters(output.slice(-4 * maxLength))
    .trimEnd()
    .split(/\r\n?|\n/)
    .slice(-lines)
    .join("\n")
    .slice(-maxLength);
}
