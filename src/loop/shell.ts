import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { stripVTControlCharacters } from "node:util";
import { inheritedEnvironment } from "../repo/git.ts";
import { groupBy } from "../util/collections.ts";

const IS_WINDOWS = process.platform === "win32";
const MAX_KEPT_CHARACTERS = 2 ** 23;
/** A process that has got away may hold the pipes open for ever. */
const DRAIN_MS = 2000;
/** Its fourth stream closes when plangate dies, even of SIGKILL, and the watcher then kills the whole group. */
const WATCHED = '(read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec /bin/sh -c "$1" 3<&-';

export interface ShellOptions {
  folder: string;
  /** Untrusted text reaches a command here or in `env`, never on its command line. */
  input?: string;
  env?: Record<string, string>;
  /** Aborts when its time is up. */
  signal?: AbortSignal;
  /** Gets both streams as they come. */
  onOutput?: (text: string) => void;
}

export interface ShellOutcome {
  /** Why it failed, such as "exited with 2"; nothing if it succeeded. */
  failure?: string;
  stdout: string;
  /** Both streams, in order. Of each, only the end is kept. */
  output: string;
}

/** Runs a user's command. However it or this process ends, what it started is killed; on Windows, only while it runs. */
export function runShell(
  command: string,
  { folder, input = "", env, signal, onOutput }: ShellOptions,
): Promise<ShellOutcome> {
  const settings = { cwd: folder, env: { ...inheritedEnvironment(), ...env }, windowsHide: true };
  const child = IS_WINDOWS
    ? spawn(command, { ...settings, shell: true })
    : spawn("/bin/sh", ["-c", WATCHED, "sh", command], {
        ...settings,
        detached: true,
        stdio: ["pipe", "pipe", "pipe", "pipe"],
      });
  const outcome: ShellOutcome = { stdout: "", output: "" };
  const kill = () => killFamily(child);
  const giveUp = () => {
    outcome.failure ??= "ran out of time";
    kill();
  };
  // First of all, so that nothing is still writing while the work is saved.
  process.prependOnceListener("exit", kill);
  signal?.addEventListener("abort", giveUp);
  if (signal?.aborted) giveUp();

  const tail = (text: string) =>
    text.length > 2 * MAX_KEPT_CHARACTERS ? text.slice(-MAX_KEPT_CHARACTERS) : text;
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding("utf8").on("data", (text: string) => {
      if (stream === child.stdout) outcome.stdout = tail(outcome.stdout + text);
      outcome.output = tail(outcome.output + text);
      onOutput?.(text);
    });
  }
  // A command need not read its input.
  child.stdin?.on("error", () => {}).end(input);

  return new Promise((resolve) => {
    const finish = () => {
      process.off("exit", kill);
      signal?.removeEventListener("abort", giveUp);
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

/** Agents start their own commands in further groups, which only the tree of parents leads to. */
function killFamily({ pid, exitCode, signalCode }: ChildProcess): void {
  if (pid === undefined) return;
  const isRunning = exitCode === null && signalCode === null;
  if (IS_WINDOWS) {
    if (isRunning) spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
    return;
  }
  const table = isRunning
    ? spawnSync("ps", ["-A", "-o", "pid=", "-o", "ppid="], { encoding: "utf8" }).stdout
    : "";
  const children = groupBy((table ?? "").matchAll(/(\d+) +(\d+)/g), ([, , parent]) => Number(parent));
  const family = [pid];
  for (const member of family) family.push(...(children.get(member) ?? []).map(([, own]) => Number(own)));
  for (const target of [...family.map((member) => -member), ...family.slice(1)]) {
    try {
      process.kill(target, "SIGKILL");
    } catch {
      // It is gone, or leads no group.
    }
  }
}

export function endOf(output: string, lines: number): string {
  const most = 100 * lines;
  return stripVTControlCharacters(output.slice(-4 * most))
    .trimEnd()
    .split(/\r\n?|\n/)
    .slice(-lines)
    .join("\n")
    .slice(-most);
}
