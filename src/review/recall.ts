import { distance } from "fastest-levenshtein";
import { compareLines, type LineChanges } from "../ledger/lines.ts";
import { type Plan, planTextAt, stepAt } from "../plan/plan.ts";
import type { Evidence, Finding } from "../verdict/finding.ts";
import { type Dismissal, type ReviewRecord, withDismissals } from "../ledger/ledger.ts";
import { FACTS } from "../verdict/result.ts";
import { type Sources, stillHolding } from "./evidence/citations.ts";

/** The models' earlier findings, pointed at today's lines. */
export interface Recalled {
  /** Whatever their status. */
  findings: Finding[];
  refuted: Finding[];
  /** The ids of those that were fixed or refuted on grounds which no longer hold. */
  inDoubt: Set<string>;
}

/** Open, or fixed on grounds that no longer hold. */
export function isInQuestion({ id, status }: Finding, inDoubt: Set<string>): boolean {
  return status === "open" || (status === "fixed" && inDoubt.has(id));
}

export async function recall(
  record: ReviewRecord | undefined,
  plan: Plan,
  dismissals: Dismissal[],
  sources: Sources,
): Promise<Recalled> {
  const changes = compareLines(record?.lines, plan.lines);
  const inDoubt = new Set<string>();
  const holding = (evidence: Evidence[]) => stillHolding(evidence, sources);

  const refreshed = async (finding: Finding): Promise<Finding> => {
    const closedBy =
      finding.status === "fixed"
        ? finding.recheck
        : finding.refutation?.ruling === "rejected"
          ? finding.refutation
          : undefined;
    if (closedBy && (await holding(closedBy.evidence)).length < closedBy.evidence.length)
      inDoubt.add(finding.id);
    const { line, planText } = placeNow(finding, changes, plan.lines);
    return {
      ...finding,
      line,
      planText,
      step: stepAt(plan, line)?.id,
      evidence: await holding(finding.evidence),
    };
  };
  const all = (findings: Finding[] = []) =>
    Promise.all(findings.filter(({ reviewer }) => reviewer !== FACTS).map(refreshed));
  const [findings, refuted] = await Promise.all([all(record?.findings), all(record?.refuted)]);
  return { findings: withDismissals(findings, dismissals), refuted, inDoubt };
}

/** Where a finding's line has gone. It has no `planText` once that line is rewritten past recognition. */
function placeNow(
  { line, planText }: Finding,
  changes: LineChanges | undefined,
  lines: string[],
): Pick<Finding, "line" | "planText"> {
  const kept = changes?.kept.get(line);
  const replacements = changes?.hunks.find(({ removed }) => removed.includes(line))?.added ?? [];
  const candidates = kept ? [kept] : replacements.length > 0 ? replacements : [Math.min(line, lines.length)];
  const [nearest = { line, text: "", edits: 0 }] = candidates
    .map((number) => ({ line: number, text: planTextAt(lines, number) }))
    .map((place) => ({ ...place, edits: distance(place.text, planText ?? "") }))
    .sort((a, b) => a.edits - b.edits);
  const isSame =
    planText !== undefined && nearest.edits <= Math.max(planText.length, nearest.text.length) / 2;
  return { line: nearest.line, planText: isSame ? nearest.text : undefined };
}
