import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import type { Result } from "../verdict/schema.ts";
import type { Call } from "./tools.ts";

interface ChildOptions {
  folder: string | undefined;
  signal: AbortSignal;
  progress: (message: string) => void;
}

/**
 * Runs this same command line again for one call. A review keeps its caches and its scratch repository until its
 * process ends, and a server runs for days. The child stops when its stdin closes, so it cannot outlive the server.
 */
export async function runInChild(call: Call, { folder, signal, progress }: ChildOptions): Promise<Result> {
  signal.throwIfAborted();
  const child = spawn(process.execPath, [...process.argv.slice(1), "--call"], {
    cwd: folder,
    windowsHide: true,
  });
  // If the child has ended, its output tells why.
  child.stdin.on("error", () => {}).write(`${JSON.stringify(call)}\n`);
  signal.addEventListener("abort", () => child.stdin.end());
  let last = "The review ended with no result.";
  createInterface({ input: child.stderr }).on("line", (line) => {
    last = line.replace(/^plangate: /, "");
    progress(last);
  });
  const [report] = await Promise.all([text(child.stdout), once(child, "close")]);
  if (!report) throw new Error(last);
  return JSON.parse(report);
}
