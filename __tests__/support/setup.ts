import { mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Gives the run one temporary folder, and keeps the developer's git config, tokens and proxies out of it. */
export default function setup() {
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), "plangate-tests-")));
  const gitConfig = join(folder, "gitconfig");
  // Each commit would start one more process, and write its reflogs.
  writeFileSync(gitConfig, "[maintenance]\nauto = false\n[core]\nlogAllRefUpdates = false\n");
  for (const name of Object.keys(process.env))
    if (/^(?:ANTHROPIC|OPENAI|GITHUB|GIT)_|_proxy$/i.test(name)) delete process.env[name];
  Object.assign(process.env, {
    // An SDK that is given no test server must fail, and not call its vendor.
    ANTHROPIC_BASE_URL: "no-server",
    OPENAI_BASE_URL: "no-server",
    TMPDIR: folder,
    TEMP: folder,
    GIT_CONFIG_GLOBAL: gitConfig,
    GIT_CONFIG_NOSYSTEM: "1",
    XDG_CONFIG_HOME: folder,
  });
  return () => rm(folder, { recursive: true, force: true, maxRetries: 5 });
}
