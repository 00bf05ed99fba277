import { createHash } from "node:crypto";
import {
  FACTS,
  PLAN_REQUIRED,
  SEVERITIES,
  STEP_NOT_DONE,
  TESTS_FAILED,
  TRIAGE_ANSWERS,
} from "./constants.ts";
import type { Evidence, Finding, StepStatus } from "./schema.ts";

/** Leaves the line out, so that a finding keeps its id when the plan is edited above it. */
export function findingId(rule: string, subject: string): string {
  return createHash("sha256").update(`${rule}\0${subject}`).digest("hex").slice(0, 6);
}

/** A model's finding has no subject, so its title is used instead. */
export const modelFindingId = (rule: string, title: string) => findingId(rule, title.toLowerCase());

export const isOpen = ({ status }: Finding) => status === "open";
export const outcomeOf = ({ status, closedAs }: Finding) => closedAs ?? status;
export const isBlocking = (finding: Finding) => isOpen(finding) && finding.severity === "BLOCKER";
export const isSerious = (finding: Finding) => isOpen(finding) && finding.severity !== "MINOR";
export const isByModel = ({ reviewer }: Finding) => reviewer !== FACTS;
/** False for a finding on the change as a whole, whose line number means nothing. */
export const isOnPlan = ({ rule }: Finding) => rule !== TESTS_FAILED && rule !== PLAN_REQUIRED;
export const isStepFinding = ({ rule }: Finding) => rule === STEP_NOT_DONE;
export const isUnfinishedStep = (status: StepStatus) => status === "missing" || status === "partial";

/** Sorts by severity, then by how common triage says the affected path is, then by line. */
export function worstFirst(a: Finding, b: Finding): number {
  const rarity = ({ triage }: Finding) => TRIAGE_ANSWERS.reach.indexOf(triage?.reach ?? "ordinary");
  return (
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    rarity(a) - rarity(b) ||
    a.line - b.line
  );
}

/** Open findings before the others, and the worst first among each. */
export function openFirst(a: Finding, b: Finding): number {
  return Number(isOpen(b)) - Number(isOpen(a)) || worstFirst(a, b);
}

/** Worst first, keeping the worst finding of each id. */
export function worstPerId(findings: Finding[]): Finding[] {
  const seen = new Set<string>();
  return findings.toSorted(worstFirst).filter(({ id }) => !seen.has(id) && seen.add(id));
}

/** The file of each quotation of code. */
export function quotedPathsIn(evidence: Evidence[]): string[] {
  return evidence.flatMap((item) => (item.kind === "quote" ? item.path : []));
}

/** The line of the plan that a finding is on, and every line of it that `evidence` quotes. */
export function planLinesOf(
  { file, line }: Finding,
  evidence: Evidence[],
): { file?: string; line: number }[] {
  const quoted = evidence.flatMap((item) =>
    item.kind === "plan"
      ? item.text.split("\n").map((_, offset) => ({ file: item.file, line: item.line + offset }))
      : [],
  );
  return [{ file, line }, ...quoted];
}
