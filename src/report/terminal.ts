import { styleText } from "node:util";
import { isOpen } from "../verdict/finding.ts";
import type { Evidence, Finding, Result, Review } from "../verdict/schema.ts";
import { amendedParts, describeAmendment } from "./amendment.ts";
import { oneLine, printable, withoutCommands } from "./escape.ts";
import { describeProgress, describeStatus } from "./step-wording.ts";
import { summaryLines } from "./summary.ts";
import { describeToConfirm, describeTriage } from "./triage-wording.ts";
import {
  describeAgreement,
  describeAllUnfinished,
  describeClosure,
  describeMarks,
  describeReferenceState,
  describeReferences,
  describeReview,
  describeReviewers,
  describeWaivers,
  headlineOf,
  placeOf,
  shownEvidenceOf,
  subjectOf,
} from "./wording.ts";

/** The colours of verdicts, severities and step statuses. */
const STYLES: Record<string, Style> = {
  GO: "green",
  "GO-WITH-CHANGES": "yellow",
  "NO-GO": "red",
  INCOMPLETE: "red",
  BLOCKER: "red",
  MAJOR: "yellow",
  MINOR: "cyan",
  done: "green",
  deviated: "cyan",
  partial: "yellow",
  missing: "red",
};
export const styleOf = (word: string) => STYLES[word] ?? "dim";

// Each piece of untrusted text is made printable before it is painted, so the only escape codes are ours.

export function renderText(result: Result, paint = PLAIN): string {
  const { label, reason } = headlineOf(result);
  const headline = [
    `${paint(styleOf(result.verdict), `${label}:`)} ${paint("bold", oneLine(reason))}`,
    ...[...describeWaivers(result), ...(result.notices ?? [])].map(oneLine),
  ];
  // The CLI often runs inside a workflow, where its output is a log.
  return withoutCommands(`${[headline.join("\n"), ...renderReviews(result.reviews, paint)].join("\n\n")}\n`);
}

export function renderReviews(reviews: Review[], paint: Paint): string[] {
  return reviews.flatMap((review) => reviewBlocks(review, paint));
}

function reviewBlocks(review: Review, paint: Paint): string[] {
  const plan = oneLine(review.plan);
  const footer = [
    ...describeAllUnfinished(review.coverage),
    ...review.findings
      .filter((finding) => !isOpen(finding))
      .map((finding) => `${finding.title} [${finding.id}] is ${describeClosure(finding)}`),
    ...review.dropped.map(({ title, reason }) => `Dropped: ${title} (${reason})`),
    ...review.refuted.map((finding) => `Refuted: ${finding.title} (${finding.refutation?.reason})`),
    ...review.notes,
    `References: ${describeReferences(review)}`,
    ...describeReviewers(review).map((row, index) => (index === 0 ? `Reviewed by: ${row}` : `- ${row}`)),
  ];
  const summary = review.summary ? summaryLines(review.summary, oneLine, (text) => paint("bold", text)) : [];
  return [
    ...(summary.length > 0 ? [`${plan}: ${summary.join("\n  ")}`] : []),
    ...explanationBlocks(review, paint),
    ...stepBlocks(review, paint),
    ...amendmentBlocks(review, paint),
    ...review.findings.filter(isOpen).map((finding) => findingBlock(finding, review, paint)),
    [
      `${subjectOf(review, oneLine)}: ${paint(styleOf(review.verdict), describeReview(review))}`,
      ...footer.map((line) => `  ${oneLine(line)}`),
    ].join("\n"),
    ...(review.brief ? [`# Brief for ${plan}`, printable(review.brief)] : []),
  ];
}

function explanationBlocks({ plan, explanations = [] }: Review, paint: Paint): string[] {
  const rows = explanations.map(
    ({ file = plan, line, subject, state, why }) =>
      `${oneLine(file)}:${line}: ${paint(state === "refuted" ? "red" : "dim", describeReferenceState(state))} ${paint("bold", oneLine(subject))}\n  ${oneLine(why)}`,
  );
  return rows.length > 0 ? [rows.join("\n")] : [];
}

function amendmentBlocks(review: Review, paint: Paint): string[] {
  if (!review.amendment) return [];
  const marked = (sign: string, style: Style, text?: string) =>
    text?.split("\n").map((line) => `    ${paint(style, `${sign} ${oneLine(line)}`)}`) ?? [];
  const rows = amendedParts(review).flatMap(({ name, before, after }) => [
    `  ${oneLine(name)}`,
    ...marked("-", "red", before),
    ...marked("+", "green", after),
  ]);
  return [[oneLine(describeAmendment(review)), ...rows].join("\n")];
}

function stepBlocks(review: Review, paint: Paint): string[] {
  const { plan, steps = [], planChanges = [], unplanned = [], amendment } = review;
  if (steps.length === 0) return [];
  const rows = [
    ...steps.map((step) => {
      const { id, title, status, reason } = step;
      const why = status === "done" || reason === "" ? "" : ` (${reason})`;
      return `${paint(styleOf(status), describeStatus(step).padEnd(12))} ${oneLine(`${id}. ${title}${why}`)}`;
    }),
    ...(amendment ? [] : planChanges).map(({ change, id, title }) =>
      oneLine(`The plan has changed: step ${id} was ${change} (${title})`),
    ),
    ...unplanned.map((path) => `${"unplanned".padEnd(12)} ${oneLine(path)}`),
  ];
  return [[`${oneLine(plan)}: ${describeProgress(steps)}`, ...rows.map((row) => `  ${row}`)].join("\n")];
}

export function findingBlock(finding: Finding, review: Review, paint: Paint): string {
  const { severity, rule, id, title, consequence, wanted, output, refutation, fix } = finding;
  const { path, line } = placeOf(finding, review);
  const indented = (text: string) => `  ${oneLine(text)}`;
  const quoted = (evidence: Evidence[]) => evidence.flatMap((item) => evidenceLines(item, paint));
  return [
    [
      paint("bold", `${oneLine(path)}:${line}:`),
      paint(styleOf(severity), severity + describeMarks(finding)),
      oneLine(title),
      paint("dim", oneLine(`[${rule} ${id}]`)),
    ].join(" "),
    ...(consequence ? [indented(consequence)] : []),
    ...quoted(shownEvidenceOf(finding)),
    ...(output ? [printable(output).replace(/^/gm, "    | ")] : []),
    ...[...describeAgreement(finding), ...describeTriage(finding, review.coverage)].map(indented),
    ...(refutation?.ruling === "lowered" ? quoted(refutation.evidence) : []),
    ...describeToConfirm(finding).map((text) => indented(`To confirm: ${text}`)),
    ...(finding.recheck?.reason ? [indented(`Still open: ${finding.recheck.reason}`)] : []),
    ...(wanted ? [indented(`Evidence wanted: ${wanted}`)] : []),
    `  ${paint("green", "Fix:")} ${oneLine(fix)}`,
  ].join("\n");
}

function evidenceLines(evidence: Evidence, paint: Paint): string[] {
  if (evidence.kind === "search") return [`  ${paint("dim", "Searched:")} ${oneLine(evidence.text)}`];
  const rows = printable(evidence.text)
    .split("\n")
    .map((text, index) => `    ${paint("dim", `${evidence.line + index} |`)} ${text}`);
  const source = evidence.kind === "plan" ? oneLine(evidence.file ?? "The plan") : oneLine(evidence.path);
  return [`  ${paint("dim", `${source} says:`)}`, ...rows];
}

type Style = "bold" | "dim" | "red" | "yellow" | "green" | "cyan";
export type Paint = (style: Style, text: string) => string;

const PLAIN: Paint = (_, text) => text;

/** Colour for a terminal and for FORCE_COLOR, and never with NO_COLOR. */
export function paintFor({ isTTY }: { isTTY?: boolean }, env: NodeJS.ProcessEnv): Paint {
  const { NO_COLOR, FORCE_COLOR, TERM } = env;
  const isWanted = FORCE_COLOR ? !/^(?:0|false)$/.test(FORCE_COLOR) : isTTY && TERM !== "dumb";
  return isWanted && !NO_COLOR ? (style, text) => styleText(style, text, { validateStream: false }) : PLAIN;
}
