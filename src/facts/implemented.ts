import { jobOfDocument } from "../change/documents.ts";
import type { PlanJob } from "../change/job.ts";
import type { PlanInTree } from "../code/plan-in-tree.ts";
import type { Plan, PlanDocument, Reference, Step } from "../plan/plan.ts";
import { planIn } from "../plan/read.ts";
import { progressOf } from "../progress/progress.ts";
import { filterAsync, memoize } from "../util/collections.ts";
import { type RuleResult, unchecked, wrongAmong } from "./rule.ts";

// Plans are often committed after their work, which makes their lines, quotations and deletions look wrong. One sign of
// that is work that is marked as done in the plan's first commit. A mark that is added later proves nothing.

/**
 * If the baseline already has the plan's work, the change may have committed its code first. Then the merge base
 * becomes the baseline. No tree older than the merge base is tried.
 */
export async function chooseBaseline(job: PlanJob, tree: PlanInTree) {
  // An addition to a merged plan is about the current code, even if the rest of the plan is implemented.
  const isImplemented = (!job.merged || job.merged.wasDraft === true) && (await progressOf(tree)) === "done";
  const fork = job.commits && job.mergeBase && job.baseline.store.tree(job.mergeBase);
  if (!isImplemented || !fork || fork === job.baseline) return { job, tree, isImplemented };
  const atFork = await tree.at(fork);
  if ((await progressOf(atFork)) === "done") return { job, tree, isImplemented };
  const laterTrees = [job.baseline, ...job.laterTrees.filter((later) => later !== fork)];
  return { job: { ...job, baseline: fork, laterTrees }, tree: atFork, isImplemented: false };
}

/** Marks wrong references as unchecked if the plan's own work is in the tree, and may have changed them. */
export async function uncheckImplemented(
  results: RuleResult[],
  { job, tree, isImplemented }: { job: PlanJob; tree: PlanInTree; isImplemented: boolean },
  reported: string[],
) {
  const { planIndex } = tree;
  const progressAt = memoize((step: Step) => progressOf(tree, { step, trustsCode: true }));
  const doubtful = await filterAsync<RuleResult>(wrongAmong(results), async ({ rule, reference, id }) => {
    const { kind, intent, line } = reference;
    const isReplaced = kind === "quote" || planIndex.removes(reference);
    if (rule.id === "deleted-earlier" || !(isReplaced || kind === "lines" || intent === "creates"))
      return false;
    const [document, step] = [planIndex.documentOf(reference), planIndex.stepOf(reference)];
    const { plan } = document;
    const isMarked = marksWork(plan) || plan.ticked.has(line);
    const first =
      isMarked && !reported.includes(id) && (planIn(jobOfDocument(job, document.file).firstVersion) ?? plan);
    if (isImplemented || (first && (marksWork(first) || first.ticked.size > 0))) return true;
    // A half-built step can explain why code that it replaces is gone. It cannot explain a line number past the end
    // of a file, or a file that it should create and that exists already.
    const progress = step && (await progressAt(step));
    return progress === "done" || (progress === "begun" && isReplaced);
  });
  for (const result of doubtful) result.outcome = unchecked("its step seems to be carried out already");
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
