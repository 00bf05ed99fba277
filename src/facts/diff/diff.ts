import { posix } from "node:path";
import type { ImplementationJob } from "../../change/implementation/job.ts";
import type { Plan } from "../../plan/plan.ts";
import { commitBeforeAdding, type FileChange } from "../../repo/history.ts";
import { once, unique } from "../../util/collections.ts";
import { isProse } from "../../util/file-kinds.ts";
import { Scene } from "../scene.ts";
import { Siblings } from "../siblings.ts";

/** A plan held against both ends of a change. */
export class Diff {
  /** By their names at either end. */
  private readonly byPath: Map<string, FileChange>;

  private constructor(
    private readonly job: ImplementationJob,
    readonly files: FileChange[],
    readonly before: Scene,
    readonly after: Scene,
  ) {
    this.byPath = new Map(
      files.flatMap((file) => unique([file.from ?? file.path, file.path]).map((path) => [path, file])),
    );
  }

  static async open(job: ImplementationJob, plan: Plan, isPlan: (path: string) => boolean): Promise<Diff> {
    const { change, path } = job;
    const subject = {
      plan,
      planPath: path,
      siblings: new Siblings(change.store.tree(change.head), path, isPlan),
    };
    const [files, before] = await Promise.all([
      change.netFiles(),
      Scene.open(subject, change.store.tree(change.mergeBase), []),
    ]);
    const after = await before.at(change.store.tree(change.head), []);
    const own = [path, job.latest?.path];
    return new Diff(
      job,
      files.filter((file) => !own.includes(file.path)),
      before,
      after,
    );
  }

  /** At either end. */
  readonly exists = (path: string) => this.before.index.has(path) || this.after.index.has(path);

  /** What a path that the plan gives can mean at one end. The root's own file hides its namesakes. */
  meant(written: string, end: Scene): string[] {
    const found = end.resolve(written);

    if (!written.includes("/")) return found;
    if (this.exists(written)) return found.filter((path) => path === written);
    // Where the root has the folder, only a changed file can show that the plan counts from somewhere else.
    return this.exists(posix.dirname(written)) ? found.filter((path) => this.byPath.has(path)) : found;
  }

  /** The changed files that a path means or, as a folder, holds. */
  changedAt(written: string): FileChange[] {
    const paths = unique([this.before, this.after].flatMap((end) => this.meant(written, end)));
    return unique(
      paths.flatMap((path) => {
        const file = this.byPath.get(path);
        if (file || this.after.index.files.has(path)) return file ?? [];
        return this.files.filter((other) =>
          [other.path, other.from].some((name) => name?.startsWith(`${path}/`)),
        );
      }),
    );
  }

  /** The files of code that have a word at one end. */
  async holdersOf(word: string, end: Scene): Promise<string[]> {
    return unique((await end.words.occurrences(word)).map(({ path }) => path)).filter(
      (path) => !isProse(path),
    );
  }

  changeOf(path: string): FileChange | undefined {
    return this.byPath.get(path);
  }

  /** Whether other changes have edited one of these files since the plan was merged; nothing if the history does not tell. */
  async wereChangedEarlier(paths: string[]): Promise<boolean | undefined> {
    if (!this.job.forked) return false;
    const origin = await this.origin();
    return origin && paths.some((path) => origin.get(path)?.id !== this.before.index.files.get(path)?.id);
  }

  private readonly origin = once(async () => {
    const { store, mergeBase } = this.job.change;
    const commit = await commitBeforeAdding(store, mergeBase, this.job.forked?.path ?? "");
    return commit ? store.tree(commit).entries() : undefined;
  });
}
