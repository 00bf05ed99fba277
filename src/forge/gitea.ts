// Gitea's API follows GitHub's, so only what differs is here.
import { flatMapAsync, memoize, once } from "../util/collections.ts";
import type { Client } from "./client.ts";
import type { CommitStatus, Forge } from "./forge.ts";
import { writeAccessOn } from "./gitea-access.ts";
import { giteaApi, PAGE } from "./gitea-api.ts";
import { BARE_COMMITS, type Commit, mergesOn } from "./gitea-merges.ts";
import { changedFileOf, commitOf, gitHub, headOf, linesOf, ONCE, type Site } from "./github.ts";
import { WORKFLOW_LOGINS } from "./markers.ts";

type RawPull = Parameters<typeof headOf>[0];
type RawFile = Parameters<typeof changedFileOf>[0];
type User = { login: string } | null;
type Event = { type: string; body: string; user: User; label: { name: string } | null };
type Note = { id: number; body: string; path: string; position: number; user: User };
interface Status {
  id: number;
  context: string;
  status: CommitStatus["state"];
  description: string;
  target_url: string;
  created_at: string;
}

export function gitea(client: Client, site: Site): Forge {
  const api = giteaApi(client, site.repo);
  const same = gitHub(client, site);
  const ownLogin = once(async () => (await client.users.getAuthenticated()).data.login);
  // Memoized, because `createReviewComment` needs the diff too.
  const linesInDiff = memoize(async (pull: number) => {
    const { parsePatch } = await import("diff");
    const patches = (await api.get<string>("/pulls/{pull}.diff", { pull })).split(/\n(?=diff --git )/);
    const pathIn = (patch: string) =>
      parsePatch(patch.split("\n@@ ", 1).join())[0]?.newFileName?.replace(/^b\//, "") ?? "";
    return new Map(patches.map((patch) => [pathIn(patch), linesOf(patch)]));
  });
  return {
    ...same,
    lineUrl: (commit, path, line) => `${site.url}/src/commit/${commit}/${path}?display=source#L${line}`,
    async ownAmong(authors) {
      const login = await ownLogin();
      return authors.filter((author) => author === login);
    },
    // All workflow jobs write as one account, and on Gitea read access is enough to comment.
    forksCanEdit: async () => (await ownLogin()) === WORKFLOW_LOGINS.gitea,
    hasWriteAccess: writeAccessOn(client, api),
    commitsTouching: async (sha, path) =>
      (await api.all<Commit>("/commits", { sha, path, ...BARE_COMMITS })).map((commit) => commit.sha),

    openPulls: async () => (await api.all<RawPull>("/pulls", { state: "open" })).map(headOf),
    pullsThatMerged: mergesOn(api),
    changedFiles: async (pull) =>
      (await api.all<RawFile>("/pulls/{pull}/files", { pull })).map(changedFileOf),
    async fewCommits(pull) {
      const parameters = { pull, ...BARE_COMMITS, limit: PAGE, page: 1 };
      const { data, headers } = await api.request("GET", "/pulls/{pull}/commits", parameters);
      const commits: Commit[] = data ?? [];
      return commits.length >= Number(headers["x-total-count"]) ? commits.map(commitOf) : undefined;
    },
    async whoSetLabel(pull, name) {
      // With no `page` parameter, Gitea returns all events. A body of "1" means that the label was added.
      const events = await api.get<Event[] | null>("/issues/{pull}/timeline", { pull });
      return events?.findLast(
        ({ type, body, label }) => type === "label" && body === "1" && label?.name === name,
      )?.user?.login;
    },

    async statuses(commit) {
      // The endpoint that GitHub uses fails on Gitea once the commit is pruned. The list is sorted by id, since Gitea's
      // own order is by the second, and one run can set two statuses within a second.
      const listed = await api.all<Status>("/statuses/{commit}", { commit, sort: "leastindex" });
      return listed
        .sort((a, b) => b.id - a.id)
        .map(({ context, status, description, target_url, created_at }) => ({
          name: context,
          state: status,
          description,
          url: target_url || undefined,
          createdAt: created_at,
        }));
    },

    // On Gitea each comment on the diff belongs to a review, and so do its replies. Two of plangate's comments share a
    // review only if they were created at the same time.
    async reviewComments(pull) {
      const author = await ownLogin();
      const reviews = await api.all<{ id: number; user: User }>("/pulls/{pull}/reviews", { pull });
      const own = reviews.filter(({ user }) => user?.login === author);
      return flatMapAsync(own, async ({ id: review }) => {
        const notes = await api.get<Note[]>("/pulls/{pull}/reviews/{review}/comments", { pull, review });
        const hasReplies = notes.length > 1;
        return notes
          .filter(({ user }) => user?.login === author)
          .map(({ id, body, path, position: line }) => ({
            id,
            review,
            body,
            author,
            path,
            line,
            hasReplies,
          }));
      });
    },
    linesInDiff,
    async createReviewComment(pull, commit_id, { body, path, line }) {
      // Gitea has no comment on a whole file, and shows one with no line beside every added line.
      const [new_position] = line ? [line] : ((await linesInDiff(pull)).get(path)?.keys() ?? []);
      if (!new_position) return;
      const review = { event: "COMMENT", commit_id, comments: [{ body, path, new_position }] };
      await api.request("POST", "/pulls/{pull}/reviews", { pull, ...review, ...ONCE });
    },
    updateReviewComment: same.updateComment,
    deleteReviewComment: (pull, { review }) =>
      api.request("DELETE", "/pulls/{pull}/reviews/{review}", { pull, review }),
  };
}
