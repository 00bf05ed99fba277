import * as z from "zod";
import { IGNORE_MARKER } from "../../plan/read.ts";
import { clip, escapeRegExp } from "../../util/text.ts";
import type { Answer, Coverage, Finding } from "../../verdict/schema.ts";
import { checkCitations, citationSchema } from "../evidence/citations.ts";
import type { Sources } from "../evidence/sources.ts";
import type { ReviewContext } from "../session/context.ts";
import { runRole } from "../session/run-role.ts";
import type { Reviewer } from "../team.ts";
import { anyCase, defineTool, repairRequest } from "../tools/tool.ts";
import { describeFindings } from "./describe.ts";
import { withFocus } from "./reviewer.ts";

const editSchema = z.object({
  findings: z.array(z.string().trim()).describe("The ids of the accepted findings that need it"),
  line: z.number().default(0).describe("Where old starts"),
  old: z.string(),
  new: z.string(),
});
type Edit = z.output<typeof editSchema>;

const answerSchema = z.object({
  id: z.string().trim(),
  evidence: z.array(citationSchema).default([]).describe("For a rejection; else empty"),
  reason: z.string().trim().describe("One sentence for the plan's owner: what you changed, or why not"),
  decision: anyCase(["accept", "reject"]),
});
const revisionSchema = z.object({ answers: z.array(answerSchema), edits: z.array(editSchema).default([]) });

/** The lead answers each finding and edits the plan. Its answers never close a finding. */
export async function answerFindings(
  reviewer: Reviewer,
  findings: Finding[],
  context: ReviewContext,
): Promise<{ lines: string[]; answers: Answer[]; coverage: Coverage }> {
  let result: { lines: string[]; answers: Answer[] } | undefined;
  let faults: string[] = [];
  const lines = context.documents[0]?.plan.lines ?? [];
  const submit = defineTool(
    "submit_revision",
    "Ends the work, with an answer to each finding and all the edits.",
    revisionSchema,
    async (input) => {
      const answers = await answersIn(input.answers, findings, reviewer, context);
      const edited = applyEdits(lines, input.edits);
      const accepted = answers.filter(({ decision }) => decision === "accepted").map(({ id }) => id);
      faults = [
        ...findings
          .filter(({ id }) => !answers.some((answer) => answer.id === id))
          .map(({ id }) => `${id} has no answer with a reason`),
        ...accepted
          .filter((id) => !input.edits.some((edit) => edit.findings.includes(id)))
          .map((id) => `${id} is accepted, but no edit names it`),
        ...input.edits
          .filter((edit) => !edit.findings.some((id) => accepted.includes(id)))
          .map(({ line }) => `the edit at line ${line} serves no accepted finding`),
        ...edited.faults,
      ];
      if (faults.length === 0) result = { lines: edited.lines, answers };
      return repairRequest("Nothing was kept. Mend these, and submit all of it again:", faults);
    },
  );
  const task = withFocus(
    "Answer each finding, and revise the plan",
    { findings: describeFindings(findings) },
    context,
  );
  const coverage = await runRole(reviewer, { ...task, submit }, context);
  if (result) return { ...result, coverage };
  const reason = coverage.reason ?? `its revision failed the check (${clip(faults.join("; "), 400)})`;
  return { lines, answers: [], coverage: { ...coverage, finished: false, reason } };
}

/** The lead's rejection of a finding is only advice, so it is kept even if its evidence fails the check. */
async function answersIn(
  given: z.output<typeof answerSchema>[],
  findings: Finding[],
  reviewer: Reviewer,
  sources: Sources,
) {
  const answers: Answer[] = [];
  for (const { id, severity, title } of findings) {
    const answer = given.find((other) => other.id === id && other.reason !== "");
    if (!answer) continue;
    answers.push({
      id,
      severity,
      title,
      decision: answer.decision === "accept" ? "accepted" : "rejected",
      reviewer: reviewer.model.label,
      reason: clip(answer.reason, 600),
      evidence: (await checkCitations(answer.evidence, sources)).evidence,
    });
  }
  return answers;
}

/** Applies the lead's edits to a plan. If any edit has a fault, none is applied. */
function applyEdits(lines: string[], edits: Edit[]): { lines: string[]; faults: string[] } {
  const text = lines.join("\n");
  const lineAt = (offset: number) => text.slice(0, offset).split("\n").length;
  const faults: string[] = [];
  const placed: { start: number; end: number; name: string; replacement: string }[] = [];
  for (const edit of edits) {
    const old = edit.old.replace(/\r\n?/g, "\n");
    const matches = old.trim() === "" ? [] : [...text.matchAll(new RegExp(escapeRegExp(old), "g"))];
    const start = matches.find(({ index }) => matches.length === 1 || lineAt(index) === edit.line)?.index;
    const name = JSON.stringify(clip(old, 60));
    if (matches.length === 0) faults.push(`the plan does not contain ${name}`);
    else if (start === undefined) faults.push(`${name} occurs more than once, but not at line ${edit.line}`);
    else if (IGNORE_MARKER.test(edit.new) && !IGNORE_MARKER.test(old))
      faults.push("only a person may exempt a line from the fact check");
    else placed.push({ start, end: start + old.length, name, replacement: edit.new.replace(/\r\n?/g, "\n") });
  }
  placed.sort((a, b) => a.start - b.start);
  for (const [index, { start, name }] of placed.entries())
    if (start < (placed[index - 1]?.end ?? 0)) faults.push(`${name} overlaps another edit`);
  if (faults.length > 0) return { lines, faults };
  const edited = placed.reduceRight(
    (all, { start, end, replacement }) => all.slice(0, start) + replacement + all.slice(end),
    text,
  );
  return { lines: edited.split("\n"), faults };
}
