import { isDeepStrictEqual } from "node:util";
import { agreementOf } from "../verdict/duplicates.ts";
import { findingId, isOpen, isSerious, isStepFinding, worstFirst, worstPerId } from "../verdict/finding.ts";
import type { Finding, Justification } from "../verdict/schema.ts";
import { dueForTriage, isWorse, proposedSeverity } from "../verdict/severity.ts";
import { type EarlierFindings, fixed, isRefuted, reopened, withoutSteps } from "./lifecycle.ts";
import type { Recheck } from "./schema.ts";

// Merges the models' results from one round with the earlier findings. Code merges two findings only if their titles
// are the same. Triage must confirm any other match, since a wrong merge hides a defect.

/**
 * A verifier's ruling on a step: `finding` if it is unfinished, `done` if it is done, and neither if that is unclear.
 */
export interface StepOutcome {
  findingId: string;
  /** Whether the step or its files have changed since it was last judged. */
  hasChanged: boolean;
  finding?: Finding;
  done?: Justification;
}

export interface Round {
  proposed: Finding[];
  steps: StepOutcome[];
  rechecks: Recheck[];
  /** Whether the text that a finding is on is unchanged since an earlier round read it. */
  isOnUnchangedText(finding: Finding): boolean;
}

/**
 * Each earlier finding keeps its id, and stays open even if no model repeats it. New MINOR findings on unchanged text
 * are returned separately, as `leftOut`.
 */
export function applyRound(all: EarlierFindings, round: Round): { findings: Finding[]; leftOut: Finding[] } {
  const earlier = withoutSteps(all);
  const findings = new Map(earlier.findings.map((old) => [old.id, afterRecheck(old, round.rechecks)]));
  const refuted = new Map(
    earlier.refuted.flatMap((old) => (earlier.inDoubt.has(old.id) ? [] : [[old.id, old]])),
  );
  const added = new Set<string>();
  const leftOut: Finding[] = [];

  function take(proposal: Finding): void {
    const { id, line, severity } = proposal;
    const isUnchanged = round.isOnUnchangedText(proposal);
    const old = findings.get(id) ?? refuted.get(id);
    if (old && !isInSamePlace(old, proposal))
      take({ ...proposal, id: findingId(id, String(line)), repeats: id });
    else if (old && added.has(id))
      findings.set(id, { ...old, agreed: [...(old.agreed ?? []), agreementOf(proposal)] });
    else if (old && isRuledOn(old, proposal, isUnchanged)) return;
    // A dismissal covers a defect only at the severity that it had.
    else if (old?.status === "dismissed") take({ ...proposal, id: findingId(id, severity), repeats: id });
    else if (!old && isUnchanged && severity === "MINOR") leftOut.push(proposal);
    else {
      findings.set(id, proposal);
      added.add(id);
    }
  }
  const { ofSteps, others } = afterStepOutcomes(all.findings.filter(isStepFinding), round.steps);
  [...round.proposed, ...others].sort(worstFirst).forEach(take);
  return { findings: [...ofSteps, ...findings.values()], leftOut };
}

const hasSameEvidence = (a: Finding, b: Finding) =>
  isDeepStrictEqual(
    a.evidence.map(({ text }) => text),
    b.evidence.map(({ text }) => text),
  );

/** One title can fit two defects, so the line or the evidence must be the same too. */
function isInSamePlace(a: Finding, b: Finding): boolean {
  return (a.file === b.file && a.line === b.line) || hasSameEvidence(a, b);
}

/** Whether a finding that is proposed again under the same title adds nothing to what triage has ruled on. */
function isRuledOn(old: Finding, again: Finding, isUnchanged: boolean): boolean {
  // An edit elsewhere can make a finding true. The reviewer then gives other evidence, or sets `repeats`.
  const isAsBefore = isUnchanged && !again.repeats && hasSameEvidence(old, again);
  if (isRefuted(old)) return isAsBefore && old.consequence === again.consequence;
  // If triage lowered the finding, proposing it at its original severity again is nothing new.
  const wasLowered = isWorse(proposedSeverity(old), old.severity);
  const triaged = isAsBefore && wasLowered ? proposedSeverity(old) : old.severity;
  return old.status !== "fixed" && !isWorse(again.severity, triaged);
}

function afterRecheck(old: Finding, rechecks: Recheck[]): Finding {
  const finding = dueForTriage(old);
  const given = rechecks.find(({ id }) => id === finding.id);
  if (!given) return finding;
  const { isFixed, reviewer, reason, evidence } = given;
  const recheck = { reviewer, reason, evidence };
  return isFixed ? fixed(finding, recheck) : { ...reopened(finding), recheck };
}

/** A step has one finding. If that is dismissed, any further defect of the step is returned in `others`. */
function afterStepOutcomes(earlier: Finding[], outcomes: StepOutcome[]) {
  const findings = new Map(earlier.map((old) => [old.id, dueForTriage(old)]));
  const others: Finding[] = [];
  for (const { findingId: id, hasChanged, finding, done } of outcomes) {
    const old = findings.get(id);
    if (done && old && isOpen(old)) findings.set(id, fixed(old, done));
    if (!finding) continue;
    if (old?.status === "dismissed" && !(hasChanged && isWorse(finding.severity, old.severity))) {
      // Triage decides whether this is the same defect as the dismissed one.
      if (hasChanged && isSerious(finding) && finding.title !== old.title)
        others.push({ ...finding, id: findingId(id, finding.title), rule: "bug", repeats: id });
    } else if (old?.status !== "open" || hasChanged) findings.set(id, finding);
    // While the step's files are unchanged, only triage may lower its finding, and a severity that triage set stays.
    else if (old.severity === proposedSeverity(old))
      findings.set(
        id,
        isWorse(old.severity, finding.severity) ? { ...finding, severity: old.severity } : finding,
      );
  }
  return { ofSteps: [...findings.values()], others };
}

/** Separates the refuted findings. An earlier refutation stays unless it is in doubt, or its step was judged again. */
export function separateRefuted(tested: Finding[], earlier: EarlierFindings, steps: StepOutcome[]) {
  const findings = tested.filter((finding) => !isRefuted(finding));
  const kept = earlier.refuted.filter(
    ({ id }) => !earlier.inDoubt.has(id) && !steps.some((step) => step.findingId === id),
  );
  const openIds = new Set(findings.filter(isOpen).map(({ id }) => id));
  const refuted = worstPerId([...tested.filter(isRefuted), ...kept, ...earlier.refutedFacts]).filter(
    ({ id }) => !openIds.has(id),
  );
  return { findings, refuted };
}
