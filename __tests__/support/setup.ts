import { mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Gives the run one temporary folder, and keeps the developer's git config out of it. */
export default function setup() {
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), "plangate-tests-")));
  Object.assign(process.env, {
    TMPDIR: folder,
    TEMP: folder,
    GIT_CONFIG_GLOBAL: join(folder, "no-config"),
    GIT_CONFIG_NOSYSTEM: "1",
    XDG_CONFIG_HOME: folder,
  });
  return () => rm(folder, { recursive: true, force: true, maxRetries: 5 });
}
