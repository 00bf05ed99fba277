import { context } from "@actions/github";
import { type Client, explained, isApp } from "./client.ts";

export interface PullRequest {
  number: number;
  head: string;
  baseBranch: string;
  isClosed: boolean;
  author: string | undefined;
  isByApp: boolean;
  /** Set if the branch is in a fork. Empty if that fork has been deleted. */
  forkOwner: string | undefined;
  labels: string[];
  /** It is searched for `Plan:` lines, and goes nowhere else. */
  description: string;
  size: { files: number; commits: number };
}

export const repositoryUrl = () => `${context.serverUrl}/${context.repo.owner}/${context.repo.repo}`;
export const workspace = () => process.env.GITHUB_WORKSPACE ?? process.cwd();
export const runUrl = () => `${repositoryUrl()}/actions/runs/${context.runId}`;

export const linksOn = (head: string) => ({ repository: repositoryUrl(), head, run: runUrl() });

/** As it is now: the event may be old, or a re-run's. */
export async function readPullRequest(client: Client, number: number): Promise<PullRequest> {
  const { data } = await client.pulls
    .get({ ...context.repo, pull_number: number })
    .catch(explained("read the pull request", "pull-requests: write"));
  return {
    number,
    head: data.head.sha,
    baseBranch: data.base.ref,
    isClosed: data.state === "closed",
    author: data.user?.login,
    isByApp: isApp(data.user),
    forkOwner:
      data.head.repo?.full_name === data.base.repo?.full_name
        ? undefined
        : (data.head.repo?.full_name?.split("/")[0] ?? ""),
    labels: (data.labels ?? []).map(({ name }) => name),
    description: data.body ?? "",
    size: { files: data.changed_files ?? 0, commits: data.commits ?? 0 },
  };
}
