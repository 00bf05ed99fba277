import { type ChildProcess, spawnSync } from "node:child_process";
import { groupBy } from "./collections.ts";

/**
 * Kills a process and all its descendants. Agents start commands in process groups of their own, so the descendants
 * are found through `ps`. execa kills only the child itself, and tree-kill is asynchronous, so it cannot run in an
 * exit listener.
 */
export function killProcessTree({
  pid,
  exitCode,
  signalCode,
}: Pick<ChildProcess, "pid" | "exitCode" | "signalCode">): void {
  if (pid === undefined) return;
  const isRunning = exitCode === null && signalCode === null;
  if (process.platform === "win32") {
    if (isRunning) spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
    return;
  }
  const table = isRunning
    ? spawnSync("ps", ["-A", "-o", "pid=", "-o", "ppid="], { encoding: "utf8" }).stdout
    : "";
  const children = groupBy((table ?? "").matchAll(/(\d+) +(\d+)/g), ([, , parent]) => Number(parent));
  const pids = [pid];
  for (const each of pids) pids.push(...(children.get(each) ?? []).map(([, own]) => Number(own)));
  for (const target of [...pids.map((each) => -each), ...pids.slice(1)]) {
    try {
      process.kill(target, "SIGKILL");
    } catch {
      // The process has already ended, or is not the leader of a group.
    }
  }
}
