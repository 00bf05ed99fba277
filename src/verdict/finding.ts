import { createHash } from "node:crypto";

/** Worst first. */
export const SEVERITIES = ["BLOCKER", "MAJOR", "MINOR"] as const;
export type Severity = (typeof SEVERITIES)[number];

export type Evidence =
  /** Text of the repository at the review's baseline. */
  | { kind: "quote"; path: string; line: number; text: string }
  /** Text of the plan. */
  | { kind: "plan"; line: number; text: string }
  /** What code looked for, and what it found. */
  | { kind: "search"; text: string };

export interface Finding {
  id: string;
  severity: Severity;
  status: "open" | "fixed" | "dismissed";
  rule: string;
  /** In the plan, from 1. */
  line: number;
  /** The id of the step that holds the line. */
  step?: string;
  subject?: string;
  title: string;
  /** What goes wrong if the plan is followed. */
  consequence?: string;
  fix: string;
  evidence: Evidence[];
  /** `facts`, or a model's name. */
  reviewer: string;
}

/** A model's finding whose evidence did not hold. */
export interface DroppedFinding {
  severity: Severity;
  title: string;
  reviewer: string;
  reason: string;
}

/** Leaves the line out, so that a finding keeps its id when the plan is edited above it. */
export function findingId(rule: string, subject: string): string {
  return createHash("sha256").update(`${rule}\0${subject}`).digest("hex").slice(0, 6);
}

export function atMost(severity: Severity, cap: Severity): Severity {
  return SEVERITIES.indexOf(severity) < SEVERITIES.indexOf(cap) ? cap : severity;
}

export function worstFirst(a: Finding, b: Finding): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || a.line - b.line;
}

/** Worst first, keeping the worst finding of each id. */
export function distinct(findings: Finding[]): Finding[] {
  const seen = new Set<string>();
  return findings.toSorted(worstFirst).filter(({ id }) => !seen.has(id) && seen.add(id));
}
