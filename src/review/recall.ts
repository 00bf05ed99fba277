import { distance } from "fastest-levenshtein";
import { compareLines, type LineChanges } from "../change/lines.ts";
import { type Plan, planTextAt, stepAt } from "../plan/plan.ts";
import type { Tree } from "../repo/tree.ts";
import type { Evidence, Finding } from "../verdict/finding.ts";
import { type Dismissal, type ReviewRecord, withDismissals } from "../verdict/ledger.ts";
import { FACTS } from "../verdict/result.ts";
import { type Sources, stillHolding } from "./evidence.ts";

/** The models' earlier findings, pointed at today's lines. */
export interface Recalled {
  /** Whatever their status. */
  findings: Finding[];
  refuted: Finding[];
  /** The ids of those that were fixed or refuted on grounds which no longer hold. */
  inDoubt: Set<string>;
}

/** A plan's record, also after the change renamed the plan. Without `head`, the plan is in no change. */
export async function recordFor<Kept extends ReviewRecord>(
  records: Kept[],
  path: string,
  lines: string[],
  head: Tree | undefined,
): Promise<Kept | undefined> {
  const own = records.find((record) => record.path === path);
  if (own || records.length === 0 || !head) return own;
  const present = await head.entries();
  return records.find((record) => {
    const changes = present.has(record.path) ? undefined : compareLines(record.lines, lines);
    return changes && changes.kept.size >= changes.hunks.flatMap(({ removed }) => removed).length;
  });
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
