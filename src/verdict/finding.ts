import { createHash } from "node:crypto";

/** Worst first. */
export const SEVERITIES = ["BLOCKER", "MAJOR", "MINOR"] as const;
export type Severity = (typeof SEVERITIES)[number];

export type Evidence =
  /** Text of the repository at the review's baseline, unless it is `from` a dependency or a document at the head. */
  | { kind: "quote"; path: string; line: number; text: string; from?: "installed" | "head" }
  /** Text of the plan. */
  | { kind: "plan"; line: number; text: string }
  /** What code looked for, and what it found. `absent` is a model's search, kept so that it can be run again. */
  | { kind: "search"; text: string; absent?: { path: string; text: string } };

export const ROLES = [
  "explorer",
  "critic",
  "verifier",
  "red-team",
  "simplifier",
  "rechecker",
  "refuter",
  "lead",
  "planner",
] as const;
export type Role = (typeof ROLES)[number];

/** The rule of the one blocker of an implementation that needs no model. */
export const TESTS_FAILED = "tests-failed";

/** The rule of a step that a model finds lacking. */
export const STEP_NOT_DONE = "step-not-done";

/** Who said something. */
export interface Voice {
  /** `facts`, or a model's name. */
  reviewer: string;
  role?: Role;
  /** The name of the reviewer definition that a critic followed. */
  definition?: string;
}

/** Why a model ruled on a finding as it did. */
export interface Grounds {
  reviewer: string;
  reason: string;
  evidence: Evidence[];
}

export const RULINGS = ["accepted", "lowered", "rejected", "untested"] as const;

/** What the refuter made of a BLOCKER. */
export interface Refutation extends Grounds {
  ruling: (typeof RULINGS)[number];
}

export interface Finding extends Voice {
  id: string;
  severity: Severity;
  status: "open" | "fixed" | "dismissed";
  /** Whether an open finding came with the plan's last edit. Absent where no ledger is kept. */
  new?: boolean;
  /** Raised after the first round, on text and code that had not changed. */
  late?: true;
  rule: string;
  /** In the plan, from 1. */
  line: number;
  /** What that line says, for a model's finding. */
  planText?: string;
  /** The id of the step that holds the line. */
  step?: string;
  subject?: string;
  title: string;
  /** What goes wrong if the plan is followed. */
  consequence?: string;
  /** The log or measurement that would settle what the repository cannot. */
  wanted?: string;
  fix: string;
  evidence: Evidence[];
  /** The end of what a failed test command printed. */
  output?: string;
  /** The other reviewers that raised it, in their own words. */
  agreed?: (Voice & { severity: Severity; title: string; consequence?: string })[];
  refutation?: Refutation;
  /** Why it is fixed, or still open. */
  recheck?: Grounds;
  dismissal?: { by: string; reason: string };
}

/** A model's finding whose evidence did not hold. */
export interface DroppedFinding extends Voice {
  severity: Severity;
  title: string;
  reason: string;
}

/** Leaves the line out, so that a finding keeps its id when the plan is edited above it. */
export function findingId(rule: string, subject: string): string {
  return createHash("sha256").update(`${rule}\0${subject}`).digest("hex").slice(0, 6);
}

export const isOpen = ({ status }: Finding) => status === "open";
export const isBlocking = (finding: Finding) => isOpen(finding) && finding.severity === "BLOCKER";

export const isGap = ({ rule }: Finding) => rule === STEP_NOT_DONE;
export const isSerious = (finding: Finding) => isOpen(finding) && finding.severity !== "MINOR";

export function isWorse(severity: Severity, than: Severity): boolean {
  return SEVERITIES.indexOf(severity) < SEVERITIES.indexOf(than);
}

export function atMost(severity: Severity, cap: Severity): Severity {
  return isWorse(severity, cap) ? cap : severity;
}

export function worstFirst(a: Finding, b: Finding): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || a.line - b.line;
}

/** Worst first, keeping the worst finding of each id. */
export function distinct(findings: Finding[]): Finding[] {
  const seen = new Set<string>();
  return findings.toSorted(worstFirst).filter(({ id }) => !seen.has(id) && seen.add(id));
}

/** Open findings before the others, and the worst first among each. */
export function openFirst(a: Finding, b: Finding): number {
  return Number(isOpen(b)) - Number(isOpen(a)) || worstFirst(a, b);
}
