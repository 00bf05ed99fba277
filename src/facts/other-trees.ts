import { jobOfDocument } from "../change/documents.ts";
import { PathIndex } from "../code/path-index.ts";
import type { PlanInTree } from "../code/plan-in-tree.ts";
import { spellingOf } from "../plan/introductions.ts";
import { type Reference, saysItExists } from "../plan/plan.ts";
import { changesBetween, mergeBase } from "../repo/history.ts";
import type { Tree } from "../repo/tree.ts";
import { capSeverity } from "../verdict/severity.ts";
import { type RuleContext, type RuleResult, wrongAmong } from "./rule.ts";

/** Revises the baseline's results with what the other trees of the plan's change show. */
export async function checkOtherTrees(results: RuleResult[], baseline: PlanInTree, context: RuleContext) {
  const { job } = context;
  for (const tree of job.laterTrees) await checkAgainIn(tree, results, baseline, context);
  // A merged plan's own steps may have changed what it names, so that is checked in the tree that it was written for.
  for (const document of baseline.planIndex.documents) {
    const { merged } = jobOfDocument(job, document.file);
    const textOf = (it: Reference) =>
      it.kind === "lines" ? `${it.ranges[0]?.start}` : it.kind === "symbol" ? spellingOf(it) : it.subject;
    const isOld = (it: Reference) =>
      baseline.planIndex.documentOf(it) === document && merged?.text.includes(textOf(it));
    const named = wrongAmong(results).filter(({ reference }) => isOld(reference));
    if (merged?.origin) await checkAgainIn(merged.origin, named, baseline, context);
    // A shallow history lacks that tree, so the severity is lowered instead.
    else
      for (const { outcome } of named)
        outcome.severity = capSeverity(outcome.severity, { alreadyMerged: true });
  }
  for (const { rule, reference, outcome } of wrongAmong(results)) {
    if (rule.id !== "missing-file" || outcome.severity !== "BLOCKER") continue;
    if ((await PathIndex.of(job.head)).endingIn(reference.subject).length === 0) continue;
    outcome.severity = capSeverity(outcome.severity, { addedLater: true });
    outcome.fix = "This change adds it, but not before the plan. Say in the plan where it comes from.";
  }
}

/** Checks the wrong references again in another tree, and takes that outcome wherever it is not wrong. */
async function checkAgainIn(tree: Tree, results: RuleResult[], baseline: PlanInTree, context: RuleContext) {
  if (wrongAmong(results).length === 0) return;
  const changes = await changesBetween(tree.store, baseline.code.tree.commit, tree.commit);
  // The working tree has ignore rules of its own, even with the same files.
  if (!tree.workTree && changes.every(({ path }) => path === baseline.planPath)) return;
  const other = await baseline.at(tree);
  const checkAgain = async (result: RuleResult) => {
    const outcome = await result.rule.check(result.reference, other, context);
    if (outcome && outcome.state !== "wrong") result.outcome = outcome;
  };
  await Promise.all(wrongAmong(results).map(checkAgain));
}

/** Marks a confirmed reference as wrong if the base branch has removed its subject since the change forked. */
export async function reportRemovedFromBase(
  results: RuleResult[],
  baseline: PlanInTree,
  context: RuleContext,
) {
  const { base } = context.job;
  const { store, commit } = baseline.code.tree;
  const needed = results
    .filter(
      ({ rule, outcome }) => /^missing-(?:file|symbol|import)/.test(rule.id) && outcome.state === "confirmed",
    )
    .filter(({ reference }) => saysItExists(reference) && !baseline.planIndex.removes(reference));
  if (!base || base.commit === commit || needed.length === 0) return;
  const fork = await mergeBase(store, commit, base.commit);
  if (!fork || fork === base.commit) return;
  const [now, then] = await Promise.all([baseline.at(base), baseline.at(store.tree(fork))]);
  const checkAgain = async (result: RuleResult) => {
    const outcome = await result.rule.check(result.reference, now, context);
    if (outcome?.state !== "wrong") return;
    // Something that the change itself added was never on the base branch, so it was not removed from there.
    if ((await result.rule.check(result.reference, then, context))?.state !== "confirmed") return;
    const severity = capSeverity(outcome.severity, { removedSince: true });
    const fix = `The plan has gone stale since it was written. ${outcome.fix}`;
    result.outcome = { ...outcome, severity, title: `${outcome.title} on the base branch any more`, fix };
  };
  await Promise.all(needed.map(checkAgain));
}
