import type { PlanJob } from "../change/job.ts";
import type { PlanInTree } from "../code/plan-in-tree.ts";
import type { Reference } from "../plan/plan.ts";
import type { Hit } from "../repo/search.ts";
import { clip } from "../util/text.ts";
import type { RuleId } from "../verdict/rules.ts";
import type { Finding, Severity } from "../verdict/schema.ts";
import type { Siblings } from "./siblings.ts";

/** A wrong reference. `subject` defaults to the reference's. `nearest` is a real name that may have been meant. */
export type Problem = { state: "wrong"; nearest?: string } & Pick<
  Finding,
  "severity" | "subject" | "title" | "fix" | "evidence"
>;
/** `unchecked` is a state of its own, so that doubt reads neither as success nor as a defect. */
export type RuleOutcome = Problem | { state: "confirmed"; why: string } | { state: "unchecked"; why: string };

export const MAY_BE_INTRODUCED = "another passage of the plan may create it";
export const confirmed = (why: string): RuleOutcome => ({ state: "confirmed", why });
export const unchecked = (why: string) => ({ state: "unchecked", why }) as const;

/** `searched` says what was looked for and not found. `shown` is a line of code to quote as evidence. */
export function wrong(
  severity: Severity,
  title: string,
  fix: string,
  searched?: string,
  shown?: Hit,
): Problem {
  const evidence: Problem["evidence"] = searched ? [{ kind: "search", text: searched }] : [];
  if (shown?.text)
    evidence.push({ kind: "quote", path: shown.path, line: shown.line, text: clip(shown.text, 300) });
  return { state: "wrong", severity, title, fix, evidence };
}

/** What a rule may need beyond the tree that it checks. */
export interface RuleContext {
  siblings: Siblings;
  job: PlanJob;
}

export interface Rule {
  id: RuleId;
  /** Undefined if the rule does not apply to this reference. */
  check(reference: Reference, tree: PlanInTree, context: RuleContext): Promise<RuleOutcome | undefined>;
}

export interface RuleResult {
  rule: Rule;
  reference: Reference;
  /** The id that the finding gets if the reference is wrong. */
  id: string;
  outcome: RuleOutcome;
}

export const wrongAmong = (results: RuleResult[]) =>
  results.filter((result): result is RuleResult & { outcome: Problem } => result.outcome.state === "wrong");
