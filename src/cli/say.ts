import { forLog, oneLine } from "../report/escape.ts";
import { paintFor } from "../report/paint.ts";

/** Progress and errors. Only results go to stdout. */
export function say(message: string): void {
  process.stderr.write(`${forLog(`plangate: ${oneLine(message)}`)}\n`);
}

export const paint = paintFor(process.stdout, process.env);
