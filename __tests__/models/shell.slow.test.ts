import { join } from "node:path";
import { expect, test } from "vitest";
import { runShell } from "../../src/models/local/shell.ts";
import { tempFolder } from "../support/repo.ts";

const run = (script, options) => runShell(`node -e "${script}"`, { folder: tempFolder(), ...options });

test.concurrent("a command need not read its input", async () => {
  const outcome = await run("console.log('done')", { input: "x".repeat(2 ** 22) });
  expect([outcome.failure, outcome.stdout.trim()]).toEqual([undefined, "done"]);
});

test.concurrent("a command that cannot start is a failure", async () => {
  const { failure } = await run("0", { folder: join(tempFolder(), "gone") });
  expect(failure).toMatch(/^could not start \(.*ENOENT/s);
});

test.concurrent("a detached process that keeps the output open is not waited for", async () => {
  const idle = "['-e', 'setTimeout(() => {}, 60000)'], { detached: true, stdio: 'inherit' }";
  const { failure, stdout } = await run(
    `console.log(String(child_process.spawn(process.execPath, ${idle}).pid)); process.exit()`,
  );
  // This also shows that the process was still running.
  expect([failure, process.kill(Number(stdout))]).toEqual([undefined, true]);
});
