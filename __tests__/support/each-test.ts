import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, inject } from "vitest";
import { runSync } from "./launcher/index.ts";
import { violations } from "./openapi.ts";

function failOnViolations() {
  const found = [...new Set(violations.splice(0))];
  if (found.length === 0) return;
  const lines = found.slice(0, 20).join("\n");
  throw new Error(`This test, or one that ran beside it, broke GitHub's API description:\n${lines}`);
}

afterEach(failOnViolations);
afterAll(failOnViolations);

// Each worker empties its own temporary folder after each test file, which is far faster than one removal at the end.
const folder = join(inject("tempRoot"), String(process.pid));
mkdirSync(folder, { recursive: true });
Object.assign(process.env, { TMPDIR: folder, TEMP: folder });
afterAll(() => {
  // Node takes several times as long as `rm` to remove many small files.
  if (process.platform !== "win32") runSync("rm", ["-rf", folder], {});
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});
