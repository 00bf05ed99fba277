import { decide } from "../verdict/decide.ts";
import { type Evidence, type Finding, isOpen, openFirst } from "../verdict/finding.ts";
import type { Reading } from "../ledger/ledger.ts";
import type { Review, StepReport } from "../verdict/result.ts";

/** Closes the findings of a plan that its code avoids. Work that is not built avoids nothing, whatever a model says. */
export function againstCode(
  findings: Finding[],
  rechecks: Reading["planFindings"],
  steps: StepReport[],
): Finding[] {
  const isBuilt = ({ status }: StepReport) => status === "done" || status === "deviated";
  const isAllBuilt =
    steps.some(isBuilt) && steps.every((step) => isBuilt(step) || step.status === "unverifiable");
  const atHead = (item: Evidence): Evidence =>
    item.kind === "quote" ? { ...item, from: item.from ?? "head" } : item;
  return findings.map((finding) => {
    const { isFixed, reviewer, reason, evidence } = rechecks.find(({ id }) => id === finding.id) ?? {};
    if (!isOpen(finding) || !reviewer || !evidence) return finding;
    const recheck = { reviewer, reason: `In the code: ${reason}`, evidence: evidence.map(atHead) };
    if (!isFixed) return { ...finding, recheck };
    const isProven = evidence.some(({ kind }) => kind !== "plan");
    return isProven && (isAllBuilt || steps.some((step) => step.id === finding.step && isBuilt(step)))
      ? { ...finding, status: "fixed", new: undefined, recheck }
      : finding;
  });
}

/** A plan's review, with what the code made of its findings. The ledger keeps them open, since the code can change. */
export function withFindings(review: Review, findings: Finding[]): Review {
  const verdict = decide({ ...review, findings });
  return {
    ...review,
    verdict,
    findings: findings.toSorted(openFirst),
    stuckAfter: verdict === "NO-GO" ? review.stuckAfter : undefined,
  };
}
