import { isClaimed } from "../../../change/implementation/claims.ts";
import type { CheckedStep } from "../../../facts/diff/step.ts";
import type { StepOutcome } from "../../../ledger/round.ts";
import { planTextAt } from "../../../plan/plan.ts";
import { clip } from "../../../util/text.ts";
import { STEP_NOT_DONE } from "../../../verdict/constants.ts";
import { findingId, isOpen, isUnfinishedStep } from "../../../verdict/finding.ts";
import type { Finding, StepRuling } from "../../../verdict/schema.ts";
import { capSeverity } from "../../../verdict/severity.ts";
import type { VerifierRuling } from "../../roles/verifier.ts";
import type { ModelReview } from "../target.ts";
import type { DiffInput } from "./input.ts";

// A step that the verifier calls missing or partial becomes a finding, which triage rules on like any other.

/**
 * The id includes whether the step is claimed, so that dismissing an unclaimed step's MINOR waives no later BLOCKER.
 */
export function stepFindingId(
  checked: CheckedStep,
  { job, facts }: Pick<DiffInput, "job" | "facts">,
): string {
  const { step, claim } = checked;
  const namesakes = facts.steps.filter((other) => other.step.title === step.title);
  // A requirement that this run listed is not in `facts.steps` yet, so its index is -1.
  const position = Math.max(0, namesakes.indexOf(checked));
  return findingId(STEP_NOT_DONE, `${job.path} ${step.title} ${position} ${isClaimed(claim)}`);
}

export function outcomeOf(
  checked: CheckedStep,
  { status, severity, defect, ...justification }: VerifierRuling,
  hasChanged: boolean,
  input: DiffInput,
): StepOutcome {
  const outcome = { findingId: stepFindingId(checked, input), hasChanged };
  if (status === "unverifiable") return outcome;
  if (!severity || !defect) return { ...outcome, done: justification };
  const { step, claim } = checked;
  const quoted = defect.evidence.flatMap((item) => (item.kind === "plan" ? item.line : []));
  const line = [defect.line, ...quoted].find((at) => step.start <= at && at <= step.end) ?? step.start;
  const outcomeText = `Step ${step.id} is ${status === "missing" ? "not done" : "only partly done"}`;
  const unclaim =
    claim === "ticked"
      ? "If it belongs to a later change, untick it."
      : `If it belongs to a later change, claim only the others, as in \`Plan: ${input.job.path} (steps 1-2)\`.`;
  const fix = defect.fix || `Write what line ${line} of the plan asks for.`;
  const finding: Finding = {
    id: outcome.findingId,
    severity: capSeverity(severity, { unclaimedStep: !isClaimed(claim) }),
    status: "open",
    rule: STEP_NOT_DONE,
    line,
    planText: planTextAt(input.plan.lines, line),
    step: step.id,
    title: defect.title || `${outcomeText}: ${clip(step.title, 100)}`,
    consequence: justification.reason || undefined,
    fix: defect.canWait && isClaimed(claim) ? `${fix} ${unclaim}` : fix,
    evidence: defect.evidence,
    reviewer: justification.reviewer,
    role: "verifier",
  };
  return { ...outcome, finding };
}

/**
 * The step rulings to report and store after triage. A step needs a ruling if its finding is open, or was fixed on
 * evidence that has gone (`inDoubt`). Without one the verifier counts as unfinished, so the next run asks again.
 */
export function finalRulings(
  reused: Map<CheckedStep, StepRuling>,
  judged: Map<CheckedStep, StepRuling>,
  review: ModelReview,
  inDoubt: Set<string>,
  input: DiffInput,
) {
  const rulings = new Map<CheckedStep, StepRuling>();
  const undecided: string[] = [];
  for (const [checked, { status, reviewer, reason, evidence }] of [...reused, ...judged]) {
    const id = stepFindingId(checked, input);
    // A reused ruling already reflects any earlier refutation, unless it calls the step unfinished.
    const mayBeDenied = judged.has(checked) || isUnfinishedStep(status);
    const denial = mayBeDenied && review.refuted.find((finding) => finding.id === id)?.refutation;
    const needsRuling = review.findings.some(
      (finding) => finding.id === id && (isOpen(finding) || inDoubt.has(id)),
    );
    if (status === "unverifiable" && needsRuling) undecided.push(checked.step.id);
    else if (!denial) rulings.set(checked, { status, reviewer, reason, evidence });
    else
      rulings.set(checked, {
        status: "unverifiable",
        reviewer: denial.reviewer,
        reason: `Triage denies that it is ${status}: ${denial.reason}`,
        evidence: denial.evidence.filter(({ kind }) => kind !== "plan"),
      });
  }
  const reason = `it did not show whether step ${undecided.join(", ")} is still unfinished. Run it again`;
  const coverage = review.coverage.map((entry) =>
    undecided.length > 0 && entry.role === "verifier" && entry.finished
      ? { ...entry, finished: false, reason }
      : entry,
  );
  return { rulings, coverage };
}
