import { agreementOf } from "../../ledger/matching.ts";
import { groupBy } from "../../util/collections.ts";
import { clip } from "../../util/text.ts";
import { isStepFinding } from "../../verdict/finding.ts";
import type { Finding, Justification, Severity, Triage } from "../../verdict/schema.ts";
import { capSeverity, isWorse, proposedSeverity, severityAfterTriage } from "../../verdict/severity.ts";

export const FORMER_RULINGS = ["accept", "lower-to-major", "lower-to-minor", "reject"] as const;

/** Triage's word on one finding. Its evidence is checked. */
export interface Ruling extends Partial<Pick<Finding, "title" | "consequence" | "fix">> {
  justification: Justification;
  /** Absent from a `command/` reviewer's answer in the former shape. */
  answers?: Triage;
  severity: Severity;
  isRejected: boolean;
  isOnCode?: boolean;
  sameAs?: string;
  /** A fact finding is rejected because the plan creates its subject. */
  isPromised?: boolean;
}

/** Gives each finding its ruling, then joins those with one cause. `knownIds` are never merged away. */
export function applyRulings(findings: Finding[], rulings: Map<string, Ruling>, knownIds: Set<string>) {
  const ruled = findings.map((finding) => {
    const ruling = rulings.get(finding.id);
    return ruling ? withRuling(finding, ruling) : finding;
  });
  const holds = (id: string) => rulings.get(id)?.isRejected === false;
  // A finding is merged only into one that stays and is as severe, so no merge can open the gate.
  const targetOf = (finding: Finding) => {
    const target = ruled.find(({ id }) => id === rulings.get(finding.id)?.sameAs);
    if (!target || !holds(finding.id) || !holds(target.id) || rulings.get(target.id)?.sameAs)
      return undefined;
    const mustStay = knownIds.has(finding.id) || isStepFinding(finding);
    return mustStay || isWorse(finding.severity, target.severity) ? undefined : target;
  };
  const merged = groupBy(ruled, targetOf);
  return (merged.get(undefined) ?? []).map((finding) => {
    const others = (merged.get(finding) ?? []).flatMap((other) => [
      agreementOf(other),
      ...(other.agreed ?? []),
    ]);
    return others.length > 0 ? { ...finding, agreed: [...(finding.agreed ?? []), ...others] } : finding;
  });
}

export function withRuling(finding: Finding, ruling: Ruling): Finding {
  const { justification, answers, isRejected, isOnCode = false, title, consequence, fix } = ruling;
  const severity = isRejected
    ? finding.severity
    : severityAfterTriage(finding, ruling.severity, answers, isOnCode);
  const isLowered = isWorse(proposedSeverity(finding), severity);
  const outcome = isRejected ? "rejected" : isLowered ? "lowered" : "accepted";
  return {
    ...finding,
    ...(title && !isRejected && { title: clip(title, 300) }),
    ...(consequence && !isRejected && { consequence: clip(consequence, 1500) }),
    ...(fix && !isRejected && { fix: clip(fix, 1500) }),
    severity,
    triage: answers,
    ...(ruling.isPromised && { promised: true }),
    refutation: { ruling: outcome, ...justification, ...proposedOf(finding) },
  };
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
