import type { PlanInTree } from "../code/plan-in-tree.ts";
import { isRemoval, type Reference } from "../plan/plan.ts";
import type { Tree } from "../repo/tree.ts";
import { isWithin } from "../util/paths.ts";
import type { Finding } from "../verdict/schema.ts";
import { capSeverity } from "../verdict/severity.ts";
import { type RuleContext, type RuleOutcome, type RuleResult, unchecked, wrongAmong } from "./rule.ts";

/** What `check --all` knows of a merged plan that is still to be carried out. */
export interface MergedPlan {
  /** The branch's trees from when the plan was merged and last changed. They are made on demand to save memory. */
  earlierTrees(): Tree[];
  /** Whether the history shows some of the plan's work. */
  isBegun: boolean;
  collisions: Finding[];
}

/** Keeps a reference wrong only if it was confirmed in an earlier tree, and the plan's own steps did not change it. */
export async function keepStale(
  merged: MergedPlan,
  results: RuleResult[],
  today: PlanInTree,
  context: RuleContext,
) {
  if (wrongAmong(results).length === 0) return;
  const earlier = await Promise.all(merged.earlierTrees().map((tree) => today.at(tree)));
  const reconsider = async ({ rule, reference, outcome }: RuleResult): Promise<RuleOutcome> => {
    if (outcome.state !== "wrong") return outcome;
    const before = await Promise.all(earlier.map((tree) => rule.check(reference, tree, context)));
    const then = earlier[before.findLastIndex((other) => other?.state === "confirmed")];
    if (!then) return unchecked("it was not confirmed when the plan was merged either");
    if (await isOwnWork(reference, then)) return unchecked("the plan's own steps may have changed it");
    const mayBeOwnWork = merged.isBegun && today.planIndex.documentOf(reference).plan.ticked.size === 0;
    const caps = { removedSince: true, mayBeOwnWork, linesMoved: "paths" in reference };
    const fix = `The plan has gone stale since ${then.code.tree.label}. ${outcome.fix}`;
    return { ...outcome, severity: capSeverity(outcome.severity, caps), fix };
  };
  await Promise.all(
    results.map(async (result) => Object.assign(result, { outcome: await reconsider(result) })),
  );
}

async function isOwnWork(reference: Reference, { planIndex, code, resolve }: PlanInTree): Promise<boolean> {
  if (reference.intent === "creates" || planIndex.isTickedOff(reference)) return true;
  if (planIndex.removes(reference)) return true;
  const definition =
    reference.kind === "symbol" ? (await code.definitionOf(reference.name))?.path : undefined;
  const paths = "paths" in reference ? reference.paths : [definition ?? resolve(reference.subject)[0] ?? ""];
  const removed = planIndex.paths.filter(isRemoval).flatMap(({ subject }) => resolve(subject));
  return paths.some((path) => removed.some((gone) => isWithin(path, gone)));
}
