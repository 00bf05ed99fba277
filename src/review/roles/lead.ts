import * as z from "zod";
import { clip } from "../../util/text.ts";
import type { Answer, Coverage, Finding } from "../../verdict/schema.ts";
import { checkCitations, citationSchema } from "../evidence/citations.ts";
import type { Sources } from "../evidence/sources.ts";
import type { ReviewContext } from "../session/context.ts";
import { runRole } from "../session/run-role.ts";
import type { Reviewer } from "../team.ts";
import { anyCase, defineTool, repairRequest } from "../tools/tool.ts";
import { describeFindings } from "./describe.ts";
import { withFocus } from "./finder.ts";
import { applyEdits, editSchema } from "./lead-edits.ts";

const answerSchema = z.object({
  id: z.string().trim(),
  evidence: z.array(citationSchema).default([]).describe("For a rejection; else empty"),
  reason: z.string().trim().describe("One sentence for the plan's owner: what you changed, or why not"),
  decision: anyCase(["accept", "reject"]),
});
const revisionSchema = z.object({ answers: z.array(answerSchema), edits: z.array(editSchema).default([]) });

/** Answers each finding and edits the plan. Nothing that it says closes a finding. */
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

/** A rejection is only advice, so evidence that fails is left out and the advice stands without it. */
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
