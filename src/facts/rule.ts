import type { Reference } from "../plan/plan.ts";
import { clip } from "../util/text.ts";
import type { RuleId } from "../verdict/rules.ts";
import type { Evidence, Severity } from "../verdict/schema.ts";
import type { RuleContext } from "./context.ts";

export interface Problem {
  severity: Severity;
  /** Defaults to the reference's. */
  subject?: string;
  title: string;
  fix: string;
  evidence: Evidence[];
}

/** `unchecked` is a state of its own, so that doubt reads neither as success nor as a defect. */
export type RuleOutcome =
  | { state: "confirmed"; why: string }
  | { state: "unchecked"; why: string }
  | ({ state: "refuted" } & Problem);

export const confirmed = (why: string): RuleOutcome => ({ state: "confirmed", why });
export const CREATED_BY_PLAN = "the plan creates it";
export const unchecked = (why: string): RuleOutcome => ({ state: "unchecked", why });
export const refuted = (problem: Problem): RuleOutcome => ({ state: "refuted", ...problem });
export const searched = (text: string): Evidence => ({ kind: "search", text });

/** Lines of a file as evidence; empty if it has no such lines. */
export function quoted(
  { path, lines }: { path: string; lines: string[] },
  line: number,
  last = line,
): Evidence[] {
  const text = line > 0 ? lines.slice(line - 1, last).join("\n") : "";
  return text ? [{ kind: "quote", path, line, text: clip(text, 300) }] : [];
}

export interface Rule {
  id: RuleId;
  /** Undefined if the rule does not apply to this reference. */
  check(reference: Reference, context: RuleContext): Promise<RuleOutcome | undefined>;
}

export interface RuleResult {
  rule: Rule;
  reference: Reference;
  outcome: RuleOutcome;
}
