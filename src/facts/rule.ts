import type { Reference } from "../plan/plan.ts";
import type { Evidence, Severity } from "../verdict/finding.ts";
import type { Scene } from "./scene.ts";

export const RULE_IDS = [
  "missing-file",
  "file-exists",
  "deleted-earlier",
  "line-out-of-range",
  "stale-quote",
  "missing-symbol",
  "misplaced-symbol",
  "missing-script",
  "vague-step",
] as const;
export type RuleId = (typeof RULE_IDS)[number];

/** The rules that hold a diff against a plan. None of them can block. */
export const DIFF_RULE_IDS = [
  "file-not-created",
  "symbol-not-created",
  "not-deleted",
  "test-not-written",
  "no-trace",
] as const;
export type DiffRuleId = (typeof DIFF_RULE_IDS)[number];

export interface Refutation {
  severity: Severity;
  /** Defaults to the reference's. */
  subject?: string;
  title: string;
  fix: string;
  evidence: Evidence[];
}

/** Doubt has its own case, so that it reads neither as success nor as a defect. */
export type Judgement =
  { state: "confirmed" } | { state: "unchecked"; why: string } | ({ state: "refuted" } & Refutation);

export const CONFIRMED: Judgement = { state: "confirmed" };
export const MADE_BY_PLAN = "the plan creates it";
export const unchecked = (why: string): Judgement => ({ state: "unchecked", why });
export const refuted = (refutation: Refutation): Judgement => ({ state: "refuted", ...refutation });
export const searched = (text: string): Evidence => ({ kind: "search", text });

export interface Rule {
  id: RuleId;
  /** Nothing if the rule has no opinion on this reference. */
  judge(reference: Reference, scene: Scene): Promise<Judgement | undefined>;
}
