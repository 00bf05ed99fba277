import { existsSync } from "node:fs";
import { join } from "node:path";
import { DEFAULT_DEFINITION } from "../config/reviewers.ts";
import definition from "./plan-reviewer.md";
import { writeAll } from "./write.ts";

const FOR_CLAUDE = ".claude/agents/plan-reviewer.md";

/** Writes the agent definition, and returns what to tell the user. */
export function initAgent(setup: { root: string; force: boolean }): string[] {
  const usesClaude = [".claude", "CLAUDE.md"].some((name) => existsSync(join(setup.root, name)));
  return [
    ...writeAll({ [DEFAULT_DEFINITION]: definition, ...(usesClaude && { [FOR_CLAUDE]: definition }) }, setup),
    "",
    "Next:",
    "1. Put plangate on the agent's PATH.",
    `2. If your agent does not read ${usesClaude ? "those folders" : `that folder (Claude Code reads ${FOR_CLAUDE})`}, copy the file to its own, or add this to AGENTS.md:`,
    `   After writing or revising a plan, follow ${DEFAULT_DEFINITION}.`,
  ];
}
