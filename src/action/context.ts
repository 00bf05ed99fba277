import { configInputsOf } from "../config/load.ts";
import type { SharedReader } from "../config/shared.ts";
import { type Connection, createClient, isGitea } from "../forge/client.ts";
import { rethrowExplained } from "../forge/errors.ts";
import { sharedReader } from "../forge/shared-config.ts";
import { keyInputOf, keysFrom, keyVariableOf } from "../models/keys.ts";
import { forLog, oneLine } from "../report/escape.ts";
import { memoize } from "../util/collections.ts";
import { createApis } from "./api.ts";
import type { Host } from "./host.ts";
import { GateStatus } from "./statuses.ts";

export const logLine = (message: string) => forLog(oneLine(message));

export type ActionContext = ReturnType<typeof createContext>;

/** What the steps of one run share. */
export function createContext(host: Host) {
  const { process, github, core } = host;
  const inputs = readInputs(host);
  // `github.repo` throws outside a workflow. runAction reports that like any other error.
  const isInWorkflow = Boolean(process.env.GITHUB_REPOSITORY || github.payload.repository);
  const repo = isInWorkflow ? github.repo : { owner: "", repo: "" };
  const serverUrl = github.serverUrl.replace(/\/$/, "");
  const ownUrl = `${serverUrl}/${repo.owner}/${repo.repo}`;
  // Gitea's runner may use an internal address that people cannot open. Its run pages go by number, not by id.
  const onGitea = isGitea(github.apiUrl);
  const repositoryUrl: string = (onGitea && github.payload.repository?.html_url) || ownUrl;
  const runUrl = `${repositoryUrl}/actions/runs/${onGitea ? github.runNumber : github.runId}`;
  const { apiUrl, graphqlUrl } = github;
  const connection = { apiUrl, token: inputs.token, fetch: host.fetch, pluginOptions: host.pluginOptions };
  const apis = createApis(host, connection, { repo, url: repositoryUrl, graphqlUrl }, inputs.name);
  const warn = (message: string): undefined => void core.warning(logLine(message));
  return {
    ...host,
    ...apis,
    inputs,
    sharedReader: sharedReaderFor(connection, inputs.configToken),
    isInWorkflow,
    serverUrl,
    cloneUrl: `${ownUrl}.git`,
    repositoryUrl,
    runUrl,
    warn,
    log: (message: string) => core.info(logLine(`plangate: ${message}`)),
    workspace: process.env.GITHUB_WORKSPACE ?? process.cwd(),
    isCommentEvent: github.eventName === "issue_comment",
    hasWriteAccess: memoize((login: string) =>
      apis.api
        .hasWriteAccess(login)
        .catch(rethrowExplained(`check the access of ${login}`, "contents: read")),
    ),
    statusOn: memoize((sha: string) => new GateStatus(sha, { ...apis, process, runUrl, warn })),
  };
}

/** An empty input is unset: that is what a missing secret expands to. */
function readInputs({ core: { getInput, setSecret }, process, clock, adapter }: Host) {
  const secret = (input: string, variable?: string) => {
    const value = getInput(input) || (variable && process.env[variable]?.trim());
    if (value) setSecret(value);
    return value || undefined;
  };
  const config = configInputsOf(getInput);
  const neverFails = String(config.overrides["fail-on"]).toLowerCase() === "never";
  return {
    token: secret("github-token", "GITHUB_TOKEN") ?? "",
    configToken: secret("config-token"),
    /** The name of the commit status. It also identifies this job's comment. */
    name: getInput("name") || "plangate",
    ...config,
    /** Applies to failures that happen before the config is read. */
    failOn: neverFails ? "never" : "no-go",
    /** The result of the job that ran the tests. */
    tests: getInput("tests"),
    credentials: {
      ...keysFrom((vendor) => secret(keyInputOf(vendor), keyVariableOf(vendor))),
      env: process.env,
      clock,
      // The config comes from the base branch, and changing that takes write access.
      trustBaseUrl: true,
      adapter,
    },
  } as const;
}

/** Reads the shared configs that `extends` names, with the input `config-token` if it is set. */
function sharedReaderFor(connection: Connection, configToken: string | undefined): SharedReader {
  const advice = configToken
    ? 'Check that the token in the input "config-token" can read that repository.'
    : "A workflow's own token reads no other private repository, so give one that does as the input \"config-token\". A fork's run has no secrets, and leaves this to the follow-up workflow.";
  const readerWith = (token?: string) => sharedReader(() => createClient({ ...connection, token }), advice);
  const reader = readerWith(configToken ?? connection.token);
  if (configToken || !isGitea(connection.apiUrl)) return reader;
  // Gitea hides even public repositories from a job's token.
  const anonymous = readerWith();
  return { ...reader, read: async (file) => (await reader.read(file)) ?? anonymous.read(file) };
}
