import { numbered } from "../../util/text.ts";
import type { Evidence, Finding } from "../../verdict/finding.ts";

/** Checked evidence, as the next role reads it. */
export function quoteEvidence(evidence: Evidence): string {
  if (evidence.kind === "search") return evidence.text;
  return `${evidence.kind === "plan" ? "The plan" : evidence.path}:\n${numbered(evidence.text.split("\n"), evidence.line)}`;
}

/** Who raised it, and how many agree, is left out: neither makes it true. */
export function quoteFinding({
  severity,
  line,
  title,
  consequence,
  wanted,
  evidence,
  fix,
  agreed = [],
}: Finding): string {
  return [
    `${severity} on line ${line} of the plan: ${title}`,
    `If followed: ${consequence ?? "(not said)"}`,
    `Evidence:\n${evidence.map(quoteEvidence).join("\n")}`,
    ...(wanted ? [`Evidence wanted: ${wanted}`] : []),
    `Proposed fix: ${fix}`,
    ...agreed.map((other) => `Also put as a ${other.severity}: ${other.title} ${other.consequence ?? ""}`),
  ].join("\n");
}

export function quoteFindings(findings: Finding[]): string {
  return findings.map((finding) => `Finding ${finding.id}, a ${quoteFinding(finding)}`).join("\n\n");
}
