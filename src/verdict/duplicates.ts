import { groupBy } from "../util/collections.ts";
import { isByModel, isOpen, modelFindingId } from "./finding.ts";
import type { Finding, Review } from "./schema.ts";
import { isWorse } from "./severity.ts";

// A finding that triage calls a duplicate is still stored and rechecked on its own. Only the report joins the two.

export function agreementOf({ reviewer, role, definition, severity, title, consequence }: Finding) {
  return { reviewer, role, definition, severity, title, consequence };
}

/** Moves each duplicate into its original's `agreed`, if both are in the same state and the duplicate is no worse. */
export function withDuplicatesJoined<R extends Pick<Review, "findings">>(review: R): R {
  const byId = new Map(review.findings.map((finding) => [finding.id, finding]));
  const duplicates = groupBy(review.findings, ({ sameAs = "", status, closedAs, severity }) => {
    const first = byId.get(sameAs);
    const isAlike = first?.status === status && first.closedAs === closedAs;
    return isAlike && !first.sameAs && !isWorse(severity, first.severity) ? first : undefined;
  });
  const findings = (duplicates.get(undefined) ?? []).map((finding) => {
    const others = duplicates.get(finding)?.flatMap((other) => [agreementOf(other), ...(other.agreed ?? [])]);
    return others ? { ...finding, agreed: [...(finding.agreed ?? []), ...others] } : finding;
  });
  return { ...review, findings };
}

/** An earlier release stored a duplicate only in `agreed`. This makes it a finding again, so that it is rechecked. */
export function withDuplicatesApart(stored: Finding[]): Finding[] {
  const ids = new Set(stored.map(({ id }) => id));
  return stored.flatMap((finding) => {
    const { agreed = [], rule } = finding;
    if (agreed.length === 0 || !isOpen(finding) || !isByModel(finding)) return [finding];
    const idOf = ({ title }: { title: string }) => modelFindingId(rule, title);
    const apart = agreed.filter(
      (it) => it.title !== finding.title && !ids.has(idOf(it)) && ids.add(idOf(it)),
    );
    const kept = agreed.filter((it) => !apart.includes(it));
    return [
      { ...finding, agreed: kept.length > 0 ? kept : undefined },
      ...apart.map((words) => ({
        ...finding,
        ...words,
        id: idOf(words),
        sameAs: finding.id,
        agreed: undefined,
      })),
    ];
  });
}
