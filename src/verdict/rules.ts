/** The rules that need no model, each with what it reports. */

export const PLAN_RULES = {
  "missing-file": "The plan builds on a file or folder that is not there",
  "file-exists": "The plan creates a file that is already there",
  "deleted-earlier": "A step uses a file or function that an earlier step removes",
  "line-out-of-range": "Cited lines lie past the end of the file",
  "stale-quote": "Code shown as current is not in the file, or not at the lines given",
  "missing-symbol": "The plan builds on a name that is in no code",
  "misplaced-symbol": "A symbol is not in the file that the plan names",
  "missing-import": "Pasted code takes a name from a module of the repository that lacks it",
  "missing-script": "The plan runs a script or make target that is not defined",
  "plan-collision": "Another unfinished plan removes what this one needs, or creates the same file",
};
export type RuleId = keyof typeof PLAN_RULES;

/** Removed rules, which an existing config may still name. They report nothing. */
export const RETIRED_RULES = {
  "vague-step": "Has no effect. A model reports a vague step as `underspecified`",
};

/** These rules check a diff against a plan. None of them can block. */
export const DIFF_RULES = {
  "file-not-created": "A promised file is not there",
  "symbol-not-created": "A promised name is in no code",
  "not-deleted": "A file or function that a step removes is still there",
  "test-not-written": "A promised test is not there",
  "no-trace": "None of a step's files has changed",
};
export type DiffRuleId = keyof typeof DIFF_RULES;
