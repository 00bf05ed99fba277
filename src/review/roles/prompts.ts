import type { Role } from "../../verdict/finding.ts";
import critic from "./critic.plan.md";
import earlier from "./shared/earlier.plan.md";
import evidence from "./shared/evidence.md";
import explorer from "./explorer.plan.md";
import ground from "./shared/rules.plan.md";
import rechecker from "./rechecker.plan.md";
import redTeam from "./red-team.plan.md";
import refuter from "./refuter.plan.md";
import reporting from "./shared/reporting.plan.md";
import severity from "./shared/severity.plan.md";
import simplifier from "./simplifier.plan.md";

/** Each role's prompt, with the parts that it shares. */
export type Prompts = Partial<Record<Role, string[]>>;

export const PROMPTS: Prompts = {
  explorer: [explorer, ground, evidence],
  critic: [critic, ground, severity, reporting, earlier, evidence],
  "red-team": [redTeam, ground, severity, reporting, earlier, evidence],
  simplifier: [simplifier, ground, earlier, evidence],
  rechecker: [rechecker, ground, evidence],
  refuter: [refuter, ground, severity, evidence],
};
