import { type GATES, VERDICTS } from "./constants.ts";
import { isFinished } from "./coverage.ts";
import { withDuplicatesJoined } from "./duplicates.ts";
import { isOpen } from "./finding.ts";
import type { Result, Review, Severity, Verdict } from "./schema.ts";

export const FAIL_ON = ["no-go", "changes", "never"] as const;
export type FailOn = (typeof FAIL_ON)[number];

export type Gate = (typeof GATES)[number];

export function verdictOf({ findings, coverage }: Pick<Review, "findings" | "coverage">): Verdict {
  const has = (severity: Severity) =>
    findings.some((finding) => isOpen(finding) && finding.severity === severity);
  if (has("BLOCKER")) return "NO-GO";
  if (!isFinished(coverage)) return "INCOMPLETE";
  return has("MAJOR") ? "GO-WITH-CHANGES" : "GO";
}

/** The reviews that decide the verdict. */
export const gating = (reviews: Review[]) => reviews.filter(({ advisory }) => !advisory);

export function resultOf(reviews: Review[]): Result {
  const worst = VERDICTS.find((verdict) => gating(reviews).some((review) => review.verdict === verdict));
  return { schema: 1, verdict: worst ?? "GO", reviews: reviews.map(withDuplicatesJoined) };
}

export function failedResult(error: string): Result {
  return { schema: 1, verdict: "INCOMPLETE", reviews: [], error };
}

export function gateOf({ verdict, reviews, override, error }: Result, failOn: FailOn): Gate {
  if (failOn === "never" || override || verdict === "GO") return "open";
  if (verdict !== "INCOMPLETE") return verdict === "NO-GO" || failOn === "changes" ? "closed" : "open";
  const isWaiting =
    !error &&
    gating(reviews).every(({ coverage }) => coverage.every(({ finished, held }) => finished || held));
  return isWaiting ? "waiting" : "incomplete";
}
