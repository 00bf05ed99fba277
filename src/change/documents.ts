import { fingerprint, unchangedLines } from "../plan/edits.ts";
import type { Plan, PlanDocument } from "../plan/plan.ts";
import { EMPTY, exceededLimit, readPlan } from "../plan/read.ts";
import { digest } from "../util/text.ts";
import type { PlanJob } from "./job.ts";

interface Documents {
  /** In reading order. */
  documents: PlanDocument[];
  /** The last document, which has the steps. */
  plan: Plan;
  /** The same for two versions that differ only in ways that are not edits, such as ticks. */
  planDigest: string;
}

/** A job's plan, which is one document or those of a folder, or why it cannot be reviewed. */
export function documentsOf(job: PlanJob): Documents | { refusal: string } {
  const { folder } = job;
  const sources = folder?.documents ?? [job];
  const texts = sources.flatMap(({ source }) => ("bytes" in source ? [source.bytes] : []));
  const tooLarge = exceededLimit(texts);
  if (tooLarge) return tooLarge;

  const documents: PlanDocument[] = [];
  for (const { path, source } of sources) {
    const read = "bytes" in source ? readPlan(source.bytes) : { refusal: `the plan ${source.unreadable}` };
    if ("plan" in read) documents.push({ file: folder && path, plan: read.plan });
    else if (read.refusal !== EMPTY) return folder ? { refusal: `in ${path}, ${read.refusal}` } : read;
  }
  const plan = documents.at(-1)?.plan;
  if (!plan) return { refusal: EMPTY };
  return (
    exceededLimit([], documents) ?? { documents, plan, planDigest: digest(texts.map(fingerprint).join("\0")) }
  );
}

/** The job of one of a folder's documents, or the job itself if its plan is one file. */
export function jobOfDocument(job: PlanJob, file: string | undefined) {
  return job.folder?.documents.find(({ path }) => path === file) ?? job;
}

/** The base branch's text of a document. A draft outside the plan folders was never reviewed, so it does not count. */
export function mergedTextOf(job: PlanJob, file: string | undefined): string | undefined {
  const { merged } = jobOfDocument(job, file);
  return merged?.wasDraft ? undefined : merged?.text;
}

/** What a change does to a document that the base branch has. */
export interface EditsOfMerged {
  file?: string;
  mergedText: string;
  /** The numbers of the current lines that are new or changed. */
  edited: Set<number>;
  removed: string[];
}

export function editsOfMerged(job: PlanJob, documents: PlanDocument[]): EditsOfMerged[] {
  return documents.flatMap(({ file, plan }) => {
    const mergedText = mergedTextOf(job, file);
    if (mergedText === undefined) return [];
    const text = plan.lines.join("\n");
    const [unchanged, kept] = [unchangedLines(text, mergedText), unchangedLines(mergedText, text)];
    const edited = new Set(plan.lines.flatMap((_, index) => (unchanged.has(index + 1) ? [] : index + 1)));
    const removed = mergedText.split("\n").filter((line, index) => !kept.has(index + 1) && line.trim());
    return [{ file, mergedText, edited, removed }];
  });
}
