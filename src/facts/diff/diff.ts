import type { ImplementationJob } from "../../change/implementation/job.ts";
import { Code } from "../../code/code.ts";
import { PlanInTree } from "../../code/plan-in-tree.ts";
import type { Plan } from "../../plan/plan.ts";
import { PlanIndex } from "../../plan/plan-index.ts";
import { commitBeforeAdding, type FileChange, netChanges } from "../../repo/history.ts";
import type { IgnoreRules } from "../../repo/ignored.ts";
import { flatMapAsync, memoize, once, unique } from "../../util/collections.ts";

/** A job opens several diffs, so this is cached to search the history only once. */
const commitBeforePlan = memoize(({ change, forked }: ImplementationJob) =>
  commitBeforeAdding(change.store, change.mergeBase, forked?.path ?? "", { followMoves: true }),
);

/** A change's files, and the plan in the trees before and after it. */
export class Diff {
  /** Keyed by both the old and the new path. */
  private readonly byPath = new Map<string, FileChange>();

  private constructor(
    readonly job: ImplementationJob,
    readonly plan: Plan,
    readonly files: FileChange[],
    readonly before: PlanInTree,
    readonly after: PlanInTree,
  ) {
    for (const file of files) this.byPath.set(file.from ?? file.path, file).set(file.path, file);
  }

  static async open(job: ImplementationJob, plan: Plan, ignoreRules?: IgnoreRules): Promise<Diff> {
    const { change, path } = job;
    const [changed, code] = await Promise.all([
      change.netFiles(),
      Code.open(change.store.tree(change.mergeBase), [], ignoreRules),
    ]);
    const files = changed.filter((file) => file.path !== path && file.path !== job.latest?.path);
    const before = new PlanInTree(PlanIndex.of(plan), path, code);
    return new Diff(job, plan, files, before, await before.at(change.store.tree(change.head)));
  }

  /** An empty diff at the merge base. Observing it shows what earlier changes have done. */
  withoutChange(): Diff {
    return new Diff(this.job, this.plan, [], this.before, this.before);
  }

  /** Whether a path exists before or after the change. */
  readonly exists = (path: string) => this.before.code.index.has(path) || this.after.code.index.has(path);

  readonly changeOf = (path: string) => this.byPath.get(path);

  /** The changed files at or under a path. */
  changedAt(written: string): FileChange[] {
    // A path that exists exactly as written means only itself. Any other may be relative to a package's folder.
    const isExact = this.exists(written) && written.includes("/");
    const paths = isExact ? [written] : [...this.before.resolve(written), ...this.after.resolve(written)];
    const under = (path: string) => [...this.byPath.keys()].filter((name) => name.startsWith(`${path}/`));
    const names = paths.flatMap((path) =>
      this.after.code.index.files.has(path) ? path : [path, ...under(path)],
    );
    return unique(names.flatMap((name) => this.byPath.get(name) ?? []));
  }

  /** The changed files that have a word, before or after the change. */
  async filesWith(word: string): Promise<FileChange[]> {
    const hits = await flatMapAsync([this.before, this.after], ({ code }) => code.occurrences(word));
    return unique(hits.flatMap(({ path }) => this.byPath.get(path) ?? []));
  }

  /** Whether other changes edited any of these files since the plan was merged; undefined if history cannot tell. */
  async wereChangedEarlier(paths: string[]): Promise<boolean | undefined> {
    if (!this.job.forked) return false;
    const [commit, { files }] = [await this.origin(), this.before.code.index];
    const origin = commit ? await this.job.change.store.tree(commit).entries() : undefined;
    return origin && paths.some((path) => origin.get(path)?.id !== files.get(path)?.id);
  }

  /**
   * The commit just before the plan was merged, following renames. Undefined if the history does not reach that far.
   */
  readonly origin = once(async () => {
    const { change, hasNoCode } = this.job;
    const commit = await commitBeforePlan(this.job);
    if (!commit || !hasNoCode) return commit;
    // If the plan was merged after its work, later commits cannot show whether a ticked step was done.
    const [files, created] = [await change.store.tree(commit).entries(), this.createdEarlier()];
    return created.length > 0 && created.every((path) => files.has(path)) ? undefined : commit;
  });

  /** The files that the plan creates, and that were there before the change. */
  readonly createdEarlier = once(() =>
    this.before.planIndex.paths.flatMap(({ intent, subject }) =>
      intent === "creates" ? this.before.filesAt(subject) : [],
    ),
  );

  /** Where the plan's work may be: in the diff or, for a change with no code, in all changes since the plan was merged. */
  readonly filesOfWork = once(async () => {
    const { change, hasNoCode } = this.job;
    const origin = hasNoCode && (await this.origin());
    return origin ? netChanges(change.store, origin, change.head) : this.files;
  });
}
