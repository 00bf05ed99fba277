// Gitea finds a pull request only by the last commit that its merge made. For any other commit, the pull requests that
// were merged soon after it are searched.
import { memoize } from "../util/collections.ts";
import { ignoreNotFound } from "./errors.ts";
import type { Forge } from "./forge.ts";
import type { GiteaApi } from "./gitea-api.ts";

/** Each pull request that is searched costs an API call. */
const MAX_SEARCHED = 100;
export const BARE_COMMITS = { stat: false, files: false, verification: false };

export interface Commit {
  sha: string;
  commit: { message: string; author: { date: string }; committer: { date: string } };
}

interface Merged {
  number: number;
  body: string;
  pull_request?: { merged_at: string | null };
}

/** Compares the author date and the subject, which survive a rebase. */
const isSame = ({ commit: a }: Commit, { commit: b }: Commit) =>
  a.author.date === b.author.date && a.message.split("\n", 1)[0] === b.message.split("\n", 1)[0];
const mergeTimeOf = ({ pull_request }: Merged) => Date.parse(pull_request?.merged_at ?? "");

export function mergesOn(api: GiteaApi): Forge["pullsThatMerged"] {
  const commitsOf = memoize((number: number) =>
    api.all<Commit>("/pulls/{number}/commits", { number, ...BARE_COMMITS }),
  );

  async function search(sha: string): Promise<Merged | undefined> {
    const own = await api.get<Commit>("/git/commits/{sha}", { sha, ...BARE_COMMITS });
    const since = own.commit.committer.date;
    const closed = await api.all<Merged>("/issues", { type: "pulls", state: "closed", since });
    const merged = closed
      .filter((pull) => mergeTimeOf(pull) >= Date.parse(since))
      .sort((a, b) => mergeTimeOf(a) - mergeTimeOf(b));
    for (const pull of merged.slice(0, MAX_SEARCHED))
      if ((await commitsOf(pull.number)).some((commit) => isSame(commit, own))) return pull;
    return undefined;
  }

  return async (sha) => {
    const pull =
      (await api.get<Merged>("/commits/{sha}/pull", { sha }).catch(ignoreNotFound)) ?? (await search(sha));
    return pull ? [{ number: pull.number, description: pull.body }] : [];
  };
}
