import { execFile } from "node:child_process";
import { promisify } from "node:util";

export const run = (program, args) => promisify(execFile)(program, args, { maxBuffer: 2 ** 28 });

/** Runs git in a folder, and gives what it prints. */
export const gitIn =
  (folder) =>
  async (...args) =>
    (await run("git", ["-C", folder, ...args])).stdout;
