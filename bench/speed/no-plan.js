import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { BARE_NODE, DIST, run, timesOf } from "./measure.js";
import { buildRepository, git, pathOf } from "./repository.js";

const FILES = 1000;
/** A header that both vendors' SDKs send. */
const SDK = /X-Stainless-Lang/;

/** The Action as `init` sets it up, on five changed files, with a checkout that holds a merged plan. */
export async function noPlan({ folder, rounds }, report) {
  const changed = [0, 1, 2, 3, 4].map(pathOf);
  const workspace = await buildRepository(folder, "no-plan", FILES, {
    feature: Object.fromEntries(changed.map((path) => [path, "export {};\n"])),
  });
  git(workspace, "checkout", "--quiet", "--force", "feature");
  const sha = git(workspace, "rev-parse", "HEAD");
  const repo = { full_name: "o/r" };
  const pull = {
    number: 1,
    state: "open",
    body: "Rounds the totals.",
    head: { sha, repo },
    base: { ref: "main", repo },
  };
  // Canned answers, so that the server's own time is no part of the figure.
  const answers = {
    "GET /repos/o/r/pulls/1": { ...pull, changed_files: changed.length, commits: 1, comments: 0 },
    "GET /repos/o/r/pulls/1/files": changed.map((filename) => ({ filename, status: "modified" })),
    "GET /repos/o/r/pulls/1/commits": [{ sha, commit: { message: "Round the totals" } }],
    [`GET /repos/o/r/commits/${sha}/statuses`]: [],
    [`POST /repos/o/r/statuses/${sha}`]: {},
  };
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(`${request.method} ${request.url.split("?")[0]}`);
    const answer = answers[requests.at(-1)];
    response
      .writeHead(answer ? 200 : 404, { "content-type": "application/json" })
      .end(JSON.stringify(answer ?? {}));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const temp = mkdtempSync(join(folder, "runner-"));
  const file = (name, text = "") => {
    writeFileSync(join(temp, name), text);
    return join(temp, name);
  };
  const env = {
    "INPUT_GITHUB-TOKEN": "token",
    "INPUT_ANTHROPIC-API-KEY": "key",
    INPUT_MODEL: "anthropic/claude-sonnet-5-6",
    GITHUB_API_URL: url,
    GITHUB_GRAPHQL_URL: `${url}/graphql`,
    GITHUB_SERVER_URL: url,
    GITHUB_REPOSITORY: "o/r",
    GITHUB_WORKSPACE: workspace,
    GITHUB_EVENT_NAME: "pull_request",
    GITHUB_EVENT_PATH: file("event.json", JSON.stringify({ pull_request: pull })),
    GITHUB_OUTPUT: file("output"),
    GITHUB_STEP_SUMMARY: file("summary"),
    RUNNER_TEMP: temp,
  };
  const action = { args: [`${DIST}index.js`], cwd: workspace, env };

  // Coverage lists every script that was loaded.
  const coverage = join(temp, "coverage");
  const { stdout } = await run({ ...action, env: { ...env, NODE_V8_COVERAGE: coverage } });
  assert.match(stdout, /^GO: no plan/m);
  const scripts = readdirSync(coverage).flatMap(
    (name) => JSON.parse(readFileSync(join(coverage, name), "utf8")).result,
  );
  const sdks = scripts.filter(
    ({ url }) => url.startsWith("file:") && SDK.test(readFileSync(new URL(url), "utf8")),
  );
  const calls = requests.filter((request) => / \/(?:repos|graphql)/.test(request));
  const fetches = requests.length - calls.length;

  const ms = await timesOf({ node: BARE_NODE, action }, 3 * rounds);
  report.time("A pull request with no plan", ms.action, ms.node, "a bare start", 6);
  report.amount("  API calls", calls.length, "", 8);
  report.amount("  writes among them", calls.filter((call) => !call.startsWith("GET")).length, "", 1);
  report.amount("  git requests", fetches, "", 0);
  report.amount("  model SDKs loaded", sdks.length, "", 0);
}
