import { posix } from "node:path";
import { fingerprint } from "../plan/edits.ts";
import { FETCH_ALL } from "../repo/git.ts";
import {
  changesBetween,
  commitsTouching,
  type FileChange,
  mergeBase,
  messagesIn,
  movesBetween,
  netChanges,
} from "../repo/history.ts";
import type { Store } from "../repo/store.ts";
import { memoize, once, unique } from "../util/collections.ts";
import { InputError } from "../util/errors.ts";

/** `base..head`, seen as a pull request. */
export class Change {
  private constructor(
    readonly store: Store,
    /** The tip of the base branch. */
    readonly base: string,
    readonly head: string,
    readonly mergeBase: string,
    readonly files: FileChange[],
  ) {}

  static async between(store: Store, base: string, head: string): Promise<Change> {
    const fork = await mergeBase(store, base, head);
    if (!fork) {
      throw new InputError(
        "The base and the head share no history. Choose another base, or run `git fetch --unshallow` in a shallow clone.",
      );
    }
    return new Change(store, base, head, fork, await changesBetween(store, fork, head));
  }

  /** A change that is compared with `start` itself, not with a merge base. */
  static async from(store: Store, start: string, head: string): Promise<Change> {
    return new Change(store, start, head, start, await changesBetween(store, start, head));
  }

  /** The same change with a cache of its own, which is freed along with it. */
  withOwnCache(): Change {
    return new Change(this.store.withOwnCache(), this.base, this.head, this.mergeBase, this.files);
  }

  /** The changed files that `isWanted` selects, each with the path that it was moved from, if any. */
  async withMoves(isWanted: (path: string) => boolean): Promise<FileChange[]> {
    const wanted = this.files.filter((file) => file.after && isWanted(file.path));
    const extensions = unique(wanted.filter((file) => !file.before).map((file) => posix.extname(file.path)));
    const deleted = this.files.filter((file) => !file.after && extensions.includes(posix.extname(file.path)));
    if (deleted.length === 0) return wanted;

    // Files are also matched by content. Git misses the move of a short checklist if every line was ticked too.
    const byContent = new Map(
      await Promise.all(deleted.map(async (file) => [await this.fingerprintOf(file.before), file] as const)),
    );
    const pathspecs = extensions.map((extension) => `*${extension}`);
    const similar = await movesBetween(this.store, this.mergeBase, this.head, pathspecs);
    return Promise.all(
      wanted.map(async (file) => {
        if (file.before) return file;
        const content = await this.fingerprintOf(file.after);
        const source = (content && byContent.get(content)) || similar.find(({ path }) => path === file.path);
        return { ...file, from: source?.from, before: source?.before };
      }),
    );
  }

  /** The net diff, in which a moved file is one entry. */
  readonly netFiles = once(() => netChanges(this.store, this.mergeBase, this.head));

  readonly messages = once(() => messagesIn(this.store, this.range));

  get range(): string {
    return `${this.base}..${this.head}`;
  }

  async isEdit({ before, after }: FileChange): Promise<boolean> {
    if (before === after) return false;
    const [old, current] = await Promise.all([this.fingerprintOf(before), this.fingerprintOf(after)]);
    return old !== current;
  }

  /** The change's commits that touch files with this extension, newest first. */
  readonly commitsFor = memoize((extension: string) =>
    commitsTouching(this.store, this.range, [`*${extension}`]),
  );

  private async fingerprintOf(blob: string | undefined): Promise<string | undefined> {
    if (!blob) return undefined;
    const bytes = await this.store.blob(blob);
    if (bytes) return fingerprint(bytes);
    throw new InputError(`This partial clone lacks a version of a plan. ${FETCH_ALL}.`);
  }
}
