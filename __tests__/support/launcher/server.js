// Starting a program forks the process that starts it, and a test worker is so large that this took half of the
// suite's time. So the workers ask this small process to start git for them.
import { execFile } from "node:child_process";

process.on("message", ({ id, file, args, options, input }) => {
  const answer = (error, stdout = Buffer.alloc(0), stderr = Buffer.alloc(0)) => {
    const failure = error && { message: error.message, code: error.code, killed: error.killed };
    if (process.connected) process.send({ id, failure, stdout, stderr });
  };
  try {
    const child = execFile(file, args, options, answer);
    child.stdin?.on("error", () => {}).end(input);
  } catch (error) {
    answer(error);
  }
});
