import * as z from "zod";
import { isInPackage } from "../../dependencies/published.ts";
import { unticked } from "../../plan/boxes.ts";
import { nameOf } from "../../util/paths.ts";
import { QuotationFinder } from "../../util/quotation.ts";
import { clip, withoutSpace } from "../../util/text.ts";
import type { Evidence, Justification } from "../../verdict/schema.ts";
import { anyCase } from "../tools/tool.ts";
import { checkAbsence, checkAbsenceInPlan } from "./absence.ts";
import { cleanPath } from "./codebase.ts";
import type { Sources } from "./sources.ts";

/** Anything shorter, such as a brace, is found in every file and proves nothing. */
const SHORTEST_QUOTATION = 5;
const LONGEST_SHOWN = 1200;
const MAX_CITATIONS = 8;

export const citationSchema = z.object({
  kind: anyCase(["quote", "plan", "absent"]),
  path: z
    .string()
    .default("")
    .describe(
      "quote: the file. absent: a glob, or empty. plan: empty, or which document of a plan that has several",
    ),
  line: z.number().default(0).describe("Where the quotation starts; 0 for absent"),
  text: z.string().default(""),
});
type Citation = z.output<typeof citationSchema>;

type Checked = { evidence: Evidence } | { fault: string };

export async function checkCitations(
  citations: Citation[],
  sources: Sources,
): Promise<{ evidence: Evidence[]; faults: string[] }> {
  if (citations.length === 0) return { evidence: [], faults: ["it gives no evidence"] };
  const checked = await Promise.all(
    citations.slice(0, MAX_CITATIONS).map((it) => checkCitation(it, sources)),
  );
  return {
    evidence: checked.flatMap((item) => ("evidence" in item ? [item.evidence] : [])),
    faults: checked.flatMap((item) => ("fault" in item ? [item.fault] : [])),
  };
}

/** Checks stored evidence again, and returns it with its current line. Undefined if it is no longer true. */
async function relocated(item: Evidence, sources: Sources): Promise<Evidence | undefined> {
  const { codebase } = sources;
  const path = item.kind === "quote" ? item.path : (item.kind === "search" && item.absent?.path) || "";
  // A published version never changes, so evidence from it is valid for as long as that version is pinned.
  if (isInPackage(path)) return (await codebase.exactPathOf(path)) ? item : undefined;
  // A run with no dependencies installed cannot check a quotation from a dependency, so the quotation is kept.
  if (item.kind === "quote" && item.from === "installed" && !codebase.originOf(path)) return item;
  const citation: Citation | undefined =
    item.kind === "search"
      ? item.absent && { kind: "absent", line: 0, ...item.absent }
      : { path: (item.kind === "plan" && item.file) || "", ...item, text: item.text.replace(/…$/, "") };
  const checked = citation ? await checkCitation(citation, sources) : { evidence: item };
  return "evidence" in checked ? checked.evidence : undefined;
}

export async function validEvidence(evidence: Evidence[], sources: Sources): Promise<Evidence[]> {
  const checked = await Promise.all(evidence.map((item) => relocated(item, sources)));
  return checked.filter((item) => item !== undefined);
}

/** Returns a stored ruling with its evidence at the current lines, or undefined if any evidence is no longer true. */
export async function ifEvidenceIsValid<Ruling extends Justification>(ruling: Ruling, sources: Sources) {
  const evidence = await validEvidence(ruling.evidence, sources);
  return evidence.length === ruling.evidence.length ? { ...ruling, evidence } : undefined;
}

/** Re-reads a quotation or re-runs a search. What is reported is the source's text, not the model's copy. */
export async function checkCitation(citation: Citation, sources: Sources): Promise<Checked> {
  const written = cleanPath(citation.path);
  const path = (await sources.codebase.exactPathOf(written)) ?? written;
  const { documents, planPath } = sources;
  const own = documents.find(({ file = planPath }) => file === path);
  if (citation.kind === "absent") {
    const text = citation.text.trim();
    const name = own?.file ? `plan's ${nameOf(path)}` : "plan";
    const found = own
      ? checkAbsenceInPlan(text, own.plan.lines, name)
      : await checkAbsence(text, path, sources);
    return "fault" in found
      ? found
      : { evidence: { kind: "search", text: clip(found.summary, LONGEST_SHOWN), absent: { path, text } } };
  }
  if (citation.kind === "plan" || own) {
    // Boxes are unticked before comparing, so that ticking a box does not invalidate a quotation.
    const found = [...(own ? [own] : []), ...documents.toReversed()].map(({ file, plan }): Checked => {
      const place = findQuotation(citation, plan.lines, "the plan", (text) => text.map(unticked));
      return "fault" in place ? place : { evidence: { kind: "plan", ...(file && { file }), ...place } };
    });
    return found.find((item) => "evidence" in item) ?? found[0] ?? { fault: "there is no plan to quote" };
  }
  const content = await sources.codebase.read(path);
  if ("unreadable" in content) return { fault: `${path} ${content.unreadable}` };
  const found = findQuotation(citation, content.lines, path);
  const from = sources.codebase.originOf(path);
  return "fault" in found ? found : { evidence: { kind: "quote", path, ...found, from } };
}

function findQuotation(
  citation: Citation,
  lines: string[],
  place: string,
  comparable = (text: string[]) => text,
): { line: number; text: string } | { fault: string } {
  const quotation = citation.text.replace(/^[ +]*\d+\| ?/gm, "");
  if (withoutSpace(quotation).length < SHORTEST_QUOTATION) {
    return { fault: `the quotation from ${place} is too short to prove anything` };
  }
  const range = new QuotationFinder(comparable(lines)).locate(
    comparable(quotation.split("\n")).join("\n"),
    Math.floor(citation.line),
  );
  if (!range) return { fault: `${place} does not contain "${clip(quotation.trim(), 120)}"` };
  const whole = lines.slice(range.start - 1, range.end).join("\n");
  // For a very long (minified) line, show the model's quotation, since the line's start would not include it.
  return { line: range.start, text: clip(whole.length > LONGEST_SHOWN ? quotation : whole, LONGEST_SHOWN) };
}
