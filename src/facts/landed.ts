import { jobOfDocument } from "../change/documents.ts";
import type { PlanJob } from "../change/job.ts";
import type { PlanInTree } from "../code/plan-in-tree.ts";
import type { Plan, PlanDocument, Reference, Step } from "../plan/plan.ts";
import { planIn } from "../plan/read.ts";
import { progressOf } from "../progress/progress.ts";
import { filterAsync, memoize } from "../util/collections.ts";
import { type RuleResult, refutedAmong, unchecked } from "./rule.ts";

// Plans are often committed after their work, which then makes their lines, quotations and deletions look wrong. A
// plan that is first committed with work marked as done is such a plan. A mark that comes later shows nothing.

/** If the work is in the job's baseline, the change may have put its code first. No tree from before it is tried. */
export async function chooseBaseline(job: PlanJob, tree: PlanInTree) {
  // What is added to a merged plan is about today's code, whatever became of the rest.
  const isLanded = (!job.merged || job.merged.wasDraft === true) && (await progressOf(tree)) === "done";
  const fork = job.commits && job.mergeBase && job.baseline.store.tree(job.mergeBase);
  if (!isLanded || !fork || fork === job.baseline) return { job, tree, isLanded };
  const atFork = await tree.at(fork);
  if ((await progressOf(atFork)) === "done") return { job, tree, isLanded };
  const laterTrees = [job.baseline, ...job.laterTrees.filter((later) => later !== fork)];
  return { job: { ...job, baseline: fork, laterTrees }, tree: atFork, isLanded: false };
}

/** Leaves unchecked what the plan's own work may have changed, where that work is in the tree. */
export async function spareWorkDone(
  results: RuleResult[],
  { job, tree, isLanded }: { job: PlanJob; tree: PlanInTree; isLanded: boolean },
  reported: string[],
) {
  const { claims } = tree;
  const progressAt = memoize((step: Step) => progressOf(tree, { step, trustsCode: true }));
  const spared = await filterAsync<RuleResult>(refutedAmong(results), async ({ rule, reference, id }) => {
    const { kind, claim, line } = reference;
    const isReplaced = kind === "quote" || claims.removes(reference);
    if (rule.id === "deleted-earlier" || !(isReplaced || kind === "lines" || claim === "creates"))
      return false;
    const [document, step] = [claims.documentOf(reference), claims.stepOf(reference)];
    const { plan } = document;
    const isMarked = marksWork(plan) || plan.ticked.has(line);
    const first =
      isMarked && !reported.includes(id) && (planIn(jobOfDocument(job, document.file).firstVersion) ?? plan);
    if (isLanded || (first && (marksWork(first) || first.ticked.size > 0))) return true;
    // A file to create is itself a sign of its step's work, and few edits shorten a file.
    const progress = step && (await progressAt(step));
    return progress === "done" || (progress === "begun" && isReplaced);
  });
  for (const result of spared) result.outcome = unchecked("its step seems to be carried out already");
}

const marksWork = ({ status, steps }: Plan) => status === "done" || steps.some(({ isTicked }) => isTicked);

/** Whether a line was ticked when it was first committed, so that it records work and does not plan it. */
export async function cameTicked(
  { line, subject }: Reference,
  job: PlanJob,
  document: PlanDocument,
): Promise<boolean> {
  if (!document.plan.ticked.has(line)) return false;
  const { head, mergeBase } = job;
  const { path, firstVersion, commits } = jobOfDocument(job, document.file);
  const isCommitted = !head.workTree || (firstVersion && commits?.at(-1) !== head.commit);
  const first = isCommitted
    ? (planIn(firstVersion) ?? document.plan)
    : planIn(mergeBase ? await head.store.tree(mergeBase).bytesIfAny(path) : undefined);
  return first?.references.some((it) => it.subject === subject && first.ticked.has(it.line)) ?? false;
}
