import { type Plan, stepAt } from "../plan/plan.ts";
import type { Finding } from "../verdict/finding.ts";
import { unchangedLines } from "../plan/edits.ts";
import type { PlanJob } from "./job.ts";

/** Names a finding's step, and lowers one on lines that the base branch already has. */
export function placer(plan: Plan, { merged }: PlanJob): (finding: Finding) => Finding {
  const unchanged =
    merged && !merged.wasDraft ? unchangedLines(plan.lines.join("\n"), merged.text) : undefined;
  // A model's line number is not checked, but its quotations are.
  const isOld = ({ line, evidence }: Finding) =>
    unchanged?.has(line) && evidence.every((item) => item.kind !== "plan" || unchanged.has(item.line));
  return (finding) => ({
    ...finding,
    step: stepAt(plan, finding.line)?.id,
    severity: isOld(finding) ? "MINOR" : finding.severity,
  });
}
