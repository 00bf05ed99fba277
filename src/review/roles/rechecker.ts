import * as z from "zod";
import type { Recheck } from "../../ledger/schema.ts";
import { clip } from "../../util/text.ts";
import type { Coverage, Finding } from "../../verdict/schema.ts";
import { checkCitations, citationSchema } from "../evidence/citations.ts";
import type { ReviewContext } from "../session/context.ts";
import { runRole } from "../session/run-role.ts";
import type { Reviewer, Team } from "../team.ts";
import { anyCase, defineTool } from "../tools/tool.ts";
import { describeFindings } from "./describe.ts";

const recheckSchema = z.object({
  id: z.string().trim(),
  evidence: z.array(citationSchema).default([]),
  reason: z.string().describe("Why, in one sentence for the plan's author"),
  state: anyCase(["open", "fixed"]),
});

export interface Rechecked {
  rechecks: Recheck[];
  coverage: Coverage[];
}

/** Asks whether each finding is fixed, which needs evidence. One that is left out stays as it was. */
export async function recheck(
  { refuter }: Team,
  findings: Finding[],
  context: ReviewContext,
): Promise<Rechecked> {
  if (findings.length === 0) return { rechecks: [], coverage: [] };
  const reviewer: Reviewer = { ...refuter, role: "rechecker" };
  const rechecks = new Map<string, Recheck>();
  const submit = defineTool(
    "submit_rechecks",
    "Ends the work, with the state of each finding.",
    z.object({ rechecks: z.array(recheckSchema) }),
    async (input) => {
      const faults = new Map<string, string>();
      for (const { id, state, reason, evidence: citations } of input.rechecks) {
        if (!findings.some((finding) => finding.id === id)) continue;
        const checked = await checkCitations(citations, context);
        if (state === "fixed" && checked.faults.length > 0)
          faults.set(id, clip(checked.faults.join("; "), 400));
        else
          rechecks.set(id, {
            id,
            isFixed: state === "fixed",
            reviewer: reviewer.model.label,
            reason: clip(reason, 600),
            evidence: checked.evidence,
          });
      }
      const missing = findings
        .filter(({ id }) => !rechecks.has(id))
        .map(({ id }) => `- ${id}: ${faults.get(id) ?? "it was left out"}`);
      return missing.length > 0
        ? ["These stay as they were unless you submit them once more:", ...missing].join("\n")
        : undefined;
    },
  );

  const coverage = await runRole(
    reviewer,
    { task: "Recheck each open finding.", sections: { "open findings": describeFindings(findings) }, submit },
    context,
  );
  return { rechecks: [...rechecks.values()], coverage: [coverage] };
}
