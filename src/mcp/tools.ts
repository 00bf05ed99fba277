/** The description of each MCP tool, by the command that it runs. */
export const TOOLS = {
  check:
    "Checks the files, lines, symbols and scripts that an implementation plan names against the repository. Takes a second, and calls no model.",
  review:
    "Checks an implementation plan's facts, then has the user's chosen model look for defects, whose evidence is checked. May take several minutes. Use it before writing the code.",
  verify:
    "Compares the work since the default branch, uncommitted files included, with the plan that it implements. May take several minutes.",
};

export interface Call {
  command: keyof typeof TOOLS;
  plan?: string;
  text?: string;
  base?: string;
  steps?: string;
}
