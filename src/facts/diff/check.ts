import { amendmentOf } from "../../change/implementation/amendment.ts";
import { isClaimed, type StepClaim } from "../../change/implementation/claims.ts";
import type { ImplementationJob } from "../../change/implementation/job.ts";
import type { Settings } from "../../config/schema.ts";
import { type Plan, type Step, stepAt } from "../../plan/plan.ts";
import { isAmongChecks } from "../../plan/sections.ts";
import type { IgnoreRules } from "../../repo/ignored.ts";
import { groupBy, once } from "../../util/collections.ts";
import { clip } from "../../util/text.ts";
import { findingFor, referencesToCheck } from "../findings.ts";
import { wrong } from "../rule.ts";
import { Diff } from "./diff.ts";
import type { Observation } from "./observation.ts";
import { type CheckedStep, checkStep, observePromises } from "./step.ts";

const FIXES: Record<string, string> = { "not-deleted": "Remove it", "no-trace": "Carry it out" };

export type DiffFacts = Awaited<ReturnType<typeof checkDiff>>;

/** Checks each step against the net diff. It reports only what the diff proves, and never a BLOCKER. */
export async function checkDiff(
  job: ImplementationJob,
  plan: Plan,
  claims: Map<Step, StepClaim>,
  settings: Settings,
  ignoreRules?: IgnoreRules,
) {
  const diff = await Diff.open(job, plan, ignoreRules);
  const units = { steps: [...claims.keys()] };
  const stepOf = ({ line }: { line: number }) => stepAt(units, line);
  const named = referencesToCheck(diff.after.planIndex, settings);
  const byStep = groupBy(
    named.filter(({ subject }) => subject !== job.path && subject !== job.latest?.path),
    stepOf,
  );
  const steps = await Promise.all(
    [...claims].map(([step, claim]) => checkStep(step, claim, byStep.get(step) ?? [], diff)),
  );

  // Files listed outside any step belong to the whole plan, so check them only if all steps are in this change.
  const isWhole = steps.every(({ status }) => status !== "not-in-this-change");
  const outsideSteps = (byStep.get(undefined) ?? [])
    .filter((it) => it.kind === "path" && (it.intent !== "writes" || it.isLabelled))
    .filter(({ subject }) => !diff.after.planIndex.onPath(subject).some(stepOf));
  const ofPlan = (isWhole ? await observePromises(outsideSteps, diff) : []).map((it) =>
    isAmongChecks(plan, it.line) ? { ...it, isCertain: false } : it,
  );

  const otherwise = once(() =>
    amendmentOf(job).amendment?.pending
      ? "accept the amendment if that drops it"
      : "say in the plan what was done instead",
  );
  const findingsOf = (found: Observation[], of: CheckedStep[]) =>
    found.flatMap(({ fault, subject, line, summary, isCertain }) => {
      if (!fault) return [];
      const fix = `${FIXES[fault.rule] ?? "Add it"}, or ${otherwise()}.`;
      const caps = { unclaimedStep: !of.every(({ claim }) => isClaimed(claim)), uncertainInDiff: !isCertain };
      const at = { rule: fault.rule, line, step: stepOf({ line })?.id, subject, caps };
      return findingFor(wrong("MAJOR", summary, fix, fault.searched), at, { plan }, settings);
    });
  const findings = [
    ...steps.flatMap((step) => findingsOf(withNoTrace(step, job), [step])),
    ...findingsOf(ofPlan, steps),
  ];
  const amount = (...states: Observation["state"][]) =>
    steps.flatMap((step) => step.observations).filter(({ state }) => states.includes(state)).length;
  const references = {
    confirmed: amount("done", "done-earlier"),
    refuted: amount("not-done", "deviated"),
    unchecked: amount("untouched", "edited-earlier"),
  };
  return { diff, steps, findings, references, byStep };
}

/** Correct work may leave some named files alone, so `no-trace` needs all of a step's files to be untouched. */
function withNoTrace(
  { step, claim, status, observations, reason }: CheckedStep,
  { hasNoCode }: ImplementationJob,
): Observation[] {
  const [first] = observations;
  if (!first || status !== "missing" || observations.some(({ fault }) => fault)) return observations;
  const verb = claim === "ticked" ? "is ticked, but " : claim === "listed" ? "is claimed, but " : "";
  const isCertain = verb !== "" && observations.every(({ state }) => state === "untouched");
  const summary = `Step ${step.id} ${verb}has no trace in the ${hasNoCode ? "code" : "diff"}: ${clip(reason, 160)}`;
  const searched = `${hasNoCode ? "The commits since the plan was merged change" : "The diff changes"} none of ${clip(observations.map(({ subject }) => subject).join(", "), 400)}.`;
  return [{ ...first, isCertain, summary, fault: { rule: "no-trace", searched } }];
}
