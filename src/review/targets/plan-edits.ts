import type { PlanJob } from "../../change/job.ts";
import { stepDigest } from "../../change/outline.ts";
import { contains, type Place, type PlanDocument } from "../../plan/plan.ts";
import { flatMapAsync, unique } from "../../util/collections.ts";
import { digest } from "../../util/text.ts";
import { unexaminedIn } from "../../verdict/coverage.ts";
import type { Coverage } from "../../verdict/schema.ts";
import type { WholeBrief } from "../brief/brief.ts";
import type { StepChecklist } from "../brief/checklist.ts";
import type { EditedLines } from "../roles/describe.ts";

// Narrows a later round to a plan's edits, when an earlier round has checked the rest against the same code.

const DIGEST_LENGTH = 6;

export interface PlanToRead {
  job: PlanJob;
  documents: PlanDocument[];
  checklist: () => Promise<StepChecklist[]>;
  brief: () => Promise<WholeBrief>;
}

/** A digest of a step's text, and one of each file that it edits. */
async function digestsOf(step: StepChecklist, { job, documents }: PlanToRead) {
  const files = await Promise.all(
    step.files.map(async (path) => ({
      path,
      digest: digest(`${path} ${(await job.baseline.entry(path))?.id}`, DIGEST_LENGTH),
    })),
  );
  const plan = documents.at(-1)?.plan;
  return { text: plan ? stepDigest(step, plan) : "", files };
}

export async function digestsOfExamined(plan: PlanToRead, coverage: Coverage[]): Promise<string[]> {
  const unexamined = unexaminedIn(coverage);
  const examined = (await plan.checklist()).filter(({ id }) => !unexamined.includes(id));
  const all = await Promise.all(examined.map((step) => digestsOf(step, plan)));
  const ofSteps = all.flatMap(({ text, files }) => [text, ...files.map((file) => file.digest)]);
  return unique([...ofSteps, ...(await plan.brief()).shown.map((entry) => digest(entry, DIGEST_LENGTH))]);
}

/** The parts of the checklist and of the brief that no earlier round has examined in their current form. */
export async function readingOfEdits(plan: PlanToRead, editedLines: EditedLines, examined: string[]) {
  const isEdited = ({ file, line }: Place) => editedLines.get(file)?.has(line) ?? false;
  const edited = [...(editedLines.get(plan.documents.at(-1)?.file) ?? [])];
  const checklist = await flatMapAsync(await plan.checklist(), async (step) => {
    const digests = await digestsOf(step, plan);
    const files = digests.files.filter((file) => !examined.includes(file.digest)).map(({ path }) => path);
    if (files.length === 0 && examined.includes(digests.text)) return [];
    const own = edited.filter((line) => contains(step, line));
    // If the step needs a review but has no edited line, all of its blocks are listed.
    const blocks = step.blocks.filter(
      (block) => own.length === 0 || own.some((line) => contains(block, line)),
    );
    return [{ ...step, files, blocks }];
  });
  const isNew = (entry: string) => !examined.includes(digest(entry, DIGEST_LENGTH));
  return { checklist, ...(await (await plan.brief()).forEdits(isNew, isEdited)) };
}
