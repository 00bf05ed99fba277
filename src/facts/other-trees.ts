import { placeIn } from "../change/folder-plan.ts";
import type { PlanJob } from "../change/job.ts";
import type { Reference } from "../plan/plan.ts";
import { changesBetween, mergeBase } from "../repo/history.ts";
import type { Tree } from "../repo/tree.ts";
import { capSeverity } from "../verdict/severity.ts";
import type { RuleContext } from "./context.ts";
import { PathIndex } from "./path-index.ts";
import type { RuleResult } from "./rule.ts";
import { missingFile } from "./rules/missing-file.ts";
import { missingImport } from "./rules/missing-import.ts";
import { missingSymbol } from "./rules/missing-symbol.ts";

// What the job's other trees change about the results at its baseline.

/** A reference that is refuted at the baseline stays so only if no other tree of the job clears it. */
export async function clearInOtherTrees(
  { laterTrees, merged, folder }: PlanJob,
  baseline: RuleContext,
  results: RuleResult[],
) {
  for (const tree of laterTrees) await clearIn(tree, baseline, results);
  if (!merged) return;
  // A merged plan's own steps may have changed what it names, so check that against the tree it was written for.
  const named = results.filter(
    ({ reference }) =>
      merged.text.includes(spellingOf(reference)) && !(folder && placeIn(folder, reference.line).isNew),
  );
  if (merged.origin) return clearIn(merged.origin, baseline, named);
  // A shallow history lacks that tree.
  for (const { outcome } of named)
    if (outcome.state === "refuted")
      outcome.severity = capSeverity(outcome.severity, { alreadyMerged: true });
}

export async function capFilesAddedLater({ head }: PlanJob, results: RuleResult[]): Promise<void> {
  for (const { rule, reference, outcome } of results) {
    if (rule !== missingFile || outcome.state !== "refuted" || outcome.severity !== "BLOCKER") continue;
    if ((await PathIndex.of(head)).endingIn(reference.subject).length === 0) continue;
    outcome.severity = capSeverity(outcome.severity, { addedLater: true });
    outcome.fix = "A later commit of this change adds it. Say in the plan where it comes from.";
  }
}

/** Runs the refuted checks again in another tree, and takes its outcome wherever it is better. */
async function clearIn(tree: Tree, baseline: RuleContext, results: RuleResult[]): Promise<void> {
  const refuted = results.filter(({ outcome }) => outcome.state === "refuted");
  if (refuted.length === 0) return;
  const changes = await changesBetween(tree.store, baseline.tree.commit, tree.commit);
  // The working tree has ignore rules of its own, even with the same files.
  if (!tree.workTree && changes.every(({ path }) => path === baseline.planPath)) return;
  const references = refuted.map(({ reference }) => reference);
  const context = await baseline.at(tree, references);
  await Promise.all(
    refuted.map(async (result) => {
      const outcome = await result.rule.check(result.reference, context);
      if (outcome && outcome.state !== "refuted") result.outcome = outcome;
    }),
  );
}

function spellingOf(reference: Reference): string {
  if (reference.kind === "symbol") return reference.name;
  return reference.kind === "lines" ? `${reference.ranges[0]?.start}` : reference.subject;
}

/** A plan goes stale when the base branch removes what it builds on. */
export async function refuteRemovedFromBase({ base }: PlanJob, baseline: RuleContext, results: RuleResult[]) {
  const { store, commit } = baseline.tree;
  const neededAndThere = results.filter(
    ({ rule, reference, outcome }) =>
      [missingFile, missingSymbol, missingImport].includes(rule) &&
      outcome.state === "confirmed" &&
      reference.intent === "exists" &&
      !baseline.created.lifecycleOf(reference).some(({ intent }) => intent === "deletes"),
  );
  if (!base || base.commit === commit || neededAndThere.length === 0) return;
  const fork = await mergeBase(store, commit, base.commit);
  if (!fork || fork === base.commit) return;
  const references = neededAndThere.map(({ reference }) => reference);
  const [now, then] = await Promise.all([
    baseline.at(base, references),
    baseline.at(store.tree(fork), references),
  ]);
  await Promise.all(
    neededAndThere.map(async (result) => {
      const outcome = await result.rule.check(result.reference, now);
      // The base branch never had what the change itself brought in.
      if (
        outcome?.state !== "refuted" ||
        (await result.rule.check(result.reference, then))?.state !== "confirmed"
      )
        return;
      result.outcome = {
        ...outcome,
        severity: capSeverity(outcome.severity, { removedSince: true }),
        title: `${outcome.title} on the base branch any more`,
        fix: `The plan has gone stale since it was written. ${outcome.fix}`,
      };
    }),
  );
}
