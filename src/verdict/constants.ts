// Kept out of schema.ts so that a run which parses nothing does not load Zod. Each list is worst first.

export const VERDICTS = ["NO-GO", "INCOMPLETE", "GO-WITH-CHANGES", "GO"] as const;
export const SEVERITIES = ["BLOCKER", "MAJOR", "MINOR"] as const;
export const GATES = ["closed", "incomplete", "waiting", "open"] as const;
export const TEST_OUTCOMES = ["failed", "cancelled", "skipped", "passed"] as const;
export const OUTCOMES = ["open", "put-off", "exempted", "dismissed", "refuted", "fixed"] as const;
export const STEP_STATUSES = [
  "missing",
  "partial",
  "deviated",
  "done",
  "unverifiable",
  "not-in-this-change",
] as const;

/** The name under which the fact check appears among the reviewers. */
export const FACTS = "facts";

/** The two rules that can block an implementation without a model. */
export const TESTS_FAILED = "tests-failed";
export const PLAN_REQUIRED = "plan-required";

/** Stands for the plan's path in the review of a change that needs a plan and has none. */
export const NO_PLAN = "(no plan)";

/** The rule of a step that a model finds missing or only partly done. */
export const STEP_NOT_DONE = "step-not-done";

/** Triage's questions about a finding, each with its answers. */
export const TRIAGE_ANSWERS = {
  holds: ["yes", "recalled", "no"],
  reach: ["ordinary", "secondary", "rare"],
  harm: ["irreversible", "broken", "degraded", "cosmetic"],
  caught: ["users", "first-run", "build"],
} as const;
