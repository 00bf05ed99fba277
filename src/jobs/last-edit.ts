import { changesBetweenOutlines } from "../change/outline.ts";
import type { PlanRecord, StepOutline } from "../ledger/schema.ts";
import { isOpen } from "../verdict/finding.ts";
import type { Finding, Summary } from "../verdict/schema.ts";

/** What the plan's last edit changed. It stays the same until the next edit, so a repeated run reports the same. */
export function lastEditOf(record: PlanRecord | undefined, planDigest: string, outline: StepOutline[]) {
  if (!record || record.planDigest === planDigest) return record?.lastEdit;
  return {
    steps: changesBetweenOutlines(record.lastOutline ?? outline, outline),
    wereOpen: record.findings.filter(isOpen).map(({ id }) => id),
  };
}

export function sinceLastRound(edit: PlanRecord["lastEdit"], findings: Finding[]): Summary["sinceLastRound"] {
  if (!edit) return undefined;
  const wasOpen = ({ id }: Finding) => edit.wereOpen.includes(id);
  return {
    steps: edit.steps,
    fixed: findings.filter((finding) => finding.status === "fixed" && wasOpen(finding)).length,
    new: findings.filter((finding) => isOpen(finding) && !wasOpen(finding)).length,
  };
}
