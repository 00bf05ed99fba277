import { lastLines, runShell, type ShellOptions } from "../models/local/shell.ts";
import type { TestResult } from "../review/options.ts";

const LINES_KEPT = 60;

export async function runTests(command: string, options: ShellOptions): Promise<TestResult> {
  const { failure, output } = await runShell(command, options);
  return failure
    ? { outcome: "failed", command, output: `${lastLines(output, LINES_KEPT)}\n(It ${failure}.)`.trim() }
    : { outcome: "passed", command };
}
