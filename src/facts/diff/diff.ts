import { posix } from "node:path";
import type { ImplementationJob } from "../../change/implementation/job.ts";
import type { Plan } from "../../plan/plan.ts";
import { commitBeforeAdding, type FileChange } from "../../repo/history.ts";
import { flatMapAsync, once, unique } from "../../util/collections.ts";
import { isProse, isSource } from "../../util/file-kinds.ts";
import { withoutProse } from "../../util/source-text.ts";
import { RuleContext } from "../context.ts";
import { Siblings } from "../siblings.ts";
import { namesDefinedIn } from "../syntax.ts";
import { isMarkComment } from "./marks.ts";

const MAX_FILES_READ = 200;

/** A change's files, and the plan's context before and after it. */
export class Diff {
  /** Keyed by both the old and the new path. */
  private readonly byPath: Map<string, FileChange>;

  private constructor(
    private readonly job: ImplementationJob,
    readonly files: FileChange[],
    readonly before: RuleContext,
    readonly after: RuleContext,
  ) {
    this.byPath = new Map(
      files.flatMap((file) => unique([file.from ?? file.path, file.path]).map((path) => [path, file])),
    );
  }

  static async open(job: ImplementationJob, plan: Plan, isPlan: (path: string) => boolean): Promise<Diff> {
    const { change, path } = job;
    const head = change.store.tree(change.head);
    const siblings = new Siblings(head, path, isPlan);
    const [changed, before] = await Promise.all([
      change.netFiles(),
      RuleContext.open({ plan, planPath: path, siblings }, change.store.tree(change.mergeBase), []),
    ]);
    const files = changed.filter((file) => file.path !== path && file.path !== job.latest?.path);
    return new Diff(job, files, before, await before.at(head, []));
  }

  /** Before or after the change. */
  readonly exists = (path: string) => this.before.index.has(path) || this.after.index.has(path);

  /** The paths that `written` can mean on one side of the change. An exact match hides partial ones. */
  resolve(written: string, side: RuleContext): string[] {
    const found = side.resolve(written);

    if (!written.includes("/")) return found;
    if (this.exists(written)) return found.filter((path) => path === written);
    // If the folder exists from the root, a partial match counts only if that file changed.
    return this.exists(posix.dirname(written)) ? found.filter((path) => this.byPath.has(path)) : found;
  }

  /** The changed files at or under a path. */
  changedAt(written: string): FileChange[] {
    const paths = unique([this.before, this.after].flatMap((side) => this.resolve(written, side)));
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

  /** The code files that contain a word, before the change and after it. A TODO that names it does not count. */
  async filesWith(word: string): Promise<{ was: string[]; is: string[] }> {
    const filesIn = async (side: RuleContext) => {
      const hits = (await side.words.occurrences(word)).filter(({ path }) => !isProse(path));
      const paths = await flatMapAsync(hits, async ({ path, line }) =>
        this.byPath.has(path) && isMarkComment((await side.lines(path))?.[line - 1] ?? "") ? [] : [path],
      );
      return unique(paths);
    };
    const [was, is] = await Promise.all([filesIn(this.before), filesIn(this.after)]);
    return { was, is };
  }

  /** The changed source files that are read in full. */
  readonly sources = once(() =>
    this.files.filter(({ path, after }) => after && isSource(path)).slice(0, MAX_FILES_READ),
  );

  /** The names that those files define and did not before. */
  readonly newDefinitions = once(() =>
    flatMapAsync(this.sources(), async (file) => {
      const namesIn = async (side: RuleContext, path: string) =>
        withoutProse((await side.lines(path)) ?? [])
          .filter((text) => !/\b(?:require|import)\b/.test(text))
          .flatMap(namesDefinedIn);
      const old = new Set(file.from ? await namesIn(this.before, file.from) : []);
      const names = unique(await namesIn(this.after, file.path));
      return names.filter((name) => !old.has(name)).map((name) => ({ name, file }));
    }),
  );

  changeOf(path: string): FileChange | undefined {
    return this.byPath.get(path);
  }

  /** Whether other changes edited any of these files since the plan was merged; undefined if history cannot tell. */
  async wereChangedEarlier(paths: string[]): Promise<boolean | undefined> {
    if (!this.job.forked) return false;
    const origin = await this.origin();
    return origin && paths.some((path) => origin.get(path)?.id !== this.before.index.files.get(path)?.id);
  }

  /** The files as they were just before the plan was merged. */
  private readonly origin = once(async () => {
    const { store, mergeBase } = this.job.change;
    const commit = await commitBeforeAdding(store, mergeBase, this.job.forked?.path ?? "");
    return commit ? store.tree(commit).entries() : undefined;
  });
}
