import * as z from "zod";
import { clip } from "../../util/text.ts";
import type { Coverage } from "../../verdict/schema.ts";
import { checkCitation, citationSchema } from "../evidence/citations.ts";
import type { ReviewContext } from "../session/context.ts";
import { runRole } from "../session/run-role.ts";
import type { Reviewer } from "../team.ts";
import { anyCase, defineTool, repairRequest } from "../tools/tool.ts";
import { describeEvidence } from "./describe.ts";

const MAX_ENTRIES = 40;

const entrySchema = z.object({
  relation: anyCase(["caller", "callee", "writer", "config", "test", "other"]).catch("other"),
  note: z.string().describe("What this code does, and how the plan touches it, in a sentence"),
  evidence: citationSchema,
});

/** Maps the code around the plan. Only entries whose evidence passes the check are passed on. */
export async function explore(
  reviewer: Reviewer,
  context: ReviewContext,
): Promise<{ map: string; coverage: Coverage }> {
  const rows = new Set<string>();
  const submit = defineTool(
    "submit_map",
    "Ends the work, with the map.",
    z.object({ entries: z.array(entrySchema) }),
    async ({ entries }) => {
      const faults: string[] = [];
      for (const { relation, note, evidence: citation } of entries.slice(0, MAX_ENTRIES)) {
        const checked = await checkCitation(citation, context);
        if ("fault" in checked) faults.push(`${JSON.stringify(clip(note, 80))}: ${checked.fault}`);
        else rows.add(`- ${relation}: ${clip(note, 400)}\n${clip(describeEvidence(checked.evidence), 600)}`);
      }
      const opening = "These entries failed their check; the others are kept.";
      return repairRequest(opening, faults, "Submit once more with only these, corrected.");
    },
  );
  const coverage = await runRole(reviewer, { task: "Map the code that the plan touches.", submit }, context);
  return { map: [...rows].join("\n"), coverage };
}
