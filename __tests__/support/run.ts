import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { parseReport } from "./schemas.ts";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));

/** On Windows, a signal ends a process at once. */
export const HAS_NO_SIGNALS = process.platform === "win32";

const PASSED_ON = [
  "PATH",
  "TMPDIR",
  "TEMP",
  "SystemRoot",
  "ComSpec",
  "PATHEXT",
  "GIT_CONFIG_GLOBAL",
  "GIT_CONFIG_NOSYSTEM",
  "XDG_CONFIG_HOME",
];

/** Runs a built bundle. No key or address of the developer's reaches it. */
export function runBundle(file, args, cwd, env = {}, onStart = undefined) {
  const inherited = Object.fromEntries(PASSED_ON.map((name) => [name, process.env[name]]));
  const options = { cwd, env: { ...inherited, ...env }, maxBuffer: 2 ** 26 };
  return new Promise((resolve) => {
    const child = execFile(
      process.execPath,
      [`${PROJECT}dist/${file}`, ...args],
      options,
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
    onStart?.(child);
  });
}

export const cli = (repo, args, env) => runBundle("cli.js", args, repo.dir, env);

export async function cliJson(repo, args, env) {
  const run = await cli(repo, [...args, "--format", "json"], env);
  if (!run.stdout) throw new Error(run.stderr);
  const report = parseReport(run.stdout);
  return {
    ...run,
    report,
    review: report.reviews[0],
    findings: summarize(report.reviews[0]?.findings ?? []),
  };
}

export const summarize = (findings) =>
  findings.map(({ severity, rule, subject }) => [severity, rule, subject].filter(Boolean).join(" "));
