import { httpStatusOf, ignoreNotFound, rethrowExplained } from "../forge/errors.ts";
import type { Comment } from "../forge/forge.ts";
import { MARKER_START } from "../forge/markers.ts";
import { memoize } from "../util/collections.ts";
import type { Api } from "./api.ts";

const MAX_COMMENT_LENGTH = 65_536;
const CREATE_ATTEMPTS = 3;

/** A snapshot of a pull request's comments, with methods to write plangate's own. */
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
    const { ownComment } = thread;
    if (!ownComment || !forksCanEdit) return thread;
    const { isDigestRecorded } = await import("./ledger-digest.ts");
    // The comment may be forged. Its whole text is discarded, since the part above the ledger could hide another.
    if (!(await isDigestRecorded(ownComment.body, pull, api))) ownComment.body = thread.ownMarker;
    return thread;
  }

  /** The one comment that this job keeps up to date, with its report and its ledger. */
  get ownComment(): Comment | undefined {
    return this.marked(this.ownMarker)[0];
  }

  /** The text of that comment without its marker. */
  get ownText(): string | undefined {
    return this.ownComment?.body.slice(this.ownMarker.length + 1);
  }

  /** Whether another run has written plangate's comment since `earlier` was read. */
  wasRewrittenSince(earlier: Thread): boolean {
    const body = this.ownComment?.body;
    return body !== undefined && body !== earlier.ownComment?.body && !bodiesSentBy(this.api).has(body);
  }

  get maxOwnLength(): number {
    return MAX_COMMENT_LENGTH - this.ownMarker.length - 1;
  }

  get lastId(): number {
    return this.all.at(-1)?.id ?? 0;
  }

  /** The comments that can contain a command. */
  get byPeople(): Comment[] {
    return this.all.filter(({ isBot, author, body }) => author && !isBot && !body.startsWith(MARKER_START));
  }

  hasReplyTo(comment: Comment): boolean {
    return this.marked(this.replyMarker(comment)).length > 0;
  }

  /** The comments of plangate jobs with another `name`. A command that matches nothing here may be meant for them. */
  get ofOtherJobs(): Comment[] {
    return this.marked(`${MARKER_START}:`).filter(({ body }) => !body.startsWith(this.ownMarker));
  }

  /** Rewrites or creates plangate's comment, and returns its URL. */
  async writeOwnComment(text: string, head: string): Promise<string> {
    const [ownComment, ...copies] = this.marked(this.ownMarker);
    const body = `${this.ownMarker}\n${text}`;
    bodiesSentBy(this.api).add(body);
    if (this.forksCanEdit)
      await (await import("./ledger-digest.ts")).recordDigest(body, this.pull, head, this.api);
    // Two concurrent first runs can each create a comment. The oldest is kept.
    for (const { id } of copies) await this.api.deleteComment(id).catch(ignoreNotFound);
    const isStored =
      ownComment &&
      (ownComment.body === body || (await this.api.updateComment(ownComment.id, body).catch(ignoreNotFound)));
    return isStored ? ownComment.url : this.create(this.ownMarker, text);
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

  private get ownMarker(): string {
    return `${MARKER_START}:${encodeURIComponent(this.api.jobName)} -->`;
  }

  private replyMarker({ id }: Comment): string {
    return `${MARKER_START}-reply:${encodeURIComponent(this.api.jobName)}:${id} -->`;
  }
}

/** The comments that plangate wrote. Anyone can copy a marker, so the author is checked too. */
export async function ownAmong<T extends Pick<Comment, "body" | "author">>(all: T[], api: Api) {
  const marked = all.filter(({ body }) => body.startsWith(MARKER_START));
  if (marked.length === 0) return [];
  const own = await api
    .ownAmong(marked.map(({ author }) => author))
    .catch(rethrowExplained("learn the token's name"));
  return marked.filter(({ author }) => own.includes(author));
}

/** Every body that this run has tried to write. Even a request that failed may have been stored. */
const bodiesSentBy = memoize((_: Api) => new Set<string>());
