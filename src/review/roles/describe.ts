import type { EditsOfMerged } from "../../change/documents.ts";
import { type EarlierFindings, isRefuted } from "../../ledger/lifecycle.ts";
import { describePlace, type Place } from "../../plan/plan.ts";
import { flatMapAsync } from "../../util/collections.ts";
import { isProse } from "../../util/file-kinds.ts";
import { clip, entriesThatFit, numbered } from "../../util/text.ts";
import type { Evidence, Finding } from "../../verdict/schema.ts";
import { renderExcerpts } from "../brief/cited-code.ts";
import type { Codebase } from "../evidence/codebase.ts";
import type { RefutableFact } from "../evidence/refutable.ts";
import type { Sections } from "../session/run-role.ts";

const MAX_PLACES = 5;
const MAX_REMOVED_CHARACTERS = 8000;
const MAX_QUOTED_CHARACTERS = 16_000;

const inPlan = (place: Place) => (place.file ? describePlace(place) : `line ${place.line} of the plan`);

/** Formats checked evidence for the next role to read. */
export function describeEvidence(evidence: Evidence): string {
  if (evidence.kind === "search") return evidence.text;
  return `${evidence.kind === "plan" ? (evidence.file ?? "The plan") : evidence.path}:\n${numbered(evidence.text.split("\n"), evidence.line)}`;
}

/** Leaves out who raised the finding and how many reviewers agree, since neither makes it true. */
function describeFinding(finding: Finding): string {
  const { id, severity, title, consequence, wanted, evidence, fix, repeats, dismissal } = finding;
  return [
    `Finding ${id}, a ${severity} on ${inPlan(finding)}: ${title}`,
    `Consequence: ${consequence ?? "(not said)"}`,
    `Evidence:\n${evidence.map(describeEvidence).join("\n")}`,
    ...(wanted ? [`Evidence wanted: ${wanted}`] : []),
    `Proposed fix: ${fix}`,
    ...(repeats ? [`Its reviewer says that it repeats ${repeats}.`] : []),
    ...(dismissal ? [`Waived in the plan, with the reason: ${dismissal.reason}`] : []),
  ].join("\n");
}

export const describeFindings = (findings: Finding[]) => findings.map(describeFinding).join("\n\n");

/** Says enough about each earlier finding for triage to tell whether a new finding is the same defect. */
export function describeForTriage(findings: Finding[]): string {
  return findings
    .map((finding) => {
      const { id, status, severity, title, consequence = "", refutation } = finding;
      const state = isRefuted(finding) ? `refuted (${refutation?.reason})` : status;
      return `- ${id}, ${state}, ${severity}, ${describePlace(finding)}: ${title}${consequence && `\n  ${clip(consequence, 400)}`}`;
    })
    .join("\n");
}

export function describeRefutable({ finding, places, passages }: RefutableFact): string {
  const listed = (title: string, rows: [string, string][]) =>
    rows.length > 0
      ? [title, ...rows.slice(0, MAX_PLACES).map(([at, text]) => `- ${at}: ${clip(text.trim(), 200)}`)]
      : [];
  return [
    `Finding ${finding.id}, on ${inPlan(finding)}: ${finding.title}.`,
    ...listed(
      "Code that has the name:",
      places.map(({ path, line, text }) => [`${path}:${line}`, text]),
    ),
    ...listed(
      "Other passages of the plan that have it:",
      passages.map((place) => [describePlace(place), place.text]),
    ),
  ].join("\n");
}

/** The functions that the findings quote, so that a quotation is judged in its context. */
export async function describeQuotedCode(findings: Finding[], codebase: Codebase): Promise<string> {
  const quotes = findings.flatMap(({ evidence }) => evidence.filter((item) => item.kind === "quote"));
  const excerpts = await flatMapAsync(quotes, async ({ path, line, text }) => {
    const lines = isProse(path) ? undefined : await codebase.lines(path);
    return lines ? [{ path, lines, start: line, end: line + text.split("\n").length - 1 }] : [];
  });
  return entriesThatFit([...renderExcerpts(excerpts).keys()], MAX_QUOTED_CHARACTERS).join("\n");
}

/** The numbers of the new and changed lines in each document, keyed by the document's `file`. */
export type EditedLines = Map<string | undefined, Set<number>>;

/** Tells a reviewer about earlier rounds. A refuted finding is left out if the evidence against it has gone. */
export function describeEarlier(
  { findings, refuted, inDoubt }: EarlierFindings,
  editedLines?: EditedLines,
): Sections {
  const row = (state: string, { id, severity, file, line, title, dismissal }: Finding) =>
    `- ${id}, ${state}, ${severity}, near ${inPlan({ file, line })}: ${title}${dismissal ? ` (a maintainer said: ${dismissal.reason})` : ""}`;
  const rows = [
    ...findings.map((finding) => row(finding.closedAs ?? finding.status, finding)),
    ...refuted.filter(({ id }) => !inDoubt.has(id)).map((finding) => row("refuted", finding)),
  ];
  return {
    "earlier findings": rows.join("\n"),
    "lines changed since the last review": editedLines
      ? describeEdited(editedLines) || "No line is new, though some may be gone."
      : "",
  };
}

export function describeEditsOfMerged(edits: EditsOfMerged[]): string {
  return edits
    .flatMap(({ file, edited, removed }) => [
      `New or altered${file ? ` in ${file}` : ""}: ${edited.size > 0 ? `line ${rangesOf(edited)}` : "no line"}.`,
      ...(removed.length > 0
        ? ["Lines that it had before:", clip(removed.join("\n"), MAX_REMOVED_CHARACTERS)]
        : []),
    ])
    .join("\n");
}

function describeEdited(edited: EditedLines): string {
  const changed = [...edited].filter(([, lines]) => lines.size > 0);
  return changed.map(([file, lines]) => `${file ? `${file}: ` : ""}${rangesOf(lines)}`).join("\n");
}

function rangesOf(lines: Set<number>): string {
  const ends = [...lines].filter((line) => !lines.has(line + 1));
  return [...lines]
    .filter((line) => !lines.has(line - 1))
    .map((start, index) => (start === ends[index] ? start : `${start}-${ends[index]}`))
    .join(", ");
}
