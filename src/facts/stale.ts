import { type Reference, stepAt } from "../plan/plan.ts";
import type { Tree } from "../repo/tree.ts";
import type { Finding } from "../verdict/schema.ts";
import { capSeverity } from "../verdict/severity.ts";
import { isCarriedOut } from "./carried-out.ts";
import type { RuleContext } from "./context.ts";
import { type RuleResult, unchecked } from "./rule.ts";

/** After these verbs, the name may be meant to go. */
const REPLACES = /\b(?:replac|renam|swap|switch|migrat)|替换|重命名/i;
/** "Change `a` to `b`" replaces too, but "change `a` to return more" does not. */
const INTO_OTHER = /` (?:to|into|→|->) `/;

/** What `check --all` knows of a merged plan that is still to be carried out. */
export interface Standing {
  /** The branch when the plan was merged, and when it last changed. Made on use, so that they are freed after. */
  earlierTrees(): Tree[];
  /** History shows some of its work. */
  isStarted: boolean;
  collisions: Finding[];
}

/** Leaves refuted only what was true in an earlier tree, and what the plan's own steps did not change. */
export async function keepStale(
  { earlierTrees, isStarted }: Standing,
  today: RuleContext,
  results: RuleResult[],
) {
  const refuted = results.filter(({ outcome }) => outcome.state === "refuted");
  if (refuted.length === 0) return;
  const references = refuted.map(({ reference }) => reference);
  const earlier = await Promise.all(earlierTrees().map((tree) => today.at(tree, references)));
  await Promise.all(
    refuted.map(async (result) => {
      const { rule, reference, outcome } = result;
      const before = await Promise.all(earlier.map((context) => rule.check(reference, context)));
      const then = earlier[before.findLastIndex((other) => other?.state === "confirmed")];
      if (!then) result.outcome = unchecked("it did not hold when the plan was merged either");
      else if (await isOwnWork(reference, today, then))
        result.outcome = unchecked("the plan's own steps may have changed it");
      else if (outcome.state === "refuted")
        result.outcome = {
          ...outcome,
          severity: capSeverity(outcome.severity, {
            removedSince: true,
            // With no ticks, nothing says which steps are done.
            explainedByPlan: isStarted && today.plan.ticked.size === 0,
            linesMoved: reference.kind === "lines",
          }),
          fix: `The plan has gone stale since ${then.tree.label}. ${outcome.fix}`,
        };
    }),
  );
}

export const isTickedOff = ({ line }: Reference, { plan }: Pick<RuleContext, "plan">) =>
  plan.ticked.has(line) || stepAt(plan, line)?.isTicked === true;

async function isOwnWork(reference: Reference, today: RuleContext, then: RuleContext): Promise<boolean> {
  if (reference.intent === "creates" || isTickedOff(reference, today)) return true;
  const { words = "", line } = reference;
  if (REPLACES.test(words) || (/^chang/i.test(words) && INTO_OTHER.test(today.plan.lines[line - 1] ?? "")))
    return true;
  const isRemoval = ({ intent }: Reference) => intent === "deletes";
  if (isRemoval(reference) || today.created.lifecycleOf(reference).some(isRemoval)) return true;
  const home = reference.kind === "symbol" ? (await then.definitionOf(reference.name))?.path : undefined;
  const paths = "paths" in reference ? reference.paths : [home ?? then.resolve(reference.subject)[0] ?? ""];
  const removed = today
    .namedPaths()
    .filter(isRemoval)
    .flatMap(({ subject }) => then.resolve(subject));
  if (paths.some((path) => removed.some((gone) => `${path}/`.startsWith(`${gone}/`)))) return true;
  return isCarriedOut(reference.line, today);
}
