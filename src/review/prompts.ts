import type { Role } from "../verdict/finding.ts";
import critic from "./prompts/critic.md";
import earlier from "./prompts/earlier.md";
import evidence from "./prompts/evidence.md";
import explorer from "./prompts/explorer.md";
import ground from "./prompts/ground.md";
import rechecker from "./prompts/rechecker.md";
import redTeam from "./prompts/red-team.md";
import refuter from "./prompts/refuter.md";
import reporting from "./prompts/reporting.md";
import severity from "./prompts/severity.md";
import simplifier from "./prompts/simplifier.md";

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
