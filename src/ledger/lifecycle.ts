import { type PlanDocument, stepIdAt } from "../plan/plan.ts";
import { FACTS } from "../verdict/constants.ts";
import { findingId, isByModel, isOpen, isStepFinding, openFirst, worstPerId } from "../verdict/finding.ts";
import type { Evidence, Finding, Justification, StepReport } from "../verdict/schema.ts";
import { capSeverity, isWorse, proposedSeverity, restoreUntested } from "../verdict/severity.ts";
import { placeFinder } from "./lines.ts";
import { agreementOf, findSame } from "./matching.ts";
import type { Dismissal, Recheck, ReviewRecord } from "./schema.ts";

// A finding is created open. Only this file makes it new, late, fixed or dismissed, or sets it apart as refuted.

const MAX_WORDINGS = 3;

/** The models' findings of earlier rounds, whatever their status, at today's lines. */
export interface EarlierFindings {
  findings: Finding[];
  refuted: Finding[];
  /** Fact findings that triage cleared, on evidence which still holds. */
  cleared: Finding[];
  /** The ids of those that were fixed or refuted on evidence which no longer holds. */
  inDoubt: Set<string>;
}

/** Whether what a finding rests on has changed since the last full review. See `changeStateOf` in review/targets/. */
export type ChangeState = "edited" | "unchanged" | "unknown";

/** A verifier's word on a step: the `finding` if it is lacking, `done` if it is not, and neither if it cannot tell. */
export interface StepOutcome {
  findingId: string;
  /** Whether the step or its files have changed since it was last judged. */
  hasChanged: boolean;
  finding?: Finding;
  done?: Justification;
}

/** What the models said in one round. */
export interface Round {
  proposed: Finding[];
  steps: StepOutcome[];
  rechecks: Recheck[];
  changeStateOf(finding: Finding): Promise<ChangeState>;
  /** A maintainer asked for a review afresh, so nothing is late. */
  isFull: boolean;
}

const fixed = (finding: Finding, recheck: Justification): Finding => ({
  ...finding,
  status: "fixed",
  recheck,
});

/** Opens a record for today's plan. `validEvidence` gives the evidence that is still true, at its present place. */
export async function loadFindings(
  record: ReviewRecord | undefined,
  documents: PlanDocument[],
  dismissals: Dismissal[],
  validEvidence: (evidence: Evidence[]) => Promise<Evidence[]>,
): Promise<EarlierFindings> {
  const placeOf = placeFinder(documents, record);
  const inDoubt = new Set<string>();
  const refresh = async (finding: Finding): Promise<Finding> => {
    const closedBy = finding.status === "fixed" ? finding.recheck : isRefuted(finding) && finding.refutation;
    if (closedBy && (await validEvidence(closedBy.evidence)).length < closedBy.evidence.length)
      inDoubt.add(finding.id);
    const place = placeOf(finding);
    const evidence = await validEvidence(finding.evidence);
    return { ...finding, ...place, step: stepIdAt(documents, place), evidence };
  };
  const refreshAll = (findings: Finding[] = []) => Promise.all(findings.filter(isByModel).map(refresh));
  const [findings, refuted] = await Promise.all([refreshAll(record?.findings), refreshAll(record?.refuted)]);
  const facts = await Promise.all((record?.refuted ?? []).filter((old) => !isByModel(old)).map(refresh));
  const cleared = facts.filter(({ id }) => !inDoubt.has(id));
  return { findings: withDismissals(findings, dismissals), refuted, cleared, inDoubt };
}

/** Closes each step finding that is not in `currentIds`: its step was removed or renamed, or its claim changed. */
export function closeWithdrawnSteps(earlier: EarlierFindings, currentIds: string[]): EarlierFindings {
  const reason = "The step, or what the change claims of it, is no longer the same";
  const findings = earlier.findings.map((finding) =>
    isStepFinding(finding) && isOpen(finding) && !currentIds.includes(finding.id)
      ? fixed(finding, { reviewer: FACTS, reason, evidence: [] })
      : finding,
  );
  return { ...earlier, findings };
}

/** A step's finding is left out here, because it follows the verifier's ruling on the step. */
export function withoutSteps(earlier: EarlierFindings): EarlierFindings {
  const others = (list: Finding[]) => list.filter((finding) => !isStepFinding(finding));
  return { ...earlier, findings: others(earlier.findings), refuted: others(earlier.refuted) };
}

/** Open, or fixed on evidence that no longer holds. */
export function dueForRecheck(earlier: EarlierFindings): Finding[] {
  const { findings, inDoubt } = withoutSteps(earlier);
  return findings.filter(({ id, status }) => status === "open" || (status === "fixed" && inDoubt.has(id)));
}

/** Joins a round with the earlier findings. Each keeps its id, and none closes for being left out. */
export async function applyRound(all: EarlierFindings, round: Round): Promise<Finding[]> {
  const earlier = withoutSteps(all);
  const findings = new Map(earlier.findings.map((old) => [old.id, afterRecheck(old, round.rechecks)]));
  for (const proposal of round.proposed) {
    const state = await round.changeStateOf(proposal);
    const wasVisibleBefore = state === "unchanged" && !round.isFull;
    const refuted = findSame(proposal, earlier.refuted);
    if (wasVisibleBefore && refuted && !earlier.inDoubt.has(refuted.id)) continue;
    const old = findings.get(findSame(proposal, earlier.findings)?.id ?? "");
    if (wasVisibleBefore && old?.status === "open" && old.refutation?.ruling === "lowered") continue;
    // What was raised as a BLOCKER before is not late, so it may block again.
    const finding = wasVisibleBefore && !refuted && old?.severity !== "BLOCKER" ? asLate(proposal) : proposal;
    const next = old ? raisedAgain(old, finding, state === "edited") : finding;
    if (findings.get(next.id)?.status !== "dismissed" || next.status === "dismissed")
      findings.set(next.id, next);
  }
  return [...afterStepOutcomes(all.findings.filter(isStepFinding), round.steps), ...findings.values()];
}

function asLate(finding: Finding): Finding {
  return { ...finding, severity: capSeverity(finding.severity, { late: true }), late: true };
}

function afterRecheck(old: Finding, rechecks: Recheck[]): Finding {
  const finding = restoreUntested(old);
  const given = rechecks.find(({ id }) => id === finding.id);
  if (!given) return finding;
  const { id: _, isFixed, ...recheck } = given;
  return { ...finding, status: isFixed ? "fixed" : "open", recheck };
}

function raisedAgain(old: Finding, again: Finding, isOnEdit: boolean): Finding {
  const isMoreSevere = isWorse(again.severity, old.severity);
  if (old.status !== "dismissed")
    return old.status === "fixed" || isMoreSevere ? { ...again, id: old.id } : old;
  // If it was lowered before it was dismissed, the maintainer has seen it as proposed, so it stays dismissed.
  const wasSeen = !isWorse(again.severity, proposedSeverity(old)) || (old.late && old.severity === "MAJOR");
  if (isMoreSevere && !wasSeen && isOnEdit) return { ...again, id: findingId(again.severity, old.id) };
  // The new words are shown, in case they mean another defect.
  const agreed = old.agreed ?? [];
  const isKnown = [old, ...agreed].some(({ title }) => title === again.title);
  return isKnown ? old : { ...old, agreed: [...agreed, agreementOf(again)].slice(-MAX_WORDINGS) };
}

function afterStepOutcomes(earlier: Finding[], outcomes: StepOutcome[]): Finding[] {
  const findings = new Map(earlier.map((old) => [old.id, restoreUntested(old)]));
  for (const { findingId: id, hasChanged, finding, done } of outcomes) {
    const old = findings.get(id);
    if (done && old && isOpen(old)) findings.set(id, fixed(old, done));
    if (!finding) continue;
    // What a maintainer dismissed comes back, and what triage raised or lowered is weighed again, only with a change to the step's own files.
    if (old?.status === "dismissed" && !(hasChanged && isWorse(finding.severity, old.severity))) continue;
    const wasReweighed = old?.refutation && old.severity !== proposedSeverity(old);
    if (old?.status === "open" && wasReweighed && !hasChanged) continue;
    findings.set(id, finding);
  }
  return [...findings.values()];
}

const isRefuted = ({ refutation }: Finding) => refutation?.ruling === "rejected";

/** Sets apart what triage rejected. An earlier rejection stays unless it is in doubt, or its step was judged again. */
export function separateRefuted(tested: Finding[], earlier: EarlierFindings, steps: StepOutcome[]) {
  const findings = tested.filter((finding) => !isRefuted(finding));
  const kept = earlier.refuted.filter(
    ({ id }) => !earlier.inDoubt.has(id) && !steps.some((step) => step.findingId === id),
  );
  const openIds = new Set(findings.filter(isOpen).map(({ id }) => id));
  const refuted = worstPerId([...tested.filter(isRefuted), ...kept, ...earlier.cleared]).filter(
    ({ id }) => !openIds.has(id),
  );
  return { findings, refuted };
}

/** The fact findings that triage has not cleared. */
export function withoutCleared(facts: Finding[], refuted: Finding[]): Finding[] {
  return facts.filter((finding) => isByModel(finding) || !refuted.some(({ id }) => id === finding.id));
}

export function withDismissals(findings: Finding[], dismissals: Dismissal[]): Finding[] {
  const byId = new Map(
    dismissals.flatMap((dismissal) => dismissal.ids.map((id) => [id, dismissal] as const)),
  );
  return findings.map((finding) => {
    const dismissal = byId.get(finding.id);
    // These keep their id as they grow worse, and dismissing a MINOR must not clear a later BLOCKER.
    const hasGrownWorse =
      (!isByModel(finding) || isStepFinding(finding)) &&
      dismissal?.severity &&
      isWorse(finding.severity, dismissal.severity);
    return dismissal && !hasGrownWorse
      ? { ...finding, status: "dismissed", dismissal: { by: dismissal.by, reason: dismissal.reason } }
      : finding;
  });
}

/** The findings to report: marked new or dismissed, with the fact findings that have gone added as fixed. */
export function withHistory(
  current: Finding[],
  record: ReviewRecord | undefined,
  planDigest: string,
  dismissals: Dismissal[],
): Finding[] {
  const before = new Map(record?.findings.map((finding) => [finding.id, finding]));
  const ids = new Set(current.map(({ id }) => id));
  const gone = [...before.values()]
    .filter((finding) => !isByModel(finding) && !ids.has(finding.id))
    .map((finding): Finding => ({ ...finding, status: "fixed" }));
  // A finding stays new until the plan is edited, so that a repeated run says the same.
  const isNew = (old: Finding | undefined) =>
    old?.status !== "open" || (old.new === true && record?.planDigest === planDigest);
  return withDismissals([...current, ...gone], dismissals)
    .map((finding) => ({ ...finding, new: isOpen(finding) ? isNew(before.get(finding.id)) : undefined }))
    .sort(openFirst);
}

/**
 * Closes the findings of a plan that its code avoids. A step that is not built avoids nothing, whatever a model says.
 * This is for the report only: the ledger keeps them open, since the code can change.
 */
export function closeAvoidedByCode(findings: Finding[], rechecks: Recheck[], steps: StepReport[]): Finding[] {
  const isBuilt = ({ status }: StepReport) => status === "done" || status === "deviated";
  const isAllBuilt =
    steps.some(isBuilt) && steps.every((step) => isBuilt(step) || step.status === "unverifiable");
  const atHead = (item: Evidence): Evidence =>
    item.kind === "quote" ? { ...item, from: item.from ?? "head" } : item;
  return findings.map((finding) => {
    const given = rechecks.find(({ id }) => id === finding.id);
    if (!isOpen(finding) || !given) return finding;
    const { isFixed, reviewer, reason, evidence } = given;
    const recheck = { reviewer, reason: `In the code: ${reason}`, evidence: evidence.map(atHead) };
    if (!isFixed) return { ...finding, recheck };
    const isProven = evidence.some(({ kind }) => kind !== "plan");
    return isProven && (isAllBuilt || steps.some((step) => step.id === finding.step && isBuilt(step)))
      ? { ...fixed(finding, recheck), new: undefined }
      : finding;
  });
}
