import { type PlanDocument, stepIdAt } from "../plan/plan.ts";
import { withDuplicatesApart } from "../verdict/duplicates.ts";
import { isByModel, isOpen, isStepFinding, openFirst } from "../verdict/finding.ts";
import type { Evidence, Finding, Justification } from "../verdict/schema.ts";
import { isWorse } from "../verdict/severity.ts";
import { placeFinder } from "./lines.ts";
import type { Dismissal, ReviewRecord } from "./schema.ts";

// The states of a finding. It is created open, and is `fixed` only if its defect is gone.

/** The models' findings from earlier rounds, whatever their status, moved to their lines in the current plan. */
export interface EarlierFindings {
  findings: Finding[];
  refuted: Finding[];
  /** Fact findings that triage refuted, on evidence that is still valid. */
  refutedFacts: Finding[];
  /** The ids of the findings that were fixed or refuted on evidence that is no longer valid. */
  inDoubt: Set<string>;
}

export const reopened = (finding: Finding): Finding => ({
  ...finding,
  status: "open",
  closedAs: undefined,
  dismissal: undefined,
});

export const fixed = (finding: Finding, recheck?: Justification): Finding => ({
  ...reopened(finding),
  status: "fixed",
  new: undefined,
  recheck,
});

/** Closes a finding that no longer counts, although nobody fixed or dismissed it. */
export const closed = (finding: Finding, closedAs: Finding["closedAs"]): Finding => ({
  ...finding,
  status: "dismissed",
  closedAs,
  new: undefined,
});

export const isRefuted = ({ refutation }: Finding) => refutation?.ruling === "rejected";

/** Updates a record's findings for the current plan. `validEvidence` keeps what is still true, at its current line. */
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
  const stored = withDuplicatesApart(record?.findings ?? []);
  const [findings, refuted] = await Promise.all([refreshAll(stored), refreshAll(record?.refuted)]);
  const facts = await Promise.all((record?.refuted ?? []).filter((old) => !isByModel(old)).map(refresh));
  const refutedFacts = facts.filter(({ id }) => !inDoubt.has(id));
  return { findings: withDismissals(findings, dismissals), refuted, refutedFacts, inDoubt };
}

/** Leaves out the findings on unfinished steps, which follow the verifier's ruling and are not rechecked. */
export function withoutSteps(earlier: EarlierFindings): EarlierFindings {
  const others = (list: Finding[]) => list.filter((finding) => !isStepFinding(finding));
  return { ...earlier, findings: others(earlier.findings), refuted: others(earlier.refuted) };
}

/** The findings that are open, or were fixed on evidence that is no longer valid. */
export function dueForRecheck(earlier: EarlierFindings): Finding[] {
  const { findings, inDoubt } = withoutSteps(earlier);
  return findings.filter(({ id, status }) => status === "open" || (status === "fixed" && inDoubt.has(id)));
}

/** Leaves out the fact findings that triage has refuted. */
export function withoutRefuted(facts: Finding[], refuted: Finding[]): Finding[] {
  return facts.filter((finding) => isByModel(finding) || !refuted.some(({ id }) => id === finding.id));
}

/** The latest dismissal of this finding or of the one it duplicates, unless the finding has become more severe. */
export function dismissalOf({ id, sameAs = id, severity }: Finding, dismissals: Dismissal[]) {
  return dismissals.findLast(
    (one) =>
      (one.ids.includes(id) || one.ids.includes(sameAs)) && !isWorse(severity, one.severity ?? "BLOCKER"),
  );
}

export function withDismissals(findings: Finding[], dismissals: Dismissal[]): Finding[] {
  return findings.map((finding) => {
    const dismissal = finding.status !== "fixed" && !finding.closedAs && dismissalOf(finding, dismissals);
    return dismissal
      ? { ...finding, status: "dismissed", dismissal: { by: dismissal.by, reason: dismissal.reason } }
      : finding;
  });
}

/**
 * Marks findings as new or dismissed, and adds the earlier fact findings that have gone. Those count as fixed, unless
 * `whyGone` says that they were put off or exempted.
 */
export function withHistory(
  current: Finding[],
  { record, planDigest, dismissals }: { record?: ReviewRecord; planDigest: string; dismissals: Dismissal[] },
  whyGone: (finding: Finding) => Finding["closedAs"],
): Finding[] {
  const before = new Map(record?.findings.map((finding) => [finding.id, finding]));
  const ids = new Set(current.map(({ id }) => id));
  const gone = [...before.values()]
    .filter((finding) => !isByModel(finding) && !ids.has(finding.id))
    .map((finding) => {
      const closedAs = finding.status === "fixed" ? undefined : whyGone(finding);
      return closedAs ? closed(finding, closedAs) : fixed(finding);
    });
  // A finding stays new until the plan is edited, so that a repeated run says the same.
  const isNew = (old: Finding | undefined) =>
    old?.status !== "open" || (old.new === true && record?.planDigest === planDigest);
  return withDismissals([...current, ...gone], dismissals)
    .map((finding) => ({ ...finding, new: isOpen(finding) ? isNew(before.get(finding.id)) : undefined }))
    .sort(openFirst);
}
