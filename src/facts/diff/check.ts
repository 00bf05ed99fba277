import { type Claim, isClaimed } from "../../change/implementation/claims.ts";
import type { ImplementationJob } from "../../change/implementation/job.ts";
import { planMatcher } from "../../config/globs.ts";
import type { Settings } from "../../config/schema.ts";
import { type Plan, planTextAt, type Step, stepAt } from "../../plan/plan.ts";
import { groupBy } from "../../util/collections.ts";
import { clip } from "../../util/text.ts";
import { FACTS } from "../../verdict/constants.ts";
import { findingId } from "../../verdict/finding.ts";
import type { Finding, Review } from "../../verdict/schema.ts";
import { capSeverity, configuredSeverity } from "../../verdict/severity.ts";
import { referencesToCheck } from "../check.ts";
import { searched } from "../rule.ts";
import { Diff } from "./diff.ts";
import { fileTraces } from "./file-traces.ts";
import { type TracedStep, traceStep } from "./step.ts";
import { OR_EDIT_PLAN, type Trace } from "./trace.ts";

export interface DiffFacts {
  diff: Diff;
  steps: TracedStep[];
  findings: Finding[];
  references: Review["references"];
}

/** Checks each step against the net diff. It reports only what the diff proves, and never a BLOCKER. */
export async function checkDiff(
  job: ImplementationJob,
  plan: Plan,
  claims: Map<Step, Claim>,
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
    [...claims].map(([step, claim]) => traceStep(step, claim, byStep.get(step) ?? [], diff)),
  );

  // Files listed outside any step belong to the whole plan, so check them only if all steps are in this change.
  const isWhole = steps.every(({ status }) => status !== "not-in-this-change");
  const unowned = (byStep.get(undefined) ?? [])
    .filter((reference) => reference.kind === "path")
    .filter(
      ({ subject, certainty, standing }) =>
        (certainty === "stated" || standing === "declared") &&
        !diff.after.mentionsOf(subject).some(({ line }) => stepAt(units, line)),
    );
  const ofPlan = isWhole ? await fileTraces(unowned, diff) : [];

  const findingsOf = (found: Trace[], isOwed: boolean) =>
    found.flatMap(({ fault, subject, line, says, isFirm }): Finding[] => {
      const configured = fault && settings.rules[fault.rule];
      if (!fault || configured === "off" || plan.exempt.has(line)) return [];
      const severity = configuredSeverity("MAJOR", configured);
      return [
        {
          id: findingId(fault.rule, subject),
          severity: capSeverity(severity, { unclaimedStep: !isOwed, uncertainInDiff: !isFirm }),
          status: "open",
          rule: fault.rule,
          line,
          step: stepAt(units, line)?.id,
          subject,
          title: says,
          fix: fault.fix,
          evidence: [{ kind: "plan", line, text: planTextAt(plan.lines, line) }, searched(fault.searched)],
          reviewer: FACTS,
        },
      ];
    });
  const areAllClaimed = steps.every(({ claim }) => isClaimed(claim));
  const findings = [
    ...steps.flatMap((traced) => findingsOf(withSilence(traced), isClaimed(traced.claim))),
    ...findingsOf(ofPlan, areAllClaimed),
  ];
  const traces = steps.flatMap((step) => step.traces);
  const amount = (...states: Trace["state"][]) => traces.filter(({ state }) => states.includes(state)).length;
  const references = {
    confirmed: amount("kept", "kept-earlier"),
    refuted: amount("broken", "elsewhere"),
    unchecked: amount("untouched", "edited-earlier"),
  };
  return { diff, steps, findings, references };
}

/** Correct work may leave some named files alone, so `no-trace` needs all of a step's files to be untouched. */
function withSilence({ step, claim, status, traces, reason }: TracedStep): Trace[] {
  const [first] = traces;
  if (!first || status !== "missing" || traces.some(({ fault }) => fault)) return traces;
  const verb = claim === "ticked" ? "is ticked, but" : claim === "listed" ? "is claimed, but" : "";
  return [
    {
      ...first,
      isFirm: verb !== "" && traces.every(({ state }) => state === "untouched"),
      says: `Step ${step.id} ${verb ? `${verb} ` : ""}has no trace in the diff: ${clip(reason, 160)}`,
      fault: {
        rule: "no-trace",
        searched: `The diff changes none of ${clip(traces.map(({ subject }) => subject).join(", "), 400)}.`,
        fix: `Carry it out, ${claim === "ticked" ? "untick it, " : ""}${OR_EDIT_PLAN}`,
      },
    },
  ];
}
