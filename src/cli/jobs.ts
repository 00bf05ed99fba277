import { createReadStream, existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, posix, relative, resolve } from "node:path";
import { Change } from "../change/change.ts";
import { changedPlans, namedPlan, planInFolder } from "../change/discover.ts";
import { documentsAmong, folderJob, namesUnder } from "../change/folder-plan.ts";
import type { PlanJob } from "../change/job.ts";
import { planMatcherIn, planMatcherOf } from "../change/plan-folders.ts";
import { unreadableFolders, unreviewedIn } from "../change/unreviewed.ts";
import type { Settings } from "../config/schema.ts";
import { MAX_PLAN_BYTES } from "../plan/read.ts";
import { mergeBase } from "../repo/history.ts";
import { unique } from "../util/collections.ts";
import { InputError } from "../util/errors.ts";
import { isProse } from "../util/file-kinds.ts";
import type { Scope } from "./scope.ts";

/** The argument that reads the plan from stdin, and that plan's name in a report. */
export const STDIN = "-";
const STDIN_NAME = "(stdin)";
const NO_PERMISSION = "cannot be read from the disk. Check its permissions";

type FoundPlans = { plans: PlanJob[]; notices?: string[] };

/** The plans named on the command line, or else those that the change adds or edits. */
export async function findJobs(
  named: string[],
  scope: Scope,
  { plans: globs }: Settings,
): Promise<FoundPlans> {
  const { store, head } = scope;
  if (named.length > 0) {
    const change = scope.base ? await Change.between(store, scope.base, head) : undefined;
    const plans = await Promise.all(
      unique(named).map(
        async (plan) => (await folderForArgument(plan, scope, change)) ?? jobForArgument(plan, scope, change),
      ),
    );
    return { plans };
  }
  const change = await changeIn(scope);
  const isPlan = await planMatcherOf(change, globs);
  const skipped = skippedPlans(scope, isPlan);
  const plans = [
    ...(await changedPlans(change, isPlan)).filter(({ path }) => !skipped.includes(path)),
    ...skipped.map((path) => unreadablePlan(path, scope)),
  ];
  const notices = unique([
    ...(await unreviewedIn(change, globs, plans)),
    // An edit inside an unreadable folder would not show in the change, so such folders are named.
    ...(plans.length === 0 ? await unreadableFolders(store.tree(head), globs) : []),
  ]);
  return { plans, notices };
}

/** The plans, and the folders that could contain one, that git could not read from the disk. */
export const skippedPlans = ({ checkout }: Scope, isPlan: (path: string) => boolean) =>
  checkout.skipped.filter((path) => isPlan(path.replace(/\/$/, "/any.md")));

export function unreadablePlan(path: string, { store, head }: Scope, why = NO_PERMISSION): PlanJob {
  const source = { unreadable: why };
  return { path, source, baseline: store.tree(head), laterTrees: [], head: store.tree(head) };
}

/** The change since `--base`, or else since the default branch. */
export async function changeIn({ store, checkout, base, head }: Scope): Promise<Change> {
  const [start, local] = base
    ? [base]
    : await Promise.all([checkout.defaultBranchCommit(), checkout.otherLocalDefaultCommit()]);
  if (!start)
    throw new InputError(
      (await checkout.commitOf("HEAD"))
        ? "There is no default branch to compare with. Name a plan file, or give --base."
        : "The repository has no commit to compare with. Name a plan file.",
    );
  const change = await Change.between(store, start, head);
  // If the branch forked from unpushed commits of the local default branch, the change starts after those commits.
  const fork = local && local !== start && local !== head && (await mergeBase(store, local, head));
  const isLater =
    fork &&
    fork !== change.mergeBase &&
    (await mergeBase(store, fork, change.mergeBase)) === change.mergeBase;
  return isLater ? Change.between(store, local, head) : change;
}

/** The job for a folder whose documents form one plan. Undefined if the argument is not such a folder. */
async function folderForArgument(argument: string, scope: Scope, change: Change | undefined) {
  const { workTree } = scope.checkout;
  const onDisk = findFile(argument, scope);
  if (isProse(argument) || argument === STDIN || (onDisk && !statSync(onDisk).isDirectory()))
    return undefined;
  const inside = onDisk && workTree && relative(workTree, realpathSync.native(onDisk));
  const folder = asGitPath(inside || argument).replace(/\/$/, "");
  const job = change && (await planInFolder(change, folder));
  if (job) return job;
  const tracked = await namesUnder(scope.store.tree(scope.head), folder);
  // Git lists nothing for a folder that is ignored or outside the repository, so the disk is read.
  const names = onDisk && tracked.length === 0 ? readdirSync(onDisk).sort() : tracked;
  const paths = documentsAmong(names).map((name) =>
    join(tracked.length > 0 ? (onDisk ?? folder) : argument, name),
  );
  const jobs = await Promise.all(paths.map((path) => jobForArgument(path, scope, undefined)));
  return jobs[0] && folderJob(posix.dirname(asGitPath(jobs[0].path)), jobs, jobs[0], names);
}

export async function jobForArgument(
  argument: string,
  scope: Scope,
  change: Change | undefined,
): Promise<PlanJob> {
  if (argument === STDIN)
    return jobForText(STDIN_NAME, await readCapped(scope.runtime.openStdin()), scope, change);
  const head = scope.store.tree(scope.head);
  const { workTree } = scope.checkout;
  const fromRoot = asGitPath(argument);
  const file = findFile(argument, scope);
  if (file && statSync(file).isDirectory()) {
    throw new InputError(
      `${argument} is a folder. Name a plan file, or for check and review, a folder that holds one plan's documents.`,
    );
  }
  const inside = file && workTree && pathInside(workTree, file);

  for (const path of head.workTree ? [inside] : [inside, fromRoot]) {
    if (!path) continue;
    if (head.workTree && scope.checkout.skipped.includes(path)) return unreadablePlan(path, scope);
    const job = change && (await namedPlan(change, path));
    if (job) return job;
    if (await head.entry(path)) return { path, source: await head.bytes(path), ...(await treesOf(scope)) };
  }
  if (!file || (inside && !head.workTree)) {
    throw new InputError(
      `${argument} is not in ${head.label}. Check the path${head.workTree ? "" : ", or leave out --head"}.`,
    );
  }

  // Git does not know this file, which is outside the repository, ignored, or a pipe.
  const bytes = await readCapped(createReadStream(file)).catch((error: Error) => {
    throw new InputError(`Cannot read ${file} (${error.message}). Check its permissions.`);
  });
  return jobForText(inside || argument, bytes, scope, change);
}

async function treesOf({ store, checkout, head }: Scope) {
  const tree = store.tree(head);
  return { baseline: tree, laterTrees: [], head: tree, mergeBase: await checkout.commitOf("HEAD") };
}

/** The job for a plan that is in no commit, such as one from stdin or from an agent. */
export async function jobForText(
  path: string,
  bytes: Uint8Array,
  scope: Scope,
  change?: Change,
): Promise<PlanJob> {
  const job = { path, source: { bytes }, ...(await treesOf(scope)) };
  if (!change) return job;
  return {
    ...job,
    baseline: scope.store.tree(change.mergeBase),
    laterTrees: [job.head, scope.store.tree(change.base)],
  };
}

export const asGitPath = (argument: string) => posix.normalize(argument.replaceAll("\\", "/"));

/** Finds a typed path, first from the current folder and then from the repository's root. */
export function findFile(argument: string, { checkout, runtime }: Scope): string | undefined {
  const fromRoot = runtime.fromCwd(join(checkout.workTree ?? ".", asGitPath(argument)));
  return [resolve(runtime.fromCwd(argument)), fromRoot].find((path) => existsSync(path));
}

export function pathInside(folder: string, file: string): string | undefined {
  const path = statSync(file).isFile()
    ? relative(folder, realpathSync.native(file)).replaceAll("\\", "/")
    : "../";
  return path.startsWith("../") || isAbsolute(path) ? undefined : path;
}

/** Stops once the limit is passed, which is enough to refuse the plan. */
async function readCapped(stream: NodeJS.ReadableStream): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of stream) {
    chunks.push(Buffer.from(chunk));
    length += chunk.length;
    if (length > MAX_PLAN_BYTES) break;
  }
  return Buffer.concat(chunks);
}

/** The plans among the files that pre-commit passes, as their pull request would see them. */
export async function jobsForPreCommit(
  files: string[],
  scope: Scope,
  settings: Settings,
): Promise<FoundPlans> {
  const isPlan = await planMatcherIn([scope.store.tree(scope.head)], settings.plans);
  const plans = files
    .map(asGitPath)
    .filter(isPlan)
    .map((path) => (isPlan.isInFolder(path) ? posix.dirname(path) : path));
  return plans.length > 0
    ? findJobs(plans, { ...scope, base: scope.base ?? (await preCommitBase(scope)) }, settings)
    : { plans: [] };
}

/** The first candidate base that shares history with the head. A shallow clone or a new repository may have none. */
async function preCommitBase({ runtime, checkout, store, head }: Scope): Promise<string | undefined> {
  const from = runtime.env.PRE_COMMIT_FROM_REF;
  const candidates = [
    from && checkout.commitOf(from),
    checkout.defaultBranchCommit(),
    checkout.commitOf("HEAD"),
  ];
  for (const commit of await Promise.all(candidates))
    if (commit && (await mergeBase(store, commit, head))) return commit;
  return undefined;
}
