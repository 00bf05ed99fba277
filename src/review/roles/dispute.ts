import { isRefuted } from "../../ledger/lifecycle.ts";
import { isOpen } from "../../verdict/finding.ts";
import type { Coverage, DisputeAnswer, Finding } from "../../verdict/schema.ts";
import { isWorse } from "../../verdict/severity.ts";
import type { Dispute } from "../options.ts";
import type { ReviewContext } from "../session/context.ts";
import type { Reviewer } from "../team.ts";
import { type Ruling, withRuling } from "./rulings.ts";
import { askForRulings, type TriageJob } from "./triage.ts";

/**
 * Triage rules on each disputed finding in a separate conversation, so that an argument affects no other finding. The
 * findings that are returned include the refuted ones, both the models' and the fact check's.
 */
export async function answerDisputes(
  reviewer: Reviewer,
  disputes: Dispute[],
  job: TriageJob,
  context: ReviewContext,
) {
  let { findings } = job;
  const answers: DisputeAnswer[] = [];
  const coverage: Coverage[] = [];
  for (const { id, by, argument } of disputes) {
    const isUnrefuted = (finding: Finding) => isOpen(finding) && !isRefuted(finding);
    const known = findings.filter((finding) => finding.id === id);
    const own = known.filter(isUnrefuted);
    const facts = known.length > 0 ? [] : job.facts.filter(({ finding }) => finding.id === id).slice(0, 1);
    const before = own[0] ?? facts[0]?.finding;
    if (!before) continue;
    const duplicates = findings.filter((finding) => finding.sameAs === id && isUnrefuted(finding));
    const disputeJob = { ...job, findings, facts, argument };
    const run = await askForRulings(reviewer, [...own, ...duplicates], disputeJob, context);
    // With no ruling the finding stays as it was, so a failed dispute does not make the review unfinished.
    coverage.push({ ...run.coverage, finished: true, reason: undefined });

    const ruling = run.rulings.get(id);
    if (!ruling) {
      const upheld = run.upheld.get(id);
      const reason =
        run.coverage.reason ?? `its ruling failed the check (${run.faults.get(id) ?? "it was left out"})`;
      const grounds = upheld ?? { reviewer: reviewer.model.label, reason, evidence: [] };
      answers.push({ id, by, argument, outcome: upheld ? "upheld" : "unanswered", ...grounds });
      continue;
    }
    const after = afterArgument(before, ruling);
    findings = own[0]
      ? findings.map((other) => afterArgument(other, run.rulings.get(other.id)))
      : [...findings, after];
    const outcomeIfTrue = isWorse(before.severity, after.severity) ? "lowered" : "upheld";
    const outcome = ruling.isFalse ? "withdrawn" : outcomeIfTrue;
    answers.push({ id, by, argument, outcome, ...ruling.justification });
  }
  return { findings, answers, coverage };
}

/** A dispute never raises a finding's severity. */
function afterArgument(finding: Finding, ruling: Ruling | undefined): Finding {
  if (!ruling) return finding;
  const severity = isWorse(ruling.severity, finding.severity) ? finding.severity : ruling.severity;
  return withRuling(finding, { ...ruling, severity });
}
