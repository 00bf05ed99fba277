import { log, type Runtime } from "./runtime.ts";

const WIDTH = 20;
const CLEAR_LINE = "\r\x1b[K";

/** Redraws one line on a terminal. Elsewhere it prints a plain line after each tenth of the work. */
export function progressBar(runtime: Runtime, total: number, noun: string) {
  const { stderr, env } = runtime;
  const isRedrawn = stderr.isTTY && env.TERM !== "dumb";
  let done = 0;
  const share = (parts: number, amount = done) => Math.floor((parts * amount) / total);
  const clear = () => isRedrawn && stderr.write(CLEAR_LINE);
  function draw() {
    if (isRedrawn && done < total)
      stderr.write(`[${"#".repeat(share(WIDTH)).padEnd(WIDTH, "-")}] ${done} of ${total} ${noun}`);
  }
  draw();
  return {
    advance() {
      done++;
      clear();
      draw();
      if (!isRedrawn && share(10) > share(10, done - 1)) log(runtime, `${done} of ${total} ${noun}`);
    },
    /** Prints a message above the bar. */
    log(message: string) {
      clear();
      log(runtime, message);
      draw();
    },
  };
}
