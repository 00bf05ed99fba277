import { spawn, spawnSync } from "node:child_process";
import { count } from "../text.ts";

const MAX_KEPT_CHARACTERS = 2 ** 23;
/** A process that has left its group may hold the pipes open for ever. */
const DRAIN_MS = 2000;

export interface ShellOptions {
  folder: string;
  /** Untrusted text reaches a command only here, never on its command line. */
  input?: string;
  env?: Record<string, string>;
  minutes?: number;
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

/** Runs a user's command. However it or this process ends, nothing that it started is left running. */
export function runShell(
  command: string,
  { folder, input = "", env, minutes, onOutput }: ShellOptions,
): Promise<ShellOutcome> {
  const isWindows = process.platform === "win32";
  // Detached, it leads a process group, which can be killed whole.
  const child = spawn(command, {
    shell: true,
    cwd: folder,
    env: { ...process.env, ...env },
    detached: !isWindows,
    windowsHide: true,
  });
  const killAll = () => {
    if (child.pid === undefined) return;
    try {
      if (isWindows) spawnSync("taskkill", ["/pid", String(child.pid), "/t", "/f"]);
      else process.kill(-child.pid, "SIGKILL");
    } catch {
      // They are gone already.
    }
  };
  process.once("exit", killAll);

  const outcome: ShellOutcome = { stdout: "", output: "" };
  const tail = (text: string) =>
    text.length > 2 * MAX_KEPT_CHARACTERS ? text.slice(-MAX_KEPT_CHARACTERS) : text;
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      if (stream === child.stdout) outcome.stdout = tail(outcome.stdout + text);
      outcome.output = tail(outcome.output + text);
      onOutput?.(text);
    });
  }
  // A command need not read its input.
  child.stdin.on("error", () => {}).end(input);
  const deadline =
    minutes === undefined
      ? undefined
      : setTimeout(() => {
          outcome.failure = `was stopped after ${count(minutes, "minute")}`;
          killAll();
        }, minutes * 60_000);

  return new Promise((resolve) => {
    const finish = () => {
      clearTimeout(deadline);
      process.off("exit", killAll);
      for (const stream of child.stdio) stream?.destroy();
      resolve(outcome);
    };
    child.once("error", (error) => {
      outcome.failure = `could not start (${error.message})`;
      finish();
    });
    child.once("exit", (code, signal) => {
      outcome.failure ??= code === 0 ? undefined : signal ? `was killed by ${signal}` : `exited with ${code}`;
      killAll();
      setTimeout(finish, DRAIN_MS).unref();
    });
    child.once("close", finish);
  });
}
