import { count } from "../text.ts";
import { type Finding, SEVERITIES, worstFirst } from "../verdict/finding.ts";
import { type Coverage, FACTS, type Result, type Review } from "../verdict/result.ts";

/** Sentences that every format shares. They may hold untrusted text; each format escapes them. */

export function verdictLabel(verdict: string, reviews: Review[]): string {
  const factsOnly =
    reviews.length > 0 &&
    reviews.every(({ coverage }) => coverage.every(({ reviewer }) => reviewer === FACTS));
  return factsOnly && verdict.startsWith("GO") ? `${verdict} (facts only)` : verdict;
}

/** The one reason for the verdict. */
export function reasonFor({ verdict, reviews, error }: Result): string {
  if (error) return error;
  if (reviews.length === 0) return "no plan is added or edited";
  const gap = reviews.flatMap(({ coverage }) => coverage).find(({ finished }) => !finished);
  if (verdict === "INCOMPLETE" && gap) return describeGap(gap);
  const [worst, ...others] = reviews.flatMap(({ findings }) => findings).sort(worstFirst);
  if (!worst) return "no findings";
  if (verdict === "GO") return count(others.length + 1, "minor finding");
  return others.length > 0 ? `${worst.title.replace(/\.$/, "")} (and ${others.length} more)` : worst.title;
}

export function describeGap({ reviewer, reason }: Coverage): string {
  return reviewer === FACTS ? `not checked: ${reason}` : `${reviewer} did not finish: ${reason}`;
}

export function describeReviewer(coverage: Coverage): string {
  const { reviewer, usage, finished } = coverage;
  const cost = usage?.turns
    ? ` (${count(usage.turns, "turn")}, ${count(usage.inputTokens, "token")} in, ${usage.outputTokens.toLocaleString("en-US")} out)`
    : "";
  return `${reviewer}${cost}${finished ? "" : ", unfinished"}`;
}

export function describeReferences({ references: { confirmed, refuted, unchecked } }: Review): string {
  return `${confirmed} confirmed, ${refuted} refuted, ${unchecked} unchecked`;
}

export function describeCounts(findings: Finding[]): string {
  const counts = SEVERITIES.map((severity) => ({
    severity,
    amount: findings.filter((finding) => finding.severity === severity).length,
  }));
  return (
    counts
      .filter(({ amount }) => amount > 0)
      .map(({ severity, amount }) => `${amount} ${severity}`)
      .join(", ") || "no findings"
  );
}
