import evidence from "../roles/shared/evidence.md";
import earlier from "../roles/shared/earlier.diff.md";
import ground from "../roles/shared/rules.diff.md";
import planFindings from "../roles/rechecker.plan-findings.md";
import rechecker from "../roles/rechecker.diff.md";
import redTeam from "../roles/red-team.diff.md";
import refuter from "../roles/refuter.diff.md";
import severity from "../roles/shared/severity.diff.md";
import simplifier from "../roles/simplifier.diff.md";
import verifier from "../roles/verifier.diff.md";
import type { Prompts } from "../roles/prompts.ts";

export const DIFF_PROMPTS: Prompts = {
  verifier: [verifier, ground, severity, earlier, evidence],
  "red-team": [redTeam, ground, severity, earlier, evidence],
  simplifier: [simplifier, ground, earlier, evidence],
  rechecker: [rechecker, ground, evidence],
  refuter: [refuter, ground, severity, evidence],
};

/** The rechecker has another question to answer of what was found in the plan. */
export const PLAN_FINDING_PROMPTS: Prompts = { rechecker: [planFindings, ground, evidence] };
