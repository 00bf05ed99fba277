import { unique } from "../util/collections.ts";
import { isOpen } from "./finding.ts";
import type { Finding, Result } from "./schema.ts";
import { proposedSeverity } from "./severity.ts";
import { gating } from "./verdict.ts";

/** One person's decision to let BLOCKERs through. */
interface Waiver {
  by: string;
  how: "dismissed" | "exempted" | "overridden" | "skipped";
  reason: string;
  /** The titles of the BLOCKERs, and of their duplicates. */
  blockers: string[][];
}

/** A BLOCKER that triage did not rule on is shown as MAJOR. It counts too, since it failed the gate. */
export const wasBlocker = (finding: Finding) =>
  (finding.refutation?.ruling === "untested" ? proposedSeverity(finding) : finding.severity) === "BLOCKER";

const titlesOf = ({ title, agreed = [] }: Finding) => unique([title, ...agreed.map((other) => other.title)]);

export function waiversIn({ reviews, override, skipped }: Result): Waiver[] {
  const findings = gating(reviews).flatMap((review) => review.findings);
  const waivers = findings.flatMap((finding): Waiver[] => {
    const how = finding.closedAs === "exempted" ? "exempted" : "dismissed";
    return finding.dismissal && wasBlocker(finding)
      ? [{ ...finding.dismissal, how, blockers: [titlesOf(finding)] }]
      : [];
  });
  const open = findings.filter((finding) => isOpen(finding) && wasBlocker(finding)).map(titlesOf);
  if (override && open.length > 0) waivers.unshift({ ...override, how: "overridden", blockers: open });
  if (skipped?.blockers?.length) {
    const blockers = skipped.blockers.map((title) => [title]);
    waivers.unshift({ by: skipped.by, how: "skipped", reason: `the label \`${skipped.label}\``, blockers });
  }
  return waivers;
}
