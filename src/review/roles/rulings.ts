import { isRefuted } from "../../ledger/lifecycle.ts";
import { clip } from "../../util/text.ts";
import { findingId, isOpen, isSerious, isStepFinding } from "../../verdict/finding.ts";
import type { Finding, Justification, Severity, Triage } from "../../verdict/schema.ts";
import { capSeverity, isWorse, proposedSeverity, severityAfterTriage } from "../../verdict/severity.ts";

/** Triage's decision on one finding. Its evidence has passed the check. */
export interface Ruling extends Partial<Pick<Finding, "title" | "consequence" | "fix" | "confirm">> {
  justification: Justification;
  /** Absent for a finding that triage added itself. */
  answers?: Triage;
  severity: Severity;
  isFalse: boolean;
  sameAs?: string;
  /** Set if a fact finding is refuted because the plan creates its subject. */
  isPromised?: boolean;
}

/** Applies the rulings, and links findings that are the same defect. A fixed finding that returns keeps its id. */
export function applyRulings(findings: Finding[], rulings: Map<string, Ruling>): Finding[] {
  const ruled = new Map(
    findings.map((finding) => {
      const ruling = rulings.get(finding.id);
      return [finding.id, ruling ? withRuling(finding, ruling) : finding];
    }),
  );
  // Triage does not see MINOR findings. Linking one cannot hide a serious defect, so its reviewer is trusted.
  const namedBy = ({ id, severity, repeats }: Finding) =>
    rulings.get(id)?.sameAs || (severity === "MINOR" && !rulings.has(id) ? repeats : undefined);
  const linking = new Set(findings.flatMap((finding) => (namedBy(finding) ? finding.id : [])));

  for (const proposed of findings) {
    const [finding, first] = [ruled.get(proposed.id), ruled.get(namedBy(proposed) ?? "")];
    if (!finding || !first || linking.has(first.id) || isStepFinding(finding)) continue;
    if (isRefuted(finding) || isRefuted(first) || first.refutation?.ruling === "untested") continue;
    // Linking to a closed finding can make the gate pass, so the reviewer and triage must both name that finding.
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
  const { justification, answers, isFalse, title, consequence, fix, confirm } = ruling;
  const severity = isFalse ? finding.severity : severityAfterTriage(finding, ruling.severity, answers);
  const isLowered = isWorse(proposedSeverity(finding), severity);
  const outcome = isFalse ? "rejected" : isLowered ? "lowered" : "accepted";
  return {
    ...finding,
    ...(title && !isFalse && { title: clip(title, 300) }),
    ...(consequence && !isFalse && { consequence: clip(consequence, 1500) }),
    ...(fix && !isFalse && { fix: clip(fix, 1500) }),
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
 * Filters the serious findings that triage added. Nobody checks these again, so they cannot revive a refuted finding.
 * If an addition has an open finding's title, it counts only if it is more severe. If it has a closed finding's
 * title, it is marked as a repeat of that finding.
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
  return { justification, severity, confirm, isFalse: false, sameAs: repeats };
}

/** Marks a finding that has no ruling. It cannot block, and triage gets it again in the next round. */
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
