import { isClaimed, type StepClaim } from "../../change/implementation/claims.ts";
import type { ImplementationJob } from "../../change/implementation/job.ts";
import { planMatcher } from "../../config/globs.ts";
import type { Settings } from "../../config/schema.ts";
import { type Plan, type Step, stepAt } from "../../plan/plan.ts";
import { groupBy } from "../../util/collections.ts";
import { clip } from "../../util/text.ts";
import type { Finding, Review } from "../../verdict/schema.ts";
import { findingFor, referencesToCheck } from "../check.ts";
import { type Problem, searched } from "../rule.ts";
import { Diff } from "./diff.ts";
import { observeFiles } from "./files.ts";
import { type Observation, OR_EDIT_PLAN } from "./observation.ts";
import { type CheckedStep, checkStep } from "./step.ts";

export interface DiffFacts {
  diff: Diff;
  steps: CheckedStep[];
  findings: Finding[];
  references: Review["references"];
}

/** Checks each step against the net diff. It reports only what the diff proves, and never a BLOCKER. */
export async function checkDiff(
  job: ImplementationJob,
  plan: Plan,
  claims: Map<Step, StepClaim>,
  settings: Settings,
): Promise<DiffFacts> {
  const diff = await Diff.open(job, plan, planMatcher(settings.plans));
  const units = { steps: [...claims.keys()] };
  const ownPaths = [job.path, job.latest?.path];
  const byStep = groupBy(
    referencesToCheck(plan, settings).filter(({ subject }) => !ownPaths.includes(subject)),
    ({ line }) => stepAt(units, line),
  );
  const steps = await Promise.all(
    [...claims].map(([step, claim]) => checkStep(step, claim, byStep.get(step) ?? [], diff)),
  );

  // Files listed outside any step belong to the whole plan, so check them only if all steps are in this change.
  const isWhole = steps.every(({ status }) => status !== "not-in-this-change");
  const outsideSteps = (byStep.get(undefined) ?? [])
    .filter((reference) => reference.kind === "path")
    .filter(
      ({ subject, certainty, placement }) =>
        (certainty === "stated" || placement === "declared") &&
        !diff.after.mentionsOf(subject).some(({ line }) => stepAt(units, line)),
    );
  const ofPlan = isWhole ? await observeFiles(outsideSteps, diff) : [];

  const findingsOf = (found: Observation[], isStepClaimed: boolean) =>
    found.flatMap(({ fault, subject, line, summary, isCertain }) => {
      if (!fault) return [];
      const { rule, fix } = fault;
      const problem: Problem = {
        severity: "MAJOR",
        title: summary,
        fix,
        evidence: [searched(fault.searched)],
      };
      const caps = { unclaimedStep: !isStepClaimed, uncertainInDiff: !isCertain };
      return findingFor(
        problem,
        { rule, line, step: stepAt(units, line)?.id, subject, caps },
        plan,
        settings,
      );
    });
  const areAllClaimed = steps.every(({ claim }) => isClaimed(claim));
  const findings = [
    ...steps.flatMap((checked) => findingsOf(withNoTrace(checked), isClaimed(checked.claim))),
    ...findingsOf(ofPlan, areAllClaimed),
  ];
  const observations = steps.flatMap((step) => step.observations);
  const amount = (...states: Observation["state"][]) =>
    observations.filter(({ state }) => states.includes(state)).length;
  const references = {
    confirmed: amount("done", "done-earlier"),
    refuted: amount("not-done", "deviated"),
    unchecked: amount("untouched", "edited-earlier"),
  };
  return { diff, steps, findings, references };
}

/** Correct work may leave some named files alone, so `no-trace` needs all of a step's files to be untouched. */
function withNoTrace({ step, claim, status, observations, reason }: CheckedStep): Observation[] {
  const [first] = observations;
  if (!first || status !== "missing" || observations.some(({ fault }) => fault)) return observations;
  const verb = claim === "ticked" ? "is ticked, but " : claim === "listed" ? "is claimed, but " : "";
  return [
    {
      ...first,
      isCertain: verb !== "" && observations.every(({ state }) => state === "untouched"),
      summary: `Step ${step.id} ${verb}has no trace in the diff: ${clip(reason, 160)}`,
      fault: {
        rule: "no-trace",
        searched: `The diff changes none of ${clip(observations.map(({ subject }) => subject).join(", "), 400)}.`,
        fix: `Carry it out, ${claim === "ticked" ? "untick it, " : ""}${OR_EDIT_PLAN}`,
      },
    },
  ];
}
