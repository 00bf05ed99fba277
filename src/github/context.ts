import { configInputsOf } from "../config/inputs.ts";
import { keyInputOf, keysFrom, keyVariableOf } from "../models/keys.ts";
import { memoize } from "../util/collections.ts";
import type { FailOn } from "../verdict/decide.ts";
import { createClients } from "./api/client.ts";
import { hasWriteAccess } from "./api/permissions.ts";
import { GateStatus } from "./api/statuses.ts";
import type { Host } from "./host.ts";
import { createLogger } from "./runner.ts";

export type ActionContext = ReturnType<typeof createContext>;

/** What the steps of one run share. */
export function createContext(host: Host) {
  const { process, github } = host;
  const inputs = readInputs(host);
  const repositoryUrl = `${github.serverUrl}/${github.repo.owner}/${github.repo.repo}`;
  const runUrl = `${repositoryUrl}/actions/runs/${github.runId}`;
  const shared = { ...host, ...createClients(host, inputs), ...createLogger(host), runUrl };
  return {
    ...shared,
    inputs,
    repositoryUrl,
    workspace: process.env.GITHUB_WORKSPACE ?? process.cwd(),
    isCommentEvent: github.eventName === "issue_comment",
    isMaintainer: memoize((login: string) => hasWriteAccess(shared.client, login)),
    statusOn: memoize((sha: string) => new GateStatus(sha, shared)),
  };
}

/** An empty input is unset: that is what a missing secret expands to. */
function readInputs({ core: { getInput, setSecret }, process, adapter }: Host) {
  const secret = (input: string, variable: string) => {
    const value = getInput(input) || process.env[variable]?.trim();
    if (value) setSecret(value);
    return value || undefined;
  };
  const config = configInputsOf(getInput);
  const failOn: FailOn = String(config.overrides["fail-on"]).toLowerCase() === "never" ? "never" : "no-go";
  return {
    token: secret("github-token", "GITHUB_TOKEN") ?? "",
    /** The status context, and the key of the comment. */
    name: getInput("name") || "plangate",
    ...config,
    /** For failures that come before the config is read. */
    failOn,
    /** The result of the job that ran the tests. */
    tests: getInput("tests"),
    credentials: {
      ...keysFrom((vendor) => secret(keyInputOf(vendor), keyVariableOf(vendor))),
      // The config comes from the base branch, which only maintainers can change.
      trustBaseUrl: true,
      adapter,
    },
  };
}
