import { type Evidence, type Finding, isOpen } from "../verdict/finding.ts";
import type { Result, Review } from "../verdict/result.ts";
import { forLog, oneLine } from "./escape.ts";
import { describeProgress } from "./progress.ts";
import {
  describeAgreement,
  describeClosure,
  describeGap,
  describeMarks,
  describeReferences,
  describeRefutation,
  describeReview,
  describeReviewers,
  headlineOf,
  placeOf,
} from "./wording.ts";

export function renderText(result: Result): string {
  const { label, reason } = headlineOf(result);
  const headline = [`${label}: ${reason}`, ...(result.notices ?? [])].map(oneLine).join("\n");
  // The CLI often runs inside a workflow, where its output is a log.
  return forLog(`${[headline, ...renderReviews(result.reviews)].join("\n\n")}\n`);
}

export const renderReviews = (reviews: Review[]) => reviews.flatMap(reviewBlocks);

function reviewBlocks(review: Review): string[] {
  const plan = oneLine(review.plan);
  const footer = [
    ...review.coverage.filter(({ finished }) => !finished).map(describeGap),
    ...review.findings
      .filter((finding) => !isOpen(finding))
      .map((finding) => `${finding.title} [${finding.id}] is ${describeClosure(finding)}`),
    ...review.dropped.map(({ title, reason }) => `Dropped for want of evidence: ${title} (${reason})`),
    ...review.refuted.map((finding) => `Refuted: ${finding.title} (${finding.refutation?.reason})`),
    ...review.notes,
    `References: ${describeReferences(review)}`,
    ...describeReviewers(review).map((row, index) => (index === 0 ? `Reviewed by: ${row}` : `- ${row}`)),
  ];
  return [
    ...stepBlocks(review),
    ...review.findings.filter(isOpen).map((finding) => findingBlock(finding, review)),
    [
      `${review.kind === "plan" ? "" : "The code for "}${plan}: ${describeReview(review)}`,
      ...footer.map((line) => `  ${oneLine(line)}`),
    ].join("\n"),
    ...(review.brief ? [`# Brief for ${plan}`, review.brief] : []),
  ];
}

function stepBlocks({ plan, steps = [], planChanges = [], unplanned = [] }: Review): string[] {
  if (steps.length === 0) return [];
  const rows = [
    ...steps.map(({ id, title, status, reason }) => {
      const why = status === "done" || reason === "" ? "" : ` (${reason})`;
      return `${status.padEnd(12)} ${oneLine(`${id}. ${title}${why}`)}`;
    }),
    ...planChanges.map(({ change, id, title }) =>
      oneLine(`The plan has changed: step ${id} was ${change} (${title})`),
    ),
    ...unplanned.map((path) => `${"unplanned".padEnd(12)} ${oneLine(path)}`),
  ];
  return [[`${oneLine(plan)}: ${describeProgress(steps)}`, ...rows.map((row) => `  ${row}`)].join("\n")];
}

function findingBlock(finding: Finding, review: Review): string {
  const { severity, rule, id, title, consequence, wanted, evidence, output, refutation, fix } = finding;
  const { path, line } = placeOf(finding, review);
  const indented = (text: string) => `  ${oneLine(text)}`;
  return [
    `${oneLine(path)}:${line}: ${severity}${describeMarks(finding)} ${oneLine(title)} [${rule} ${id}]`,
    ...(consequence ? [indented(consequence)] : []),
    ...evidence.flatMap(evidenceLines),
    ...(output ? [output.replace(/^/gm, "    | ")] : []),
    ...[...describeAgreement(finding), ...describeRefutation(finding)].map(indented),
    ...(refutation?.ruling === "lowered" ? refutation.evidence.flatMap(evidenceLines) : []),
    ...(finding.recheck?.reason ? [indented(`Still open: ${finding.recheck.reason}`)] : []),
    ...(wanted ? [indented(`Evidence wanted: ${wanted}`)] : []),
    indented(`Fix: ${fix}`),
  ].join("\n");
}

function evidenceLines(evidence: Evidence): string[] {
  if (evidence.kind === "search") return [`  Searched: ${oneLine(evidence.text)}`];
  const rows = evidence.text.split("\n").map((text, index) => `    ${evidence.line + index} | ${text}`);
  return [evidence.kind === "plan" ? "  The plan says:" : `  ${oneLine(evidence.path)} says:`, ...rows];
}
