import { execa } from "execa";
import type { Result } from "../verdict/schema.ts";
import type { Call } from "./tools.ts";

interface ChildOptions {
  folder: string | undefined;
  signal: AbortSignal;
  progress: (message: string) => void;
}

/**
 * Runs one tool call in a new process with the same command line. A review keeps its caches and its scratch repository
 * until its process ends, and a server runs for days. The child stops when its stdin closes, so it cannot outlive the
 * server.
 */
export async function runInChild(call: Call, { folder, signal, progress }: ChildOptions): Promise<Result> {
  signal.throwIfAborted();
  // On Windows, execa's own cleanup would kill the child before it could stop its reviewers.
  const options = { cwd: folder, reject: false, cleanup: false };
  const child = execa(process.execPath, [...process.argv.slice(1), "--call"], options);
  child.stdin.write(`${JSON.stringify(call)}\n`);
  signal.addEventListener("abort", () => child.stdin.end());
  let lastMessage = "The review ended with no result.";
  for await (const line of child.iterable({ from: "stderr" })) {
    lastMessage = line.replace(/^plangate: /, "");
    progress(lastMessage);
  }
  const { stdout: report, originalMessage } = await child;
  if (!report) throw new Error(originalMessage || lastMessage);
  return JSON.parse(report);
}
