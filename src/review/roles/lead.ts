import * as z from "zod";
import { clip } from "../../util/text.ts";
import type { Finding } from "../../verdict/finding.ts";
import type { Answer, Coverage } from "../../verdict/result.ts";
import type { Seat } from "../team.ts";
import { applyEdits, editSchema } from "./lead-edits.ts";
import { checkCitations, citationSchema } from "../evidence/citations.ts";
import { quoteFindings } from "./describe.ts";
import evidence from "./shared/evidence.md";
import ground from "./shared/rules.plan.md";
import lead from "./lead.plan.md";
import { anyCase, defineTool } from "../tools/tool.ts";
import { focused } from "./finder.ts";
import { type Assignment, play } from "../session/run-role.ts";

const answerSchema = z.object({
  id: z.string().trim(),
  evidence: z.array(citationSchema).default([]).describe("For a rejection; else empty"),
  reason: z.string().trim().describe("One sentence for the plan's owner: what you changed, or why not"),
  decision: anyCase(["accept", "reject"]),
});
const revisionSchema = z.object({ answers: z.array(answerSchema), edits: z.array(editSchema).default([]) });

export interface Led {
  lines: string[];
  answers: Answer[];
  coverage: Coverage;
}

/** Answers each finding and edits the plan. Nothing that it says closes a finding. */
export async function answerFindings(
  seat: Seat,
  findings: Finding[],
  assignment: Omit<Assignment, "prompts">,
): Promise<Led> {
  let led: Omit<Led, "coverage"> | undefined;
  let faults: string[] = [];
  const submit = defineTool(
    "submit_revision",
    "Ends the work, with an answer to each finding and all the edits.",
    revisionSchema,
    async (input) => {
      const answers = await answersIn(input.answers, findings, seat, assignment);
      const edited = applyEdits(assignment.planLines, input.edits);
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
        ...("faults" in edited ? edited.faults : []),
      ];
      if (faults.length > 0 || "faults" in edited)
        return [
          "Nothing was kept. Mend these, and submit all of it again:",
          ...faults.map((fault) => `- ${fault}`),
        ].join("\n");
      led = { ...edited, answers };
      return undefined;
    },
  );
  const own = { ...assignment, prompts: { lead: [lead, ground, evidence] } };
  const coverage = await play(
    seat,
    {
      ...focused("Answer each finding, and revise the plan", { findings: quoteFindings(findings) }, own),
      submit,
    },
    own,
  );
  if (led) return { ...led, coverage };
  const reason = coverage.reason ?? `its revision failed the check (${clip(faults.join("; "), 400)})`;
  return { lines: assignment.planLines, answers: [], coverage: { ...coverage, finished: false, reason } };
}

/** A rejection is only advice, so evidence that fails is left out and the advice stands without it. */
async function answersIn(
  given: z.output<typeof answerSchema>[],
  findings: Finding[],
  seat: Seat,
  sources: Omit<Assignment, "prompts">,
) {
  const answers: Answer[] = [];
  for (const { id, severity, title } of findings) {
    const answer = given.find((other) => other.id === id && other.reason !== "");
    if (!answer) continue;
    answers.push({
      ...{ id, severity, title },
      decision: answer.decision === "accept" ? "accepted" : "rejected",
      reviewer: seat.model.label,
      reason: clip(answer.reason, 600),
      evidence: (await checkCitations(answer.evidence, sources)).evidence,
    });
  }
  return answers;
}
