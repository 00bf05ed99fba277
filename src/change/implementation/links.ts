import { needingPlan, unarchived } from "../../config/globs.ts";
import type { Settings } from "../../config/schema.ts";
import { tickCount } from "../../plan/edits.ts";
import { readPlan } from "../../plan/read.ts";
import type { FileChange } from "../../repo/history.ts";
import { type Query, search } from "../../repo/search.ts";
import { filterAsync, flatMapAsync, unique } from "../../util/collections.ts";
import { isGeneratedPath, isProse } from "../../util/file-kinds.ts";
import { issueIn } from "../../util/issue-path.ts";
import { folderOf } from "../../util/paths.ts";
import { count } from "../../util/text.ts";
import type { Change } from "../change.ts";
import { documentsIn } from "../folder-plan.ts";
import { planMatcherOf } from "../plan-folders.ts";
import { codeAmong } from "./code.ts";
import { type Hint, hintFor } from "./hint.ts";
import type { ClaimedSteps, ImplementationJob, IssueReader, Versions } from "./job.ts";
import { issueVersions, namedPlans } from "./named.ts";
import { documentsEditedBy, filesNamedBy } from "./plan-files.ts";
import { type Moves, versionsOf } from "./versions.ts";

/** Ticking or archiving more merged plans than this at once is housekeeping, not implementation. */
const MAX_FINISHED_AT_ONCE = 5;

export interface LinkOptions {
  settings: Settings;
  description?: string;
  repositoryUrl?: string;
  readIssue?: IssueReader;
  /** The plans that earlier runs reviewed. */
  reviewedPlans?: string[];
  /** A person asked for the review, so a plan counts even without code, and all its steps are claimed. */
  isAsked?: boolean;
}

/** The plans that a `Plan:` line names, and those that the change ticks, archives, or adds along with code. */
export async function implementedPlans(change: Change, options: LinkOptions) {
  const { settings, isAsked } = options;
  const isPlan = await planMatcherOf(change, settings.plans);
  const documents = await documentsAround(change, isPlan);
  const moves = movesAmong(documents);
  const { named, broken, inIssues, hasUnreadIssue, notices } = await namedPlans(change, options, isPlan);
  const paths = change.files.map(({ path }) => path);
  const required = needingPlan(paths, settings["require-plan"], isPlan);
  const code = unique([...(await codeAmong(paths, change.store.tree(change.base), isPlan)), ...required]);
  const head = change.store.tree(change.head);
  // For a folder plan, the code is checked against the tasks, or else against the folder's last document.
  const touched = await filterAsync(
    await addedOrFinished(documents, change, isPlan),
    async ({ path, from }) => {
      const isInFolder = isPlan.isInFolder(from ?? unarchived(path) ?? path);
      return !isInFolder || (await documentsIn(head, folderOf(path))).at(-1) === path;
    },
  );
  const finished = touched.filter(({ before }) => before);
  const isHousekeeping = finished.length > MAX_FINISHED_AT_ONCE;
  const jobs = new Map<string, ImplementationJob>();
  const link = async (path: string, claimed?: ClaimedSteps, isFinished = false) => {
    const job = jobOf(change, path, inIssues.get(path) ?? (await versionsOf(change, path, moves)), claimed);
    // A merged plan's work may be wholly in lockfiles or generated files, as with a dependency upgrade.
    const isClaimedWork = claimed && job.merged && paths.some(isGeneratedPath);
    const hasWork = isClaimedWork || code.length > 0 || changesDocuments(job, isPlan);
    const hasNoCode = isFinished && !hasWork;
    if (!jobs.has(job.path) && (isAsked || hasWork || hasNoCode))
      jobs.set(job.path, {
        ...job,
        hasNoCode,
        planToVerify: job.planToVerify ?? { refusal: "the plan is not a plain file. Name the file itself" },
      });
  };
  for (const [path, claimed] of named) await link(path, claimed);
  for (const { path, from, before } of touched)
    if (before ? !isHousekeeping : isAsked || !paths.every(isPlan))
      await link(path, isAsked ? "all" : undefined, from !== undefined && isPlan(from));

  // Deleting or moving a reviewed plan must not let its code escape review.
  const others = [...jobs.values()];
  for (const path of unique(options.reviewedPlans ?? [])) {
    if (isPlan(path) && (await head.entry(path))) continue;
    const job = jobOf(change, path, await versionsOf(change, path, moves));
    // A folder plan is stored under the path of its tasks document, which may not exist yet.
    if (!job.planToVerify && isPlan.isInFolder(path) && (await documentsIn(head, folderOf(path))).length > 0)
      continue;
    if (!job.merged && !jobs.has(job.path) && keepsCode(job, others, code)) jobs.set(job.path, job);
  }

  const advice = code.length > 0 ? " Name one in a `Plan:` line to have the code reviewed against it." : "";
  const housekeeping = `${count(finished.length, "merged plan")} are ticked or archived at once, so none is compared with the code.${advice}`;
  const implementations = [...broken, ...jobs.values()];
  const { hint, nothingToReview }: Hint =
    // A hint does not affect the verdict, so a failure to make one is ignored.
    implementations.length === 0 ? await hintOn(change, code, isPlan, options).catch(() => ({})) : {};
  return {
    implementations,
    /** The changed paths that need a plan. A plan in an issue is enough, though only the Action can read it. */
    required: hasUnreadIssue ? [] : required,
    nothingToReview,
    notices: [...notices, ...(isHousekeeping ? [housekeeping] : []), ...(hint ? [hint] : [])],
  };
}

async function hintOn(
  change: Change,
  code: string[],
  isPlan: (path: string) => boolean,
  { description = "", repositoryUrl }: LinkOptions,
): Promise<Hint> {
  if (code.length === 0) return {};
  const texts = [description, ...(await change.messages())];
  const files = await change.store.tree(change.head).entries();
  const added = change.files.filter(({ before }) => !before).map(({ path }) => path);
  const fork = change.store.tree(change.mergeBase);
  const documents = {
    search: (query: Query) => search(fork, query),
    read: (path: string) => fork.bytesIfAny(path),
  };
  return hintFor({ texts, repositoryUrl, code, added, isPlan, exists: (path) => files.has(path), documents });
}

/** Jobs for the plans at `paths`, which the change no longer names, if it still has work that could belong to them. */
export async function unlinkedPlans(change: Change, paths: string[], { settings, readIssue }: LinkOptions) {
  if (paths.length === 0) return [];
  const isPlan = await planMatcherOf(change, settings.plans);
  const moves = movesAmong(await documentsAround(change, isPlan));
  const changed = change.files.map(({ path }) => path);
  const hasCode = (await codeAmong(changed, change.store.tree(change.base), isPlan)).length > 0;
  return flatMapAsync(paths, async (path): Promise<ImplementationJob[]> => {
    const number = issueIn(path);
    const read =
      number && readIssue ? await issueVersions(number, readIssue) : await versionsOf(change, path, moves);
    const job = { ...jobOf(change, path, "refusal" in read ? {} : read), isUnlinked: true };
    const hasWork = hasCode || (job.merged && changed.some(isGeneratedPath)) || changesDocuments(job, isPlan);
    return hasWork ? [job] : [];
  });
}

/** The plan that is, or was, at `path`; undefined if the change knows no such file. */
export async function namedImplementation(
  change: Change,
  path: string,
  claimed: ClaimedSteps,
  { plans }: Settings,
): Promise<ImplementationJob | undefined> {
  const moves = movesAmong(await documentsAround(change, await planMatcherOf(change, [...plans, path])));
  const job = jobOf(change, path, await versionsOf(change, path, moves), claimed);
  return job.planToVerify && job;
}

export function jobOf(
  change: Change,
  path: string,
  versions: Versions,
  claimed?: ClaimedSteps,
): ImplementationJob {
  const version = versions.merged ?? versions.latest;
  const read = version && readPlan(version.bytes);
  const planToVerify = version && read && ("plan" in read ? { ...version, ...read } : read);
  return { ...versions, change, path: version?.path ?? path, planToVerify, claimed };
}

/** The changed plans, and the documents that a plan may have been moved to. */
function documentsAround(change: Change, isPlan: (path: string) => boolean): Promise<FileChange[]> {
  const losesPlan = change.files.some(({ path, after }) => !after && isPlan(path));
  return change.withMoves((path) => isPlan(unarchived(path) ?? path) || (losesPlan && isProse(path)));
}

function movesAmong(files: FileChange[]): Moves {
  return new Map(files.flatMap(({ from, path }) => (from && from !== path ? [[from, path]] : [])));
}

function addedOrFinished(files: FileChange[], { store }: Change, isPlan: (path: string) => boolean) {
  const ticksIn = async (blob: string | undefined) => tickCount(blob ? await store.blob(blob) : undefined);
  return filterAsync(files, async ({ path, from, before, after }) => {
    if (from === undefined) return isPlan(unarchived(path) ?? path);
    if (!isPlan(from)) return isPlan(path);
    const isArchived = unarchived(path) !== undefined && unarchived(from) === undefined;
    return isArchived || (before !== after && (await ticksIn(after)) > (await ticksIn(before)));
  });
}

/** Some plans are carried out in documents alone, such as prompts or a manual. */
function changesDocuments({ change, planToVerify }: ImplementationJob, isPlan: (path: string) => boolean) {
  if (!planToVerify || "refusal" in planToVerify) return false;
  const documents = change.files
    .map(({ path }) => path)
    .filter((path) => path !== planToVerify.path && !isPlan(path));
  return documentsEditedBy(planToVerify.plan, documents).length > 0;
}

/** If there are other plans, such as a replacement, a deleted plan counts only for code that it alone names. */
function keepsCode(job: ImplementationJob, others: ImplementationJob[], code: string[]): boolean {
  if (others.length === 0) return code.length > 0;
  const theirs = new Set(others.flatMap((other) => filesNamedBy(other, code)));
  return filesNamedBy(job, code).some((path) => !theirs.has(path));
}
