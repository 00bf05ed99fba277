import { stripVTControlCharacters } from "node:util";
import type { TestResult } from "../jobs/job.ts";
import { runShell, type ShellOptions } from "./shell.ts";

const LINES_KEPT = 60;
const CHARACTERS_KEPT = 6000;

export async function runTests(
  command: string,
  { say, ...options }: ShellOptions & { say: (message: string) => void },
): Promise<TestResult> {
  say(`running the tests: ${command}`);
  const { failure, output } = await runShell(command, options);
  return failure
    ? { outcome: "failed", command, output: `${endOf(output)}\n(It ${failure}.)`.trim() }
    : { outcome: "passed", command };
}

export function endOf(output: string): string {
  const lines = stripVTControlCharacters(output.slice(-4 * CHARACTERS_KEPT))
    .trimEnd()
    .split(/\r\n?|\n/);
  return lines.slice(-LINES_KEPT).join("\n").slice(-CHARACTERS_KEPT);
}
