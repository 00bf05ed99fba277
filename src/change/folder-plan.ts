import { posix } from "node:path";
import { FOLDER_DOCUMENTS, STEPS_DOCUMENT } from "../config/globs.ts";
import { markerFor } from "../plan/parts.ts";
import type { Tree } from "../repo/tree.ts";
import { unique } from "../util/collections.ts";
import { isProse } from "../util/file-kinds.ts";
import { folderOf, nameOf } from "../util/paths.ts";
import { decode, looksBinary, splitLines, truncated } from "../util/text.ts";
import type { PlanJob } from "./job.ts";

/** A folder's proposal, design, tasks and the like; or, if it has none of those, all its documents. */
export function documentsAmong(names: string[]): string[] {
  const known = FOLDER_DOCUMENTS.filter((name) => names.includes(name));
  return known.length > 0 ? known : names.filter(isProse);
}

const namesIn = async (tree: Tree, folder: string) =>
  (await tree.paths()).filter((path) => path.startsWith(folder) && folderOf(path) === folder).map(nameOf);

export async function documentsIn(tree: Tree, folder: string): Promise<string[]> {
  return documentsAmong(await namesIn(tree, folder)).map((name) => posix.join(folder, name));
}

/** A notice of the documents beside a folder's plan, which may be plans of their own. */
export async function leftOutOf({ folder, head }: PlanJob): Promise<string[]> {
  if (!folder) return [];
  const read = folder.documents.map(({ path }) => nameOf(path));
  const others = (await namesIn(head, folder.path)).filter((name) => isProse(name) && !read.includes(name));
  const listed = truncated(others, 10, (more) => `and ${more} more`).join(", ");
  return listed ? [`The plan \`${folder.path}\` leaves out ${listed}. Name a file to have it reviewed.`] : [];
}

/** Where a line of a folder's plan lies. */
export function placeIn({ documents }: NonNullable<PlanJob["folder"]>, line: number) {
  const document = documents.findLast(({ offset }) => offset <= line) ?? documents[0];
  return { file: document?.path, line: Math.max(1, line - (document?.offset ?? 0)), isNew: document?.isNew };
}

/**
 * One job from the jobs of a folder's documents. `earliest` is the one that the change wrote first, and gives the
 * baseline. The job goes by the path of the tasks, even before there are any, so that its findings stay its own.
 */
export function folderJob(folder: string, jobs: PlanJob[], earliest: PlanJob): PlanJob {
  const isKnown = FOLDER_DOCUMENTS.includes(nameOf(earliest.path));
  const path = isKnown ? posix.join(folder, STEPS_DOCUMENT) : (jobs[0] ?? earliest).path;
  const main = jobs.find((job) => job.path === path);
  const ordered = [...(main ? [main] : []), ...jobs.filter((job) => job !== main)];
  const joined = (textOf: (job: PlanJob) => string) =>
    ordered.map((job) => [
      ...(job === main ? [] : [markerFor(job.path)]),
      ...splitLines(textOf(job).replace(/\r\n?/g, "\n")),
    ]);

  const parts = joined(({ source }) => ("bytes" in source ? decode(source.bytes) : ""));
  const [fault] = ordered.flatMap(({ path: own, source }) => {
    const why = "unreadable" in source ? source.unreadable : looksBinary(source.bytes) && "is not UTF-8 text";
    return why ? { unreadable: `has a document, ${own}, that ${why}` } : [];
  });
  let before = 0;
  const documents = ordered.map((job, index) => {
    const offset = before + Number(job !== main);
    before += parts[index]?.length ?? 0;
    return { path: job.path, offset, isNew: !job.merged };
  });
  const merged = ordered.find((job) => job.merged && !job.merged.wasDraft)?.merged;
  const mergedText = joined((job) => (job.merged?.wasDraft ? "" : (job.merged?.text ?? "")));
  return {
    ...earliest,
    path,
    folder: { path: folder, documents },
    source: fault ?? { bytes: Buffer.from(`${parts.flat().join("\n")}\n`) },
    laterTrees: unique(jobs.flatMap((job) => [job.baseline, ...job.laterTrees])).filter(
      (tree) => tree !== earliest.baseline,
    ),
    commits: earliest.commits && unique(jobs.flatMap(({ commits = [] }) => commits)),
    firstVersion: main?.firstVersion,
    newDocuments: unique([...(earliest.newDocuments ?? []), ...jobs.map((job) => job.path)]),
    merged: merged && { ...merged, text: mergedText.flat().join("\n") },
  };
}
