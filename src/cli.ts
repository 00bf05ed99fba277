#!/usr/bin/env node
import { main } from "./cli/program.ts";
import { SYSTEM_CLOCK } from "./util/clock.ts";

// process.exit runs the listeners that remove the scratch repository and kill running commands.
process.once("SIGINT", () => process.exit(130));
process.once("SIGTERM", () => process.exit(143));
process.once("SIGHUP", () => process.exit(129));
// A reader such as `head` may close the pipe early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") return;
  // An uncaught error would exit with 1, which reads as a verdict.
  process.stderr.write(`plangate: Cannot print the result (${error.message}).\n`);
  process.exit(2);
});
// Stderr carries only progress, so a failure to write it does not stop the run.
process.stderr.on("error", () => {});

// If the promise below never resolved, Node would otherwise exit with 0.
process.exitCode = 2;
void main(process.argv.slice(2), {
  env: process.env,
  fromCwd: (path) => path,
  openStdin: () => process.stdin,
  stdout: process.stdout,
  stderr: process.stderr,
  clock: SYSTEM_CLOCK,
}).then((code) => {
  process.exitCode = code;
});
