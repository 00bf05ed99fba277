import { httpStatusOf, ignoreNotFound, rethrowExplained } from "../forge/errors.ts";
import type { Comment } from "../forge/forge.ts";
import { MARKER_START } from "../forge/markers.ts";
import { memoize } from "../util/collections.ts";
import type { Api } from "./api.ts";

const MAX_COMMENT_LENGTH = 65_536;
const CREATE_ATTEMPTS = 3;

/** A pull request's comments as they were at one moment, and the ways to add to them. */
export class Thread {
  private constructor(
    private readonly api: Api,
    readonly pull: number,
    private readonly all: Comment[],
    private readonly own: Comment[],
    private readonly forksCanEdit: boolean,
  ) {}

  static async read(api: Api, pull: number): Promise<Thread> {
    const all = await api.comments(pull).catch(rethrowExplained("read the comments"));
    const forksCanEdit = await api.forksCanEdit().catch(rethrowExplained("learn the token's name"));
    const thread = new Thread(api, pull, all, await ownAmong(all, api), forksCanEdit);
    const { sticky } = thread;
    if (!sticky || !forksCanEdit) return thread;
    const { isDigestRecorded } = await import("./ledger-digest.ts");
    // All of it goes, as the text above a ledger could be another one.
    if (!(await isDigestRecorded(sticky.body, pull, api))) sticky.body = thread.stickyMarker;
    return thread;
  }

  /** The one comment that this job keeps up to date, with its report and its ledger. */
  get sticky(): Comment | undefined {
    return this.marked(this.stickyMarker)[0];
  }

  /** The sticky comment as `writeSticky` takes it. */
  get stickyText(): string | undefined {
    return this.sticky?.body.slice(this.stickyMarker.length + 1);
  }

  /** Whether another run has written the sticky comment since `earlier` was read. */
  hasNewStickySince(earlier: Thread): boolean {
    const body = this.sticky?.body;
    return body !== undefined && body !== earlier.sticky?.body && !bodiesSentBy(this.api).has(body);
  }

  get maxStickyLength(): number {
    return MAX_COMMENT_LENGTH - this.stickyMarker.length - 1;
  }

  get lastId(): number {
    return this.all.at(-1)?.id ?? 0;
  }

  /** The comments that can hold a command. */
  get byPeople(): Comment[] {
    return this.all.filter(({ isBot, author, body }) => author && !isBot && !body.startsWith(MARKER_START));
  }

  hasReplyTo(comment: Comment): boolean {
    return this.marked(this.replyMarker(comment)).length > 0;
  }

  /** The comments of jobs of another name. A command that means nothing here may be meant for one of them. */
  get ofOtherJobs(): Comment[] {
    return this.marked(`${MARKER_START}:`).filter(({ body }) => !body.startsWith(this.stickyMarker));
  }

  /** Rewrites or creates the sticky comment for a `head`, and returns its address. */
  async writeSticky(text: string, head: string): Promise<string> {
    const [sticky, ...copies] = this.marked(this.stickyMarker);
    const body = `${this.stickyMarker}\n${text}`;
    bodiesSentBy(this.api).add(body);
    if (this.forksCanEdit)
      await (await import("./ledger-digest.ts")).recordDigest(body, this.pull, head, this.api);
    // Two first runs can each create one.
    for (const { id } of copies) await this.api.deleteComment(id).catch(ignoreNotFound);
    const isStored =
      sticky &&
      (sticky.body === body || (await this.api.updateComment(sticky.id, body).catch(ignoreNotFound)));
    return isStored ? sticky.url : this.create(this.stickyMarker, text);
  }

  async reply(comment: Comment, text: string): Promise<void> {
    if (!this.hasReplyTo(comment)) await this.create(this.replyMarker(comment), text);
  }

  private async create(marker: string, text: string): Promise<string> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.api.createComment(this.pull, `${marker}\n${text}`);
      } catch (error) {
        if ((httpStatusOf(error) ?? 500) < 500) throw error;
        await this.api.clock.sleep(1000 * attempt);
        // A failed request may still have made the comment.
        const [made] = (await Thread.read(this.api, this.pull)).marked(marker);
        if (made) return made.url;
        if (attempt === CREATE_ATTEMPTS) throw error;
      }
    }
  }

  private marked(marker: string): Comment[] {
    return this.own.filter(({ body }) => body.startsWith(marker));
  }

  private get stickyMarker(): string {
    return `${MARKER_START}:${encodeURIComponent(this.api.jobName)} -->`;
  }

  private replyMarker({ id }: Comment): string {
    return `${MARKER_START}-reply:${encodeURIComponent(this.api.jobName)}:${id} -->`;
  }
}

/** Anyone can copy a marker, so the author must be us. */
export async function ownAmong<T extends Pick<Comment, "body" | "author">>(all: T[], api: Api) {
  const marked = all.filter(({ body }) => body.startsWith(MARKER_START));
  if (marked.length === 0) return [];
  const own = await api
    .ownAmong(marked.map(({ author }) => author))
    .catch(rethrowExplained("learn the token's name"));
  return marked.filter(({ author }) => own.includes(author));
}

/** Even a request that failed may have been stored. */
const bodiesSentBy = memoize((_: Api) => new Set<string>());
