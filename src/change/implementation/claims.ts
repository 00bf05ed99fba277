import { type Plan, type Step, unitsOfWork } from "../../plan/plan.ts";
import { planIn } from "../../plan/read.ts";
import { matchSteps, outlineOfSteps } from "../outline.ts";
import type { ImplementationJob, PlanVersion } from "./job.ts";
import { stepsListedIn } from "./step-list.ts";

/** Whether, and how, a change claims a step. */
export type StepClaim =
  | "ticked"
  /** Named in the step list of a `Plan:` line. */
  | "listed"
  /** Claimed as part of the whole plan, so an earlier change may have done it. */
  | "with-all"
  /** No longer claimed, but the step has had a serious finding, and the change has some of its work. */
  | "half-built"
  /** Like `half-built`, but the change has none of its work. It counts again if a later diff shows some. */
  | "put-off"
  /** Not claimed, but the plan was added or archived along with the code. */
  | "expected"
  /** Optional, or not claimed while other steps are ticked. It counts only if the diff shows some of it. */
  | "if-begun"
  | "outside";

/** Whether the change says that it carries the step out. */
export const isStated = (claim: StepClaim) =>
  claim === "ticked" || claim === "listed" || claim === "with-all";

/** Whether the change is responsible for the step, so that a finding on it can block. */
export const isClaimed = (claim: StepClaim) =>
  isStated(claim) || claim === "half-built" || claim === "put-off";

export function claimsOf(
  job: ImplementationJob,
  plan: Plan,
  requireAll: boolean,
): Map<Step, StepClaim> | { refusal: string } {
  const { claimed, merged, isArchived } = job;
  if (job.isUnlinked) return new Map(unitsOfWork(plan).map((step) => [step, "outside"]));
  const listed = new Set<Step>();
  for (const text of Array.isArray(claimed) ? claimed : []) {
    const steps = stepsListedIn(text, plan);
    if ("refusal" in steps) return steps;
    for (const step of steps) listed.add(step);
  }
  const [now, before] = [tickedIn(job.latest, plan), tickedIn(job.forked, plan)];
  const isNewlyTicked = (step: Step) => now.has(step) && !before.has(step);
  const steps = unitsOfWork(plan);
  const ticksSome = steps.some(isNewlyTicked);
  // New ticks in a merged plan mark this change's steps. In a new plan they do not: it often starts with a few.
  const hasOwnSteps = claimed !== undefined || (merged !== undefined && ticksSome && !isArchived);
  const unclaimed = hasOwnSteps ? "outside" : isArchived || !(merged || ticksSome) ? "expected" : "if-begun";

  const claimOn = (step: Step): StepClaim => {
    if (isNewlyTicked(step)) return "ticked";
    if (listed.has(step)) return "listed";
    if (step.isOptional) return Array.isArray(claimed) ? "outside" : "if-begun";
    if (claimed === "each") return "listed";
    return claimed === "all" || (requireAll && !job.hasNoCode) ? "with-all" : unclaimed;
  };
  return new Map(steps.map((step) => [step, claimOn(step)]));
}

/** The steps of `plan` that another version of it has ticked. */
export function tickedIn(version: PlanVersion | undefined, plan: Plan): Set<Step> {
  const other = planIn(version?.bytes);
  if (!other) return new Set();
  const pairs = matchSteps(outlineOfSteps(plan.steps, plan), outlineOfSteps(other.steps, other));
  return new Set(plan.steps.filter((_, index) => other.steps[pairs.get(index) ?? -1]?.isTicked));
}
