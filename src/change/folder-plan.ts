import { posix } from "node:path";
import { FOLDER_DOCUMENTS, isFolderDocument, STEPS_DOCUMENT } from "../config/globs.ts";
import type { Tree } from "../repo/tree.ts";
import { unique } from "../util/collections.ts";
import { isProse } from "../util/file-kinds.ts";
import { nameOf } from "../util/paths.ts";
import type { PlanJob } from "./job.ts";

/**
 * Picks a folder plan's documents, such as its proposal, design and tasks, in the order in which they are written. If
 * the folder has none with a known name, all documents directly in it are used.
 */
export function documentsAmong(names: string[]): string[] {
  const own = names.filter((name) => !name.includes("/"));
  const known = FOLDER_DOCUMENTS.flatMap((wanted) => own.filter((name) => name.toLowerCase() === wanted));
  return known.length > 0 ? known : own.filter(isProse);
}

export async function namesUnder(tree: Tree, folder: string): Promise<string[]> {
  const prefix = `${folder}/`;
  return (await tree.paths())
    .filter((path) => path.startsWith(prefix))
    .map((path) => path.slice(prefix.length));
}

export async function documentsIn(tree: Tree, folder: string): Promise<string[]> {
  return documentsAmong(await namesUnder(tree, folder)).map((name) => posix.join(folder, name));
}

/**
 * Combines the jobs of a folder's documents. `earliest` is the one that the change wrote first, and gives the baseline.
 * `names` are all the files under the folder. The job's path is that of the tasks document even before it exists, so
 * that the findings are kept when it is added.
 */
export function folderJob(folder: string, jobs: PlanJob[], earliest: PlanJob, names: string[]): PlanJob {
  // Steps are read from the last document. If no document has a known name, the first is moved there.
  const documents = isFolderDocument(earliest.path) ? jobs : [...jobs.slice(1), ...jobs.slice(0, 1)];
  const last = documents.at(-1) ?? earliest;
  const tasks =
    nameOf(last.path).toLowerCase() === STEPS_DOCUMENT ? last.path : posix.join(folder, STEPS_DOCUMENT);
  const leftOut = names.filter((name) => isProse(name) && !jobs.some(({ path }) => nameOf(path) === name));
  return {
    ...earliest,
    path: isFolderDocument(last.path) ? tasks : last.path,
    source: last.source,
    folder: { path: folder, documents, leftOut },
    laterTrees: unique(jobs.flatMap((job) => [job.baseline, ...job.laterTrees])).filter(
      (tree) => tree !== earliest.baseline,
    ),
    commits: earliest.commits && unique(jobs.flatMap(({ commits = [] }) => commits)),
    firstVersion: last.firstVersion,
    newDocuments: unique([...(earliest.newDocuments ?? []), ...jobs.map((job) => job.path)]),
    merged: jobs.find((job) => job.merged && !job.merged.wasDraft)?.merged,
  };
}
