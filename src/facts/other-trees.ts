import { jobOfDocument } from "../change/documents.ts";
import { PathIndex } from "../code/path-index.ts";
import type { PlanInTree } from "../code/plan-in-tree.ts";
import { spellingOf } from "../plan/introductions.ts";
import { type Reference, saysItExists } from "../plan/plan.ts";
import { changesBetween, mergeBase } from "../repo/history.ts";
import type { Tree } from "../repo/tree.ts";
import { capSeverity } from "../verdict/severity.ts";
import { type RuleResult, refutedAmong, type Surroundings } from "./rule.ts";

/** Applies what the other trees of the plan's change show to the results at its baseline. */
export async function checkOtherTrees(results: RuleResult[], baseline: PlanInTree, around: Surroundings) {
  const { job } = around;
  for (const tree of job.laterTrees) await clearIn(tree, results, baseline, around);
  // A merged plan's own steps may have changed what it names, so that is checked in the tree that it was written for.
  for (const document of baseline.claims.documents) {
    const { merged } = jobOfDocument(job, document.file);
    const textOf = (it: Reference) =>
      it.kind === "lines" ? `${it.ranges[0]?.start}` : it.kind === "symbol" ? spellingOf(it) : it.subject;
    const isOld = (it: Reference) =>
      baseline.claims.documentOf(it) === document && merged?.text.includes(textOf(it));
    const named = refutedAmong(results).filter(({ reference }) => isOld(reference));
    if (merged?.origin) await clearIn(merged.origin, named, baseline, around);
    // A shallow history lacks that tree.
    else
      for (const { outcome } of named)
        outcome.severity = capSeverity(outcome.severity, { alreadyMerged: true });
  }
  for (const { rule, reference, outcome } of refutedAmong(results)) {
    if (rule.id !== "missing-file" || outcome.severity !== "BLOCKER") continue;
    if ((await PathIndex.of(job.head)).endingIn(reference.subject).length === 0) continue;
    outcome.severity = capSeverity(outcome.severity, { addedLater: true });
    outcome.fix = "This change adds it, but not before the plan. Say in the plan where it comes from.";
  }
}

/** Runs the refuted checks again in another tree, and takes its outcome wherever it is better. */
async function clearIn(tree: Tree, results: RuleResult[], baseline: PlanInTree, around: Surroundings) {
  if (refutedAmong(results).length === 0) return;
  const changes = await changesBetween(tree.store, baseline.code.tree.commit, tree.commit);
  // The working tree has ignore rules of its own, even with the same files.
  if (!tree.workTree && changes.every(({ path }) => path === baseline.planPath)) return;
  const other = await baseline.at(tree);
  const checkAgain = async (result: RuleResult) => {
    const outcome = await result.rule.check(result.reference, other, around);
    if (outcome && outcome.state !== "refuted") result.outcome = outcome;
  };
  await Promise.all(refutedAmong(results).map(checkAgain));
}

/** A plan goes stale when the base branch removes what it builds on. */
export async function refuteRemovedFromBase(
  results: RuleResult[],
  baseline: PlanInTree,
  around: Surroundings,
) {
  const { base } = around.job;
  const { store, commit } = baseline.code.tree;
  const needed = results
    .filter(
      ({ rule, outcome }) => /^missing-(?:file|symbol|import)/.test(rule.id) && outcome.state === "confirmed",
    )
    .filter(({ reference }) => saysItExists(reference) && !baseline.claims.removes(reference));
  if (!base || base.commit === commit || needed.length === 0) return;
  const fork = await mergeBase(store, commit, base.commit);
  if (!fork || fork === base.commit) return;
  const [now, then] = await Promise.all([baseline.at(base), baseline.at(store.tree(fork))]);
  const checkAgain = async (result: RuleResult) => {
    const outcome = await result.rule.check(result.reference, now, around);
    if (outcome?.state !== "refuted") return;
    // The base branch never had what the change itself brought in.
    if ((await result.rule.check(result.reference, then, around))?.state !== "confirmed") return;
    const severity = capSeverity(outcome.severity, { removedSince: true });
    const fix = `The plan has gone stale since it was written. ${outcome.fix}`;
    result.outcome = { ...outcome, severity, title: `${outcome.title} on the base branch any more`, fix };
  };
  await Promise.all(needed.map(checkAgain));
}
