// A test that blocks on a program cannot receive its answer, so this thread receives it and wakes the test.
import { workerData } from "node:worker_threads";
import { launch } from "./client.js";

const { port, answers } = workerData;

port.on("message", async (request) => {
  port.postMessage(await launch(request));
  Atomics.add(answers, 0, 1);
  Atomics.notify(answers, 0);
});
