import { isRefuted } from "../../ledger/lifecycle.ts";
import { clip } from "../../util/text.ts";
import { findingId, isOpen, isSerious, isStepFinding } from "../../verdict/finding.ts";
import type { Finding, Justification, Severity, Triage } from "../../verdict/schema.ts";
import { capSeverity, isWorse, proposedSeverity, severityAfterTriage } from "../../verdict/severity.ts";

/** Triage's word on one finding. Its evidence is checked. */
export interface Ruling extends Partial<Pick<Finding, "title" | "consequence" | "fix" | "confirm">> {
  justification: Justification;
  /** Absent for a finding that triage added itself. */
  answers?: Triage;
  severity: Severity;
  isRejected: boolean;
  sameAs?: string;
  /** A fact finding is rejected because the plan creates its subject. */
  isPromised?: boolean;
}

/** Gives each finding its ruling, and links those that are one defect. A fixed finding that is back keeps its id. */
export function applyRulings(findings: Finding[], rulings: Map<string, Ruling>): Finding[] {
  const ruled = new Map(
    findings.map((finding) => {
      const ruling = rulings.get(finding.id);
      return [finding.id, ruling ? withRuling(finding, ruling) : finding];
    }),
  );
  // Triage does not see a MINOR, which can hide nothing, so its reviewer's word is enough.
  const namedBy = ({ id, severity, repeats }: Finding) =>
    rulings.get(id)?.sameAs || (severity === "MINOR" && !rulings.has(id) ? repeats : undefined);
  const linking = new Set(findings.flatMap((finding) => (namedBy(finding) ? finding.id : [])));

  for (const proposed of findings) {
    const [finding, first] = [ruled.get(proposed.id), ruled.get(namedBy(proposed) ?? "")];
    if (!finding || !first || linking.has(first.id) || isStepFinding(finding)) continue;
    if (isRefuted(finding) || isRefuted(first) || first.refutation?.ruling === "untested") continue;
    // Joining a closed finding can open the gate, so the reviewer must have said the same as triage.
    if (!isOpen(first) && proposed.repeats !== first.id) continue;
    if (first.status === "fixed") {
      ruled.delete(finding.id);
      ruled.set(first.id, { ...finding, id: first.id, repeats: undefined });
    } else if (!isWorse(finding.severity, first.severity))
      ruled.set(finding.id, { ...finding, sameAs: first.sameAs ?? first.id, repeats: undefined });
  }
  return [...ruled.values()];
}

export function withRuling(finding: Finding, ruling: Ruling): Finding {
  const { justification, answers, isRejected, title, consequence, fix, confirm } = ruling;
  const severity = isRejected ? finding.severity : severityAfterTriage(finding, ruling.severity, answers);
  const isLowered = isWorse(proposedSeverity(finding), severity);
  const outcome = isRejected ? "rejected" : isLowered ? "lowered" : "accepted";
  return {
    ...finding,
    ...(title && !isRejected && { title: clip(title, 300) }),
    ...(consequence && !isRejected && { consequence: clip(consequence, 1500) }),
    ...(fix && !isRejected && { fix: clip(fix, 1500) }),
    confirm: confirm ? clip(confirm, 600) : undefined,
    severity,
    triage: answers,
    late: undefined,
    repeats: undefined,
    ...(ruling.isPromised && { promised: true }),
    refutation: { ruling: outcome, ...justification, ...proposedOf(finding) },
  };
}

/**
 * The serious findings that triage added. It cannot bring back a rejected one, since nobody weighs what it adds. One
 * with an open finding's title counts only if it is worse, and one with a closed finding's is taken to repeat it.
 */
export function additionsTo(known: Finding[], added: Finding[]): Finding[] {
  const withId = (id: string | undefined) => known.find((other) => other.id === id);
  return added.filter(isSerious).flatMap((finding) => {
    const [namesake, repeated] = [withId(finding.id), withId(finding.repeats)];
    if ([namesake, repeated].some((old) => old && isRefuted(old))) return [];
    if (!namesake) return finding;
    if (isOpen(namesake)) return isWorse(finding.severity, namesake.severity) ? finding : [];
    const id = findingId(finding.id, "added");
    return withId(id) ? [] : { ...finding, id, repeats: finding.id };
  });
}

export function rulingOnAdded({ reviewer, severity, confirm, repeats }: Finding): Ruling {
  const justification = { reviewer, reason: "Triage found this while it checked the others.", evidence: [] };
  return { justification, severity, confirm, isRejected: false, sameAs: repeats };
}

/** Without a ruling a finding cannot block. The next round weighs it again. */
export function untested(finding: Finding, reviewer: string, reason: string): Finding {
  return {
    ...finding,
    severity: capSeverity(finding.severity, { untested: true }),
    refutation: { ruling: "untested", reviewer, reason, evidence: [], ...proposedOf(finding) },
  };
}

function proposedOf(finding: Finding) {
  const proposed = proposedSeverity(finding);
  return proposed === "BLOCKER" ? {} : { proposed };
}
