import evidence from "../prompts/evidence.md";
import earlier from "../prompts/implementation/earlier.md";
import ground from "../prompts/implementation/ground.md";
import planFindings from "../prompts/implementation/plan-findings.md";
import rechecker from "../prompts/implementation/rechecker.md";
import redTeam from "../prompts/implementation/red-team.md";
import refuter from "../prompts/implementation/refuter.md";
import severity from "../prompts/implementation/severity.md";
import simplifier from "../prompts/implementation/simplifier.md";
import verifier from "../prompts/implementation/verifier.md";
import type { Prompts } from "../prompts.ts";

export const DIFF_PROMPTS: Prompts = {
  verifier: [verifier, ground, severity, earlier, evidence],
  "red-team": [redTeam, ground, severity, earlier, evidence],
  simplifier: [simplifier, ground, earlier, evidence],
  rechecker: [rechecker, ground, evidence],
  refuter: [refuter, ground, severity, evidence],
};

/** The rechecker has another question to answer of what was found in the plan. */
export const PLAN_FINDING_PROMPTS: Prompts = { rechecker: [planFindings, ground, evidence] };
