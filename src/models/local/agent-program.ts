import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { AS_REVIEWER, type Program } from "../agent.ts";
import { lastLines, runShell } from "./shell.ts";

/** Runs an agent's CLI in an empty folder, so that it loads no project's settings. */
export function startAgentProgram(command: string, env: NodeJS.ProcessEnv): Program {
  const folder = mkdtempSync(join(tmpdir(), "plangate-reviewer-"));
  const remove = () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  process.once("exit", remove);
  const [input, printed, stopped] = [new PassThrough(), new PassThrough(), new AbortController()];
  const lines = createInterface({ input: printed })[Symbol.asyncIterator]();
  let errors = "";

  const ended = runShell(command, {
    folder,
    input,
    env: { ...env, [AS_REVIEWER]: "1" },
    signal: stopped.signal,
    onOutput(text, stream) {
      if (stream === "stdout") printed.write(text);
      else errors = (errors + text).slice(-2000);
    },
  }).then(({ failure = "ended early" }) => {
    printed.end();
    process.off("exit", remove);
    remove();
    return `${command.split(" ")[0]} ${failure}: ${lastLines(errors, 3) || "it printed no error"}`;
  });

  return {
    send: (value) => input.write(`${JSON.stringify(value)}\n`),
    async receive() {
      // A wrapper script or a version manager may print lines of its own.
      for (let line = await lines.next(); !line.done; line = await lines.next())
        if (line.value.startsWith("{")) return JSON.parse(line.value);
      throw new Error(await ended);
    },
    stop: () => stopped.abort(),
  };
}
