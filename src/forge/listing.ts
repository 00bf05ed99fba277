import { unique } from "../util/collections.ts";
import { type Client, type Connection, createPlainClient, isGitea, pagesOf } from "./client.ts";
import { httpStatusOf, ignoreDenied } from "./errors.ts";
import type { Send } from "./retry.ts";

const PAGE_SIZE = 100;

interface ListedComment {
  id: number;
  /** The number of its pull request or issue. */
  pull: number;
  author: string;
  body: string;
  createdAt: number;
}

/** The fields that GitHub and Gitea share. Gitea leaves `issue_url` empty on a pull request. */
interface RawComment {
  id: number;
  body?: string;
  user?: { login: string } | null;
  created_at: string;
  issue_url?: string;
  pull_request_url?: string;
}

interface RawRepository {
  full_name: string;
  has_issues?: boolean;
  has_pull_requests?: boolean;
}

/** Reads whole accounts and repositories, a page at a time. */
export class Listing {
  private readonly client: Client;

  constructor(
    private readonly connection: Connection,
    private readonly send: Send,
  ) {
    this.client = createPlainClient(connection);
  }

  /** The full names of an organisation's or a user's repositories that can have comments, as far as the token sees. */
  async repositoriesOf(owner: string): Promise<string[]> {
    const names: string[] = [];
    const add = async (path: string, parameters: object) => {
      for await (const page of this.pages<RawRepository>(path, parameters))
        for (const { full_name, has_issues, has_pull_requests } of page)
          if (has_issues !== false || has_pull_requests !== false) names.push(full_name);
    };
    try {
      await add("/orgs/{owner}/repos", { owner });
      return unique(names);
    } catch (error) {
      if (httpStatusOf(error) !== 404) throw error;
    }
    await add("/users/{owner}/repos", { owner });
    // GitHub lists a user's private repositories only among the token's own, and an App's token has none.
    if (this.connection.token && !isGitea(this.connection.apiUrl))
      await add("/user/repos", { affiliation: "owner,collaborator" }).catch(ignoreDenied);
    return unique(names).filter((name) => name.toLowerCase().startsWith(`${owner.toLowerCase()}/`));
  }

  /**
   * The comments written or edited after `since`, oldest first. In that order, an edit during the listing cannot make a
   * comment be missed. It can make one appear twice, so repeats are skipped.
   */
  async *commentsIn(repository: string, since: number): AsyncGenerator<ListedComment> {
    const [owner, repo] = repository.split("/");
    const from = new Date(since).toISOString().replace(/\.\d+/, "");
    const parameters = { owner, repo, since: from, sort: "created", direction: "asc" };
    const seen = new Set<number>();
    for await (const page of this.pages<RawComment>("/repos/{owner}/{repo}/issues/comments", parameters))
      for (const { id, body = "", user, created_at, issue_url, pull_request_url } of page) {
        if (seen.has(id)) continue;
        seen.add(id);
        const pull = Number((issue_url || pull_request_url)?.split("/").at(-1));
        yield { id, pull, author: user?.login ?? "ghost", body, createdAt: Date.parse(created_at) };
      }
  }

  private pages<Item>(url: string, parameters: object) {
    const onGitea = isGitea(this.connection.apiUrl);
    const request = {
      method: "GET",
      url,
      ...parameters,
      [onGitea ? "limit" : "per_page"]: PAGE_SIZE,
    } as const;
    return pagesOf<Item>((page) => this.send(() => this.client.request({ ...request, page })), onGitea);
  }
}
