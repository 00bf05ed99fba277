import type { Role } from "../../verdict/schema.ts";
import critic from "./critic.plan.md";
import explorer from "./explorer.plan.md";
import lead from "./lead.plan.md";
import diffRechecker from "./rechecker.diff.md";
import rechecker from "./rechecker.plan.md";
import planFindingRechecker from "./rechecker.plan-findings.md";
import diffRedTeam from "./red-team.diff.md";
import redTeam from "./red-team.plan.md";
import dependencies from "./shared/dependencies.md";
import earlierOnCode from "./shared/earlier.diff.md";
import earlierOnPlan from "./shared/earlier.plan.md";
import evidence from "./shared/evidence.md";
import mergedPlan from "./shared/merged.plan.md";
import oneTurn from "./shared/one-turn.md";
import rechecking from "./shared/recheck.md";
import reporting from "./shared/reporting.plan.md";
import codeRules from "./shared/rules.diff.md";
import planRules from "./shared/rules.plan.md";
import severity from "./shared/severity.md";
import summarizing from "./shared/summary.plan.md";
import questions from "./shared/triage.md";
import diffSimplifier from "./simplifier.diff.md";
import simplifier from "./simplifier.plan.md";
import diffTriage from "./triage.diff.md";
import triageOfFacts from "./triage.facts.md";
import triageOfMerged from "./triage.merged.md";
import triage from "./triage.plan.md";
import verifier from "./verifier.diff.md";

/** Each role's prompt, with the parts that it shares. To add a role, see docs/architecture.md#adding-a-role. */
export type Prompts = Partial<Record<Role, (string | { text: string; withSections: string[] })[]>>;

/** A part that is sent only if the opening message has one of these sections. */
const onlyWith = (text: string, ...withSections: string[]) => ({ text, withSections });

const earlier = onlyWith(earlierOnPlan, "earlier findings", "lines changed since the last review");
const diffEarlier = onlyWith(earlierOnCode, "earlier findings", "findings on the plan");
const recheck = onlyWith(rechecking, "findings to recheck");
const merged = onlyWith(mergedPlan, "edits of the merged plan");
const summary = onlyWith(summarizing, "files of the plan");
const ofMerged = onlyWith(triageOfMerged, "edits of the merged plan");
const ofFacts = onlyWith(triageOfFacts, "findings of the fact check");

const rules = `${planRules}\n${dependencies}`;
const diffRules = `${codeRules}\n${dependencies}`;

export const PLAN_PROMPTS: Prompts = {
  explorer: [explorer, rules, evidence],
  critic: [critic, oneTurn, rules, severity, reporting, earlier, merged, recheck, summary, evidence],
  "red-team": [redTeam, rules, severity, reporting, earlier, merged, evidence],
  simplifier: [simplifier, rules, earlier, merged, evidence],
  rechecker: [rechecker, rules, evidence],
  refuter: [triage, questions, ofMerged, ofFacts, rules, severity, evidence],
  lead: [lead, rules, evidence],
};

export const DIFF_PROMPTS: Prompts = {
  verifier: [verifier, oneTurn, diffRules, severity, diffEarlier, recheck, evidence],
  "red-team": [diffRedTeam, diffRules, severity, diffEarlier, evidence],
  simplifier: [diffSimplifier, diffRules, diffEarlier, evidence],
  rechecker: [diffRechecker, diffRules, evidence],
  refuter: [diffTriage, questions, diffRules, severity, evidence],
};

/** The prompt that asks whether the code avoids the defects that were found in its plan. */
export const PLAN_FINDING_PROMPTS: Prompts = { rechecker: [planFindingRechecker, diffRules, evidence] };
