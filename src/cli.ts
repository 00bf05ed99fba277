#!/usr/bin/env node
import { main } from "./cli/program.ts";

// Exiting in the ordinary way removes the scratch repository, and ends the commands that are running.
process.once("SIGINT", () => process.exit(130));
process.once("SIGTERM", () => process.exit(143));
process.once("SIGHUP", () => process.exit(129));
// A reader such as `head` may close the pipe early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

// This stands if a promise never settles, where Node would end with 0.
process.exitCode = 2;
void main(process.argv.slice(2)).then((code) => {
  process.exitCode = code;
});
