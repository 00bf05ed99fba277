import * as z from "zod";
import { clip } from "../text.ts";
import {
  type DroppedFinding,
  type Evidence,
  type Finding,
  findingId,
  SEVERITIES,
} from "../verdict/finding.ts";
import { checkCitation, citationSchema, type Sources } from "./evidence.ts";
import { defineTool } from "./tool.ts";

const KINDS = [
  "wrong-mechanism",
  "phantom-reference",
  "overclaimed-guarantee",
  "missed-caller",
  "edge-case",
  "performance",
  "compatibility",
  "rollback",
  "underspecified",
  "other",
] as const;

const proposalSchema = z.object({
  // Models do not always keep an enum's letter case.
  severity: z.preprocess((value) => String(value).toUpperCase(), z.enum(SEVERITIES)),
  rule: z.enum(KINDS).catch("other"),
  plan_line: z.number().describe("The line of the plan that is wrong"),
  title: z.string().describe("The defect, in one sentence"),
  consequence: z.string().default("").describe("What happens if the plan is followed"),
  fix: z.string().describe("Wording for the plan that mends it"),
  evidence: z.array(citationSchema),
});
export type Proposal = z.output<typeof proposalSchema>;

export const submitReview = defineTool(
  "submit_review",
  "Ends the review. An empty list says that the plan is sound.",
  z.object({ findings: z.array(proposalSchema) }),
  async ({ findings }) => findings,
);

/** Turns proposals into findings, keeping only those whose every citation holds. */
export async function checkProposals(proposals: Proposal[], sources: Sources, reviewer: string) {
  const findings: Finding[] = [];
  const dropped: DroppedFinding[] = [];
  for (const proposal of proposals) {
    const evidence: Evidence[] = [];
    const faults = proposal.evidence.length === 0 ? ["it gives no evidence"] : [];
    for (const citation of proposal.evidence) {
      const checked = await checkCitation(citation, sources);
      if ("fault" in checked) faults.push(checked.fault);
      else evidence.push(checked.evidence);
    }
    const { severity, rule } = proposal;
    const title = clip(proposal.title, 300);
    if (faults.length > 0) {
      dropped.push({ severity, title, reviewer, reason: clip(faults.join("; "), 600) });
      continue;
    }
    findings.push({
      id: findingId(rule, title.toLowerCase()),
      severity,
      status: "open",
      rule,
      line: Math.min(Math.max(1, Math.floor(proposal.plan_line)), sources.planLines.length),
      title,
      consequence: clip(proposal.consequence, 1500) || undefined,
      fix: clip(proposal.fix, 1500),
      evidence,
      reviewer,
    });
  }
  return { findings, dropped };
}
