import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startGitHub, TOKEN } from "./fake-github.ts";
import { createRepo, git, SHOP, tempFolder } from "./repo.ts";
import { runBundle } from "./run.ts";
import { parseReport } from "./schemas.ts";

export async function openPullRequest(changes, base = {}, more = {}) {
  const repo = createRepo({ ...SHOP, ...base }).branch();
  repo.commit(changes);
  return Object.assign(await startGitHub(repo), more);
}

/** Rewrites the branch as one new commit on top of `main`, with the same edits. */
export function forcePush({ repo }) {
  const tree = repo.git("merge-tree", "--write-tree", "main", "feature");
  const message = `Rewritten from ${repo.git("rev-parse", "feature")}`;
  repo.git("reset", "--hard", repo.git("commit-tree", "-p", "main", "-m", message, tree));
}

export function commitToBase({ repo }, changes) {
  repo.git("checkout", "main");
  repo.commit(changes);
  repo.git("checkout", "feature");
}

export const COMMENT_EVENT = { event: "issue_comment", payload: { issue: { number: 1, pull_request: {} } } };

/** Comments, and runs the Action for that comment. */
export async function say(hub, login, body, options = {}) {
  const comment = hub.addComment(login, body);
  const payload = { ...COMMENT_EVENT.payload, comment };
  return { comment, ...(await runAction(hub, { ...COMMENT_EVENT, payload, ...options })) };
}

/** What actions/checkout leaves by default: the test merge commit, at depth 1. */
export function checkOut({ repo, url }) {
  const tree = repo.git("merge-tree", "--write-tree", "main", "feature");
  repo.git(
    "update-ref",
    "refs/pull/1/merge",
    repo.git("commit-tree", "-p", "main", "-p", "feature", "-m", "Merge", tree),
  );
  const workspace = tempFolder();
  git(workspace, "init", "--template=");
  git(workspace, "fetch", "--depth=1", repo.dir, "+refs/pull/1/merge:refs/remotes/pull/1/merge");
  git(workspace, "checkout", "--detach", "refs/remotes/pull/1/merge");
  git(workspace, "remote", "add", "origin", `${url}/o/r`);
  return workspace;
}

/** Runs the built Action as the runner would. */
export async function runAction(
  hub,
  {
    inputs = {},
    env = {},
    event = "pull_request",
    payload,
    onStart,
    workspace = hub.hasNoCheckout ? tempFolder() : checkOut(hub),
  } = {},
) {
  const temp = tempFolder();
  const file = (name, content = "") => {
    writeFileSync(join(temp, name), content);
    return join(temp, name);
  };
  const given = Object.entries({ "github-token": TOKEN, ...hub.inputs, ...inputs }).map(([name, value]) => [
    `INPUT_${name.toUpperCase()}`,
    value,
  ]);
  const run = await runBundle(
    "index.js",
    [],
    workspace,
    {
      ...Object.fromEntries(given),
      GITHUB_API_URL: hub.url,
      GITHUB_GRAPHQL_URL: `${hub.url}/graphql`,
      GITHUB_SERVER_URL: hub.url,
      GITHUB_REPOSITORY: "o/r",
      GITHUB_RUN_ID: "7",
      GITHUB_WORKSPACE: workspace,
      GITHUB_EVENT_NAME: event,
      GITHUB_EVENT_PATH: file(
        "event.json",
        JSON.stringify(payload ?? { pull_request: { number: 1, head: { sha: hub.head() } } }),
      ),
      GITHUB_OUTPUT: file("output"),
      GITHUB_STEP_SUMMARY: file("summary"),
      RUNNER_TEMP: temp,
      ...env,
    },
    onStart,
  );
  const written = readFileSync(join(temp, "output"), "utf8").matchAll(/^([\w-]+)<<.*\r?\n(.*)/gm);
  const outputs = Object.fromEntries([...written].map(([, name, value]) => [name, value]));
  return {
    ...run,
    outputs,
    report: outputs.report && parseReport(readFileSync(outputs.report, "utf8")),
    summary: readFileSync(join(temp, "summary"), "utf8"),
  };
}
