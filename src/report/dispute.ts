import { isByModel, isOpen } from "../verdict/finding.ts";
import type { DisputeAnswer, Review } from "../verdict/schema.ts";
import { describeState } from "./wording.ts";

/** The outcome of a dispute in each review that has the finding. Its `text` is untrusted. */
export function outcomesOfDispute(id: string, argument: string, reviews: Review[]) {
  const answered = reviews.flatMap((review) => {
    const answer = review.disputes?.find((other) => other.id === id && other.argument === argument);
    return answer ? [{ review, text: describeAnswer(answer, review), evidence: answer.evidence }] : [];
  });
  if (answered.length > 0) return answered;
  return reviews.flatMap((review) => {
    const text = whyNotAnswered(id, review);
    return text ? [{ review, text: `\`${id}\` in \`${review.plan}\` ${text}`, evidence: [] }] : [];
  });
}

/** The outcomes as plain sentences, each with the locations of its evidence. */
export function describeDispute(id: string, argument: string, reviews: Review[]): string[] {
  return outcomesOfDispute(id, argument, reviews).map(({ review, text, evidence }) => {
    const sources = evidence.map((item) =>
      item.kind === "search"
        ? item.text
        : `${item.kind === "plan" ? (item.file ?? review.plan) : item.path}:${item.line}`,
    );
    return sources.length > 0 ? `${text} (${sources.join(", ")})` : text;
  });
}

function describeAnswer({ id, outcome, reason }: DisputeAnswer, { plan, findings }: Review): string {
  const said = {
    withdrawn: "is refuted",
    lowered: `is lowered to ${findings.find((finding) => finding.id === id)?.severity}`,
    upheld: "stands",
    unanswered: "stands, as triage gave no answer that counts",
  };
  return `\`${id}\` in \`${plan}\` ${said[outcome]}: ${reason}`;
}

function whyNotAnswered(id: string, { findings, refuted, coverage }: Review): string | undefined {
  const finding = findings.find((other) => other.id === id);
  if (!finding) return refuted.some((other) => other.id === id) ? "is refuted already." : undefined;
  if (!isOpen(finding)) return `is ${describeState(finding)} already.`;
  const searches = finding.evidence.flatMap((item) => (item.kind === "search" ? ` ${item.text}` : []));
  const why = !coverage.some(({ role }) => role)
    ? "no model took part in this review."
    : isByModel(finding)
      ? "this run's triage could not rule on it."
      : `the fact check's finding is refuted only by quoting code that has the name, or another passage of the plan that creates or disowns it, and there is neither.${searches.join("")}`;
  return `stands: ${why} If it does not matter, dismiss it.`;
}
