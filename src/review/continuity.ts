import { atMost, type Finding, findingId, isWorse } from "../verdict/finding.ts";
import type { Changes } from "./lateness.ts";
import { counterpartOf, wordingOf } from "../ledger/matching.ts";
import type { Recalled } from "./recall.ts";
import type { Recheck } from "./roles/rechecker.ts";

const MOST_WORDINGS = 3;

/** What earlier rounds leave to this one. */
export type Past = Recalled & Changes;

/** Carries earlier findings into this round. Each keeps its id, and none closes for being left out. */
export async function carryOver(
  proposed: Finding[],
  past: Past,
  rechecks: Map<string, Recheck>,
): Promise<Finding[]> {
  const findings = new Map(
    past.findings.map((finding) => [finding.id, rechecked(finding, rechecks.get(finding.id))]),
  );
  for (const proposal of proposed) {
    const isLate = await past.isLate(proposal);
    const refuted = counterpartOf(proposal, past.refuted);
    if (isLate && refuted && !past.inDoubt.has(refuted.id)) continue;
    const earlier = findings.get(counterpartOf(proposal, past.findings)?.id ?? "");
    // What was a blocker before is no newcomer, so it may block again.
    const finding: Finding =
      isLate && !refuted && earlier?.severity !== "BLOCKER"
        ? { ...proposal, severity: atMost(proposal.severity, "MAJOR"), late: true }
        : proposal;
    const next = earlier ? successorOf(earlier, finding, await past.isOnEdit(finding)) : finding;
    if (findings.get(next.id)?.status !== "dismissed" || next.status === "dismissed")
      findings.set(next.id, next);
  }
  return [...findings.values()];
}

/** What becomes of an earlier finding that is raised again. */
function successorOf(earlier: Finding, again: Finding, isOnEdit: boolean): Finding {
  const isMoreSevere = isWorse(again.severity, earlier.severity);
  if (earlier.status !== "dismissed")
    return earlier.status === "fixed" || isMoreSevere ? { ...again, id: earlier.id } : earlier;
  // A maintainer who dismissed a lowered finding dismissed the claim that it blocks.
  const wasLowered = earlier.refutation !== undefined || (earlier.late && earlier.severity === "MAJOR");
  if (isMoreSevere && !wasLowered && isOnEdit) return { ...again, id: findingId(again.severity, earlier.id) };
  // The new words are shown, in case they mean another defect.
  const isKnown = [earlier, ...(earlier.agreed ?? [])].some((wording) => wording.title === again.title);
  return isKnown
    ? earlier
    : {
        ...earlier,
        agreed: [...(earlier.agreed ?? []), wordingOf(again)].slice(-MOST_WORDINGS),
      };
}

export function rechecked(finding: Finding, recheck?: Recheck): Finding {
  // A blocker that the refuter could not finish with is still owed its test.
  const isOwed = finding.status !== "dismissed" && finding.refutation?.ruling === "untested";
  const restored: Finding = isOwed ? { ...finding, severity: "BLOCKER", refutation: undefined } : finding;
  if (!recheck) return restored;
  const { isFixed, ...grounds } = recheck;
  return { ...restored, status: isFixed ? "fixed" : "open", recheck: grounds };
}

/** What a reviewer is told of earlier rounds. A refutation that no longer holds is left out. */
export function describePast({ findings, refuted, inDoubt, editedLines }: Past): Record<string, string> {
  const row = (state: string, { id, severity, line, title, dismissal }: Finding) =>
    `- ${id}, ${state}, ${severity}, near line ${line} of the plan: ${title}${dismissal ? ` (a maintainer said: ${dismissal.reason})` : ""}`;
  const rows = [
    ...findings.map((finding) => row(finding.status, finding)),
    ...refuted.filter(({ id }) => !inDoubt.has(id)).map((finding) => row("refuted", finding)),
  ];
  return {
    "earlier findings": rows.join("\n"),
    "lines changed since the last review": editedLines ? rangesOf(editedLines) || "None." : "",
  };
}

function rangesOf(lines: Set<number>): string {
  const ends = [...lines].filter((line) => !lines.has(line + 1));
  return [...lines]
    .filter((line) => !lines.has(line - 1))
    .map((start, index) => (start === ends[index] ? start : `${start}-${ends[index]}`))
    .join(", ");
}
