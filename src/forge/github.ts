import { once } from "../util/collections.ts";
import type { Client, Repository } from "./client.ts";
import { ignoreNotFound } from "./errors.ts";
import type { CommitStatus, Forge } from "./forge.ts";
import { askWhoWeAre } from "./github-login.ts";
import { WORKFLOW_LOGINS } from "./markers.ts";

const PAGE = 100;
export const ONCE = { request: { retries: 0 } };

export interface Site {
  repo: Repository;
  /** The repository's page. */
  url: string;
  graphqlUrl: string;
}

/** Checks both type and name, since Copilot's name does not end in [bot] and Gitea gives no type. */
const isApp = (user: { login: string; type?: string } | null | undefined) =>
  user?.type === "Bot" || user?.login === WORKFLOW_LOGINS.gitea || (user?.login.endsWith("[bot]") ?? false);

export const commitOf = (it: { sha: string; commit: { message: string } }) => ({
  sha: it.sha,
  message: it.commit.message,
});

export const changedFileOf = (file: { filename: string; previous_filename?: string; status: string }) => ({
  path: file.filename,
  from: file.previous_filename,
  isNew: file.status === "added" || file.status === "renamed",
});

export const headOf = (pull: {
  number: number;
  head: { sha: string; ref: string; repo?: { full_name: string } | null };
}) => ({
  number: pull.number,
  head: pull.head.sha,
  headBranch: pull.head.ref,
  headRepository: pull.head.repo?.full_name,
});

export function gitHub(client: Client, { repo, url, graphqlUrl }: Site): Forge {
  const { issues, pulls, repos } = client;
  const paged = { ...repo, per_page: PAGE };
  const filesOf = (pull_number: number) => client.paginate(pulls.listFiles, { ...paged, pull_number });
  const ownAmong = once(() => askWhoWeAre(client, graphqlUrl));
  return {
    // Without "plain", GitHub renders Markdown and ignores the line.
    lineUrl: (commit, path, line) => `${url}/blob/${commit}/${path}?plain=1#L${line}`,
    ownAmong: async (authors) => (await ownAmong())(authors),

    forksCanEdit: async () => false,
    // `author_association` would not do: it hides private members, and says nothing about access.
    async hasWriteAccess(username) {
      const level = await repos.getCollaboratorPermissionLevel({ ...repo, username }).catch(ignoreNotFound);
      return level?.data.permission === "write" || level?.data.permission === "admin";
    },
    async file(path, ref) {
      const file = (await repos.getContent({ ...repo, path, ref }).catch(ignoreNotFound))?.data;
      if (file === undefined) return undefined;
      if (!("type" in file) || file.type !== "file" || file.encoding !== "base64")
        throw new Error(`${path} is no plain file`);
      return Buffer.from(file.content, "base64");
    },
    commitsTouching: async (sha, path) =>
      (await client.paginate(repos.listCommits, { ...paged, sha, path })).map((commit) => commit.sha),

    async pull(pull_number) {
      const { data } = await pulls.get({ ...repo, pull_number });
      return {
        ...headOf(data),
        baseBranch: data.base.ref,
        baseRepository: data.base.repo?.full_name,
        isClosed: data.state === "closed",
        author: data.user?.login,
        isByApp: isApp(data.user),
        labels: (data.labels ?? []).map(({ name }) => name),
        description: data.body ?? "",
        updatedAt: data.updated_at,
        size: { files: data.changed_files ?? 0, hasComments: data.comments !== 0 },
      };
    },
    openPulls: async (head) =>
      (await client.paginate(pulls.list, { ...paged, state: "open", head })).map(headOf),
    async pullsThatMerged(commit_sha) {
      const { data } = await repos.listPullRequestsAssociatedWithCommit({ ...repo, commit_sha });
      return data
        .filter(({ merged_at }) => merged_at)
        .map(({ number, body }) => ({ number, description: body ?? "" }));
    },
    changedFiles: async (pull) => (await filesOf(pull)).map(changedFileOf),
    async fewCommits(pull_number) {
      const { data } = await pulls.listCommits({ ...paged, pull_number });
      return data.length < PAGE ? data.map(commitOf) : undefined;
    },
    async whoSetLabel(issue_number, label) {
      const events = await client.paginate(issues.listEvents, { ...paged, issue_number });
      return events.findLast((it) => it.event === "labeled" && "label" in it && it.label.name === label)
        ?.actor?.login;
    },
    async issue(issue_number) {
      const { data } = await issues.get({ ...repo, issue_number });
      // GitHub redirects the request for a transferred issue. Gitea has no transfers and no `repository_url`.
      const own = `/${repo.owner}/${repo.repo}`.toLowerCase();
      return {
        body: data.body ?? "",
        author: data.user?.login,
        createdAt: data.created_at,
        updatedAt: data.updated_at,
        comments: data.comments,
        isPull: Boolean(data.pull_request),
        hasMoved: data.repository_url?.toLowerCase().endsWith(own) === false,
      };
    },

    async comments(issue_number) {
      const listed = await client.paginate(issues.listComments, { ...paged, issue_number });
      return listed.map(({ id, body, user, created_at, html_url }) => ({
        id,
        body: body ?? "",
        author: user?.login ?? "",
        isBot: isApp(user),
        createdAt: created_at,
        url: html_url,
      }));
    },
    createComment: async (issue_number, body) =>
      (await issues.createComment({ ...repo, issue_number, body, ...ONCE })).data.html_url,
    updateComment: (comment_id, body) => issues.updateComment({ ...repo, comment_id, body }),
    deleteComment: (comment_id) => issues.deleteComment({ ...repo, comment_id }),
    react: (comment_id, content) => client.reactions.createForIssueComment({ ...repo, comment_id, content }),

    async statuses(ref) {
      const { data } = await repos.listCommitStatusesForRef({ ...paged, ref });
      return data.map((status) => ({
        name: status.context,
        state: status.state as CommitStatus["state"],
        description: status.description ?? "",
        url: status.target_url ?? undefined,
        createdAt: status.created_at,
      }));
    },
    setStatus: (sha, { name, state, description, url: target_url }) =>
      repos.createCommitStatus({ ...repo, sha, state, description, target_url, context: name }),

    async reviewComments(pull_number) {
      const listed = await client.paginate(pulls.listReviewComments, { ...paged, pull_number });
      const answered = new Set(listed.map(({ in_reply_to_id }) => in_reply_to_id));
      return listed
        .filter(({ in_reply_to_id }) => !in_reply_to_id)
        .map(({ id, body, user, path, line, subject_type }) => ({
          id,
          body,
          author: user?.login ?? "",
          path,
          line: subject_type === "file" ? undefined : (line ?? undefined),
          hasReplies: answered.has(id),
        }));
    },
    linesInDiff: async (pull) =>
      new Map((await filesOf(pull)).map(({ filename, patch = "" }) => [filename, linesOf(patch)])),
    createReviewComment(pull_number, commit_id, { body, path, line }) {
      const place = line ? ({ line, side: "RIGHT" } as const) : ({ subject_type: "file" } as const);
      return pulls.createReviewComment({ ...repo, pull_number, commit_id, path, body, ...place, ...ONCE });
    },
    updateReviewComment: (comment_id, body) => pulls.updateReviewComment({ ...repo, comment_id, body }),
    deleteReviewComment: (_, { id }) => pulls.deleteReviewComment({ ...repo, comment_id: id }),
  };
}

/** The new version's lines that the hunks of one file's patch show, by number. */
export function linesOf(patch: string): Map<number, string> {
  const lines = new Map<number, string>();
  let line = 0;
  for (const row of patch.split("\n")) {
    const [, start] = /^@@ -\S+ \+(\d+)/.exec(row) ?? [];
    if (start) line = Number(start);
    else if (line > 0 && /^[ +]/.test(row)) lines.set(line++, row.slice(1).replace(/\r$/, ""));
  }
  return lines;
}
