import { setTimeout as sleep } from "node:timers/promises";
import { context } from "@actions/github";
import * as z from "zod";
import { type Client, statusOf } from "./client.ts";

export const MAX_COMMENT_LENGTH = 65_536;
const CREATE_ATTEMPTS = 3;

/** The one comment that a job keeps on a pull request. */
export class StickyComment {
  readonly marker: string;

  constructor(
    private readonly client: Client,
    private readonly pull: number,
    name: string,
  ) {
    this.marker = `<!-- plangate:${encodeURIComponent(name)} -->\n`;
  }

  /** Returns the comment's address. */
  async write(text: string): Promise<string> {
    for (let attempt = 1; ; attempt++) {
      const url = await this.update(text);
      if (url) return url;
      try {
        // A failed request may still have made the comment, so look again before each new try.
        const request = { retries: 0 };
        const created = await this.client.issues.createComment({
          ...this.issue,
          body: this.marker + text,
          request,
        });
        return created.data.html_url;
      } catch (error) {
        if (attempt === CREATE_ATTEMPTS || (statusOf(error) ?? 500) < 500) throw error;
        await sleep(1000 * attempt);
      }
    }
  }

  /** Rewrites the comment if there is one, and returns its address. */
  async update(text: string): Promise<string | undefined> {
    const comment = await this.find();
    const body = this.marker + text;
    if (comment && comment.body !== body) {
      await this.client.issues.updateComment({ ...context.repo, comment_id: comment.id, body });
    }
    return comment?.html_url;
  }

  private get issue() {
    return { ...context.repo, issue_number: this.pull };
  }

  /** Anyone can copy the marker, so the author must be us. */
  private async find() {
    const comments = await this.client.paginate(this.client.issues.listComments, {
      ...this.issue,
      per_page: 100,
    });
    const marked = comments.filter(({ body }) => body?.startsWith(this.marker.trimEnd()));
    if (marked.length === 0) return undefined;
    const login = await this.ownLogin();
    return marked.find(({ user }) => user?.login === login || user?.login === `${login}[bot]`);
  }

  /** REST has no call for this that an App's token may make. */
  private async ownLogin(): Promise<string> {
    const { data } = await this.client.request<string>(`POST ${context.graphqlUrl}`, {
      query: "{ viewer { login } }",
    });
    return viewerSchema.parse(data).data.viewer.login;
  }
}

const viewerSchema = z.object({ data: z.object({ viewer: z.object({ login: z.string() }) }) });
