import { isClaimed } from "../../../change/implementation/claims.ts";
import type { CheckedStep } from "../../../facts/diff/step.ts";
import type { StepOutcome } from "../../../ledger/round.ts";
import { planTextAt } from "../../../plan/plan.ts";
import { clip } from "../../../util/text.ts";
import { STEP_NOT_DONE } from "../../../verdict/constants.ts";
import { findingId, isLacking, isOpen } from "../../../verdict/finding.ts";
import type { Finding, StepRuling } from "../../../verdict/schema.ts";
import { capSeverity } from "../../../verdict/severity.ts";
import type { VerifierRuling } from "../../roles/verifier.ts";
import type { ModelReview } from "../target.ts";
import type { DiffInput } from "./input.ts";

// A step that the verifier rules missing or partial becomes a finding, which triage weighs like any other.

/** The claim is part of it, so that dismissing the MINOR on an unclaimed step clears no later BLOCKER. */
export function stepFindingId(
  checked: CheckedStep,
  { job, facts }: Pick<DiffInput, "job" | "facts">,
): string {
  const { step, claim } = checked;
  const namesakes = facts.steps.filter((other) => other.step.title === step.title);
  // A requirement that this run listed is not yet among them.
  const position = Math.max(0, namesakes.indexOf(checked));
  return findingId(STEP_NOT_DONE, `${job.path} ${step.title} ${position} ${isClaimed(claim)}`);
}

export function outcomeOf(
  checked: CheckedStep,
  { status, severity, gap, ...justification }: VerifierRuling,
  hasChanged: boolean,
  input: DiffInput,
): StepOutcome {
  const outcome = { findingId: stepFindingId(checked, input), hasChanged };
  if (status === "unverifiable") return outcome;
  if (!severity || !gap) return { ...outcome, done: justification };
  const { step, claim } = checked;
  const quoted = gap.evidence.flatMap((item) => (item.kind === "plan" ? item.line : []));
  const line = [gap.line, ...quoted].find((at) => step.start <= at && at <= step.end) ?? step.start;
  const lack = `Step ${step.id} is ${status === "missing" ? "not done" : "only partly done"}`;
  const unclaim =
    claim === "ticked"
      ? "If it belongs to a later change, untick it."
      : `If it belongs to a later change, claim only the others, as in \`Plan: ${input.job.path} (steps 1-2)\`.`;
  const fix = gap.fix || `Write what line ${line} of the plan asks for.`;
  const finding: Finding = {
    id: outcome.findingId,
    severity: capSeverity(severity, { unclaimedStep: !isClaimed(claim) }),
    status: "open",
    rule: STEP_NOT_DONE,
    line,
    planText: planTextAt(input.plan.lines, line),
    step: step.id,
    title: gap.title || `${lack}: ${clip(step.title, 100)}`,
    consequence: justification.reason || undefined,
    fix: gap.canWait && isClaimed(claim) ? `${fix} ${unclaim}` : fix,
    evidence: gap.evidence,
    reviewer: justification.reviewer,
    role: "verifier",
  };
  return { ...outcome, finding };
}

/**
 * The rulings to report and store, once triage has ruled. A step whose finding is open, or is fixed on evidence that
 * has gone (`inDoubt`), needs a ruling. Without one it leaves the verifier unfinished, so that the next run asks again.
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
    // A reused ruling that is not lacking already reflects any earlier rejection.
    const mayBeDenied = judged.has(checked) || isLacking(status);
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
  const reason = `it did not show whether step ${undecided.join(", ")} is still lacking. Run it again`;
  const coverage = review.coverage.map((entry) =>
    undecided.length > 0 && entry.role === "verifier" && entry.finished
      ? { ...entry, finished: false, reason }
      : entry,
  );
  return { rulings, coverage };
}
