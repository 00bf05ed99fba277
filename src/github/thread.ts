import { setTimeout as sleep } from "node:timers/promises";
import { context } from "@actions/github";
import * as z from "zod";
import { memoize } from "../util/collections.ts";
import { type Client, explained, isApp, statusOf } from "./client.ts";

const MAX_COMMENT_LENGTH = 65_536;
const CREATE_ATTEMPTS = 3;
/** All our comments start so. With a personal token, nothing else tells them from a maintainer's. */
const MARKER_START = "<!-- plangate";

export interface Comment {
  id: number;
  body: string;
  author: string;
  isBot: boolean;
  createdAt: string;
  url: string;
}

export type Reaction = "eyes" | "+1" | "confused";

/** A pull request's comments as they were at one moment, and the ways to add to them. */
export class Thread {
  private constructor(
    private readonly client: Client,
    private readonly pull: number,
    private readonly name: string,
    /** Oldest first. */
    private readonly all: Comment[],
    private readonly own: Comment[],
  ) {}

  static async read(client: Client, pull: number, name: string): Promise<Thread> {
    const request = { ...context.repo, issue_number: pull, per_page: 100 };
    const listed = await client
      .paginate(client.issues.listComments, request)
      .catch(explained("read the comments", "pull-requests: write"));
    const all = listed.map(({ id, body, user, created_at, html_url }) => ({
      id,
      body: body ?? "",
      author: user?.login ?? "",
      isBot: isApp(user),
      createdAt: created_at,
      url: html_url,
    }));
    // Anyone can copy a marker, so the author must be us.
    const marked = all.filter(({ body }) => body.startsWith(MARKER_START));
    const login = marked.length > 0 ? await ownLogin(client) : "";
    return new Thread(
      client,
      pull,
      name,
      all,
      marked.filter(({ author }) => author === login || author === `${login}[bot]`),
    );
  }

  /** The one comment that this job keeps. */
  get sticky(): Comment | undefined {
    return this.marked(this.stickyMarker)[0];
  }

  /** The characters that are left for it after its marker. */
  get room(): number {
    return MAX_COMMENT_LENGTH - this.stickyMarker.length - 1;
  }

  get lastId(): number {
    return this.all.at(-1)?.id ?? 0;
  }

  /** Those that can hold a command. */
  get byPeople(): Comment[] {
    return this.all.filter(({ isBot, author, body }) => author && !isBot && !body.startsWith(MARKER_START));
  }

  isAnswered(comment: Comment): boolean {
    return this.marked(this.replyMarker(comment)).length > 0;
  }

  /** The comments of jobs of another name. A command that means nothing here may be meant for one of them. */
  get ofOtherJobs(): Comment[] {
    return this.marked(`${MARKER_START}:`).filter(({ body }) => !body.startsWith(this.stickyMarker));
  }

  /** Rewrites or creates the sticky comment, and returns its address. */
  async write(text: string): Promise<string> {
    const [sticky, ...copies] = this.marked(this.stickyMarker);
    const body = `${this.stickyMarker}\n${text}`;
    // Two first runs can each create one.
    for (const { id } of copies)
      await this.client.issues.deleteComment({ ...context.repo, comment_id: id }).catch(unlessGone);
    const isStored =
      sticky &&
      (sticky.body === body ||
        (await this.client.issues
          .updateComment({ ...context.repo, comment_id: sticky.id, body })
          .catch(unlessGone)));
    return isStored ? sticky.url : this.create(this.stickyMarker, text);
  }

  async reply(comment: Comment, text: string): Promise<void> {
    if (!this.isAnswered(comment)) await this.create(this.replyMarker(comment), text);
  }

  async react({ id }: Comment, content: Reaction): Promise<void> {
    await this.client.reactions.createForIssueComment({ ...context.repo, comment_id: id, content });
  }

  private async create(marker: string, text: string): Promise<string> {
    const request = {
      ...context.repo,
      issue_number: this.pull,
      body: `${marker}\n${text}`,
      request: { retries: 0 },
    };
    for (let attempt = 1; ; attempt++) {
      try {
        return (await this.client.issues.createComment(request)).data.html_url;
      } catch (error) {
        if ((statusOf(error) ?? 500) < 500) throw error;
        await sleep(1000 * attempt);
        // A failed request may still have made the comment.
        const [made] = (await Thread.read(this.client, this.pull, this.name)).marked(marker);
        if (made) return made.url;
        if (attempt === CREATE_ATTEMPTS) throw error;
      }
    }
  }

  private marked(marker: string): Comment[] {
    return this.own.filter(({ body }) => body.startsWith(marker));
  }

  private get stickyMarker(): string {
    return `${MARKER_START}:${encodeURIComponent(this.name)} -->`;
  }

  private replyMarker({ id }: Comment): string {
    return `${MARKER_START}-reply:${encodeURIComponent(this.name)}:${id} -->`;
  }
}

function unlessGone(error: unknown): undefined {
  if (statusOf(error) !== 404) throw error;
}

const viewerSchema = z.object({ data: z.object({ viewer: z.object({ login: z.string() }) }) });

/** REST has no call for this that an App's token may make. */
const ownLogin = memoize(async (client: Client): Promise<string> => {
  const { data } = await client
    .request<string>(`POST ${context.graphqlUrl}`, { query: "{ viewer { login } }" })
    .catch(explained("learn its own name", "pull-requests: write"));
  const login = viewerSchema.safeParse(data).data?.data.viewer.login;
  if (!login) throw new Error("GitHub did not say whose token this is. Run the job again.");
  return login;
});
