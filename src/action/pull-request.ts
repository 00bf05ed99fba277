import { rethrowExplained } from "../forge/errors.ts";
import type { Api } from "./api.ts";

export type PullRequest = Awaited<ReturnType<typeof readPullRequest>>;

/** Whether the API's data is older than the event. Only a later update time shows that the head has moved on. */
function isBehind({ pull_request: pull, before }: Api["event"], head: string, updatedAt: string): boolean {
  if (!pull?.head?.sha || pull.head.sha === head) return false;
  const lead = Date.parse(updatedAt) - Date.parse(pull.updated_at);
  return lead < 0 || (head === before && !(lead > 0));
}

/** `isOwn` is false for a pull request other than the one that this run's event is about. */
export async function readPullRequest(api: Api, number: number, { isOwn = true } = {}) {
  const pull = await api.pull(number).catch(rethrowExplained("read the pull request"));
  const { baseBranch, isClosed, author, isByApp, labels, headRepository: source } = pull;
  // For a moment after a push, the API may give the old head.
  const isStale = isOwn && isBehind(api.event, pull.head, pull.updatedAt);
  const head: string = isStale ? api.event.pull_request?.head.sha : pull.head;
  return {
    ...{ number, head, baseBranch, isClosed, author, isByApp, labels },
    /** Set if the branch is in a fork. Empty if that fork has been deleted. */
    forkOwner: source === pull.baseRepository ? undefined : (source?.split("/")[0] ?? ""),
    /** Untrusted. It is only searched for `Plan:` lines. */
    description: pull.description,
    /** Unknown while the API is behind, since its lists of files and commits are then outdated too. */
    size: isStale ? undefined : pull.size,
  };
}

/** The open pull requests whose head is the commit `sha`, or the `branch` of the repository `source`. */
export async function findPullRequests(api: Api, sha: string, source?: string, branch?: string | null) {
  const label = source && branch ? `${source.split("/")[0]}:${branch}` : undefined;
  const pulls = await api.openPulls(label).catch(rethrowExplained("list the pull requests"));
  return pulls
    .filter(
      (pull) => pull.head === sha || (label && pull.headBranch === branch && pull.headRepository === source),
    )
    .map(({ number }) => number);
}
