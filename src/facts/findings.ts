import { pathMatcher } from "../config/globs.ts";
import type { Settings } from "../config/schema.ts";
import { type PlanDocument, planTextAt, type Reference } from "../plan/plan.ts";
import type { PlanIndex } from "../plan/plan-index.ts";
import { FACTS } from "../verdict/constants.ts";
import { findingId } from "../verdict/finding.ts";
import type { DiffRuleId, RuleId } from "../verdict/rules.ts";
import type { Finding } from "../verdict/schema.ts";
import { type CapReasons, capSeverity, configuredSeverity } from "../verdict/severity.ts";
import type { Problem } from "./rule.ts";

/** Turns a problem into a finding, unless its rule is off or its line is ignored. */
export function findingFor(
  problem: Problem,
  at: { rule: RuleId | DiffRuleId; line: number; step?: string; subject: string; caps?: CapReasons },
  { file, plan }: PlanDocument,
  { rules }: Settings,
): Finding[] {
  const { rule, line, step, subject, caps = {} } = at;
  if (rules[rule] === "off" || plan.ignoredLines.has(line)) return [];
  const place = { ...(file && { file }), line };
  const { title, fix } = problem;
  const severity = capSeverity(configuredSeverity(problem.severity, rules[rule]), caps);
  const quoted = { kind: "plan" as const, ...place, text: planTextAt(plan.lines, line) };
  const about = { rule, ...place, ...(step !== undefined && { step }), subject: problem.subject ?? subject };
  const wording = { title, fix, evidence: [quoted, ...problem.evidence] };
  return [{ id: findingId(rule, subject), severity, status: "open", ...about, ...wording, reviewer: FACTS }];
}

/** The references that neither a marker nor the config's `ignore` covers. */
export function referencesToCheck(planIndex: PlanIndex, { ignore }: Settings): Reference[] {
  const isIgnored = pathMatcher(ignore);
  const namesOf = (it: Reference) =>
    "paths" in it ? it.paths.slice(0, 1) : [it.subject, ...("path" in it && it.path ? [it.path] : [])];
  return planIndex.all.filter(
    (it) => !planIndex.documentOf(it).plan.ignoredLines.has(it.line) && !namesOf(it).some(isIgnored),
  );
}
