import type { ImplementationJob } from "../change/implementation/job.ts";
import type { Settings } from "../config/schema.ts";
import type { Ledger } from "../ledger/schema.ts";
import { INSTRUCTIONS } from "../report/agent-prompt.ts";
import { describeNoneVerified, describeProgress } from "../report/step-wording.ts";
import { describeAllUnfinished, describeReview } from "../report/wording.ts";
import { unique } from "../util/collections.ts";
import { FACTS } from "../verdict/constants.ts";
import { isFinished } from "../verdict/coverage.ts";
import {
  isByModel,
  isOpen,
  isSerious,
  isUnfinishedStep,
  quotedPathsIn,
  worstFirst,
} from "../verdict/finding.ts";
import { isAtCap } from "../verdict/rounds.ts";
import type { Finding, Review, StepReport } from "../verdict/schema.ts";
import { describeBriefly, listForAgent, listForUser } from "./listing.ts";

export const MAX_RETURNS = 2;

const MAY_STOP =
  "If you are only pausing, or were asked for a part of the plan or for something else, say so and stop again. With the code unchanged, that always goes through.";

/**
 * Decides whether the serious findings on the code go back to the agent or to the user, and words both messages.
 * `forAgent` is set only if they go back.
 */
export function outcomeOfCodeCheck(
  { review, ledger, job }: { review: Review; ledger?: Ledger; job: ImplementationJob },
  returns: number,
  { "fail-on": failOn }: Pick<Settings, "fail-on">,
) {
  const { coverage, steps = [] } = review;
  const open = review.findings.filter(isOpen).sort(worstFirst);
  const serious = open.filter((finding) => isSerious(finding) && isAboutCode(finding, ledger));
  // After a failed review, a model's finding may be one that the agent has already fixed.
  const isCurrent = isFinished(coverage);
  const current = serious.filter((finding) => isCurrent || !isByModel(finding));
  const isSentBack =
    current.length > 0 && failOn !== "never" && !review.advisory && !isAtCap(returns, MAX_RETURNS);
  // If no step can be verified, a later check would only say so again.
  const isUnverifiable = steps.every(({ status }) => status === "unverifiable");
  const isDone =
    isCurrent && serious.length === 0 && (isUnverifiable || steps.every((step) => isStepDone(step, job)));

  const state = [describeReview(review), ...(steps.length > 0 ? [describeProgress(steps)] : [])].join("; ");
  let outcome = "The plan stays in force.";
  if (isSentBack) outcome = `The findings went back to the agent (${returns + 1} of ${MAX_RETURNS}).`;
  else if (isDone) outcome = "This was the plan's last check. `plangate save` keeps it for the pull request.";
  else if (serious.length > 0) outcome = "You decide:";
  return {
    forAgent: isSentBack
      ? [
          `plangate compared the code with the plan that the user approved: ${state}.`,
          INSTRUCTIONS.implementation,
          listForAgent(current, review.plan),
          MAY_STOP,
        ].join("\n\n")
      : undefined,
    forUser: listForUser(`the code against the approved plan: ${state}. ${outcome}`, [
      ...describeAllUnfinished(coverage),
      ...describeNoneVerified(steps),
      ...open.map(describeBriefly),
      ...steps
        .filter(({ id, status }) => isUnfinishedStep(status) && !open.some(({ step }) => step === id))
        .map(({ id, status, reason }) => `Step ${id} is ${status}: ${reason}`),
    ]),
    progress: {
      returns: returns + Number(isSentBack),
      quoted: unique(serious.flatMap(({ evidence }) => quotedPathsIn(evidence))),
      hasLapsed: isDone,
    },
  };
}

/**
 * Whether a step needs no further check. A step that the fact check alone could not verify may still be unfinished,
 * unless it only runs or checks something.
 */
function isStepDone(
  { id, status, reviewer }: StepReport,
  { planToVerify: read }: ImplementationJob,
): boolean {
  if (status !== "unverifiable" || reviewer !== FACTS) return !isUnfinishedStep(status);
  return !!read && "plan" in read && read.plan.steps.some((step) => step.id === id && step.isCheck);
}

/** The user approved the plan with its findings, so one of those counts only if the code has the defect too. */
function isAboutCode({ id }: Finding, ledger: Ledger | undefined): boolean {
  const isOfPlan = ledger?.plans.some(({ findings }) => findings.some((old) => old.id === id));
  return !isOfPlan || Boolean(ledger?.implementations?.some(({ foundInCode }) => foundInCode?.includes(id)));
}
