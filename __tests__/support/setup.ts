import { mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** An SDK that is given no test server or credentials must fail, and not call its vendor or a metadata service. */
export const offlineIn = (folder) => ({
  GITHUB_API_URL: "no-server",
  ANTHROPIC_BASE_URL: "no-server",
  OPENAI_BASE_URL: "no-server",
  ANTHROPIC_BEDROCK_BASE_URL: "no-server",
  ANTHROPIC_VERTEX_BASE_URL: "no-server",
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_CONFIG_FILE: join(folder, "none"),
  AWS_SHARED_CREDENTIALS_FILE: join(folder, "none"),
  METADATA_SERVER_DETECTION: "none",
  GOOGLE_APPLICATION_CREDENTIALS: join(folder, "none"),
  AZURE_TOKEN_CREDENTIALS: "EnvironmentCredential",
});

/**
 * These settings spare git some processes, threads and small files, and change none of its answers.
 * `launcher/repeated.ts` relies on `unpackLimit`, which makes every fetch keep its pack.
 */
const FAST_GIT = `[maintenance]
auto = false
[core]
logAllRefUpdates = false
fsync = none
[fetch]
unpackLimit = 1
[pack]
threads = 1
`;

/** Gives the run one temporary folder, and keeps the developer's git config, tokens and proxies out of it. */
export default function setup({ provide }) {
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), "plangate-tests-")));
  provide("tempRoot", folder);
  const gitConfig = join(folder, "gitconfig");
  writeFileSync(gitConfig, FAST_GIT);
  for (const name of Object.keys(process.env))
    if (/^(?:ANTHROPIC|OPENAI|AWS|AZURE|GOOGLE|CLOUD_ML|ACTIONS_ID|GITHUB|GH|GIT)_|_proxy$/i.test(name))
      delete process.env[name];
  Object.assign(process.env, {
    ...offlineIn(folder),
    TMPDIR: folder,
    TEMP: folder,
    GIT_CONFIG_GLOBAL: gitConfig,
    GIT_CONFIG_NOSYSTEM: "1",
    XDG_CONFIG_HOME: folder,
  });
  return () => rm(folder, { recursive: true, force: true, maxRetries: 5 });
}
