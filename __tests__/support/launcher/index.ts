import { MessageChannel, receiveMessageOnPort, Worker } from "node:worker_threads";
import { launchOnce } from "./repeated.ts";

const errorOf = (failure) => (failure ? Object.assign(new Error(failure.message), failure) : null);

/** The part of Node's `execFile` that `src/repo/git.ts` uses. `vitest.config.js` gives it this one instead. */
export function execFile(file, args, options, callback) {
  const stdin = {
    on: () => stdin,
    async end(input) {
      const { failure, stdout, stderr } = await launchOnce({ file, args, options, input });
      callback(errorOf(failure), stdout, stderr);
    },
  };
  return { stdin };
}

const { port1, port2: port } = new MessageChannel();
/** How many answers the thread has posted. */
const answers = new Int32Array(new SharedArrayBuffer(4));
new Worker(new URL("thread.js", import.meta.url), {
  workerData: { port, answers },
  transferList: [port],
  execArgv: [],
}).unref();

/** Runs a program to its end, and returns its `{ error, stdout }`. */
export function runSync(file, args, { input, ...options }) {
  const before = Atomics.load(answers, 0);
  const defaults = { env: { ...process.env }, encoding: "buffer", maxBuffer: 2 ** 28 };
  port1.postMessage({ file, args, input, options: { ...defaults, ...options } });
  while (Atomics.load(answers, 0) === before) Atomics.wait(answers, 0, before);
  const { failure, stdout } = receiveMessageOnPort(port1).message;
  return { error: errorOf(failure), stdout: Buffer.from(stdout) };
}
