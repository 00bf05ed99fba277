import * as z from "zod";
import { clip } from "../../util/text.ts";
import type { Finding, Grounds } from "../../verdict/finding.ts";
import type { Coverage } from "../../verdict/result.ts";
import type { Seat } from "../team.ts";
import { checkCitations, citationSchema } from "../evidence/citations.ts";
import { quoteFindings } from "./describe.ts";
import { anyCase, defineTool } from "../tools/tool.ts";
import { type Assignment, play } from "../session/run-role.ts";

const recheckSchema = z.object({
  id: z.string().trim(),
  evidence: z.array(citationSchema).default([]),
  reason: z.string().describe("Why, in one sentence for the plan's author"),
  state: anyCase(["open", "fixed"]),
});

export interface Recheck extends Grounds {
  isFixed: boolean;
}

/** A finding closes only here, with evidence. One that is left out stays open. */
export async function recheck(
  seat: Seat,
  findings: Finding[],
  assignment: Assignment,
): Promise<{ rechecks: Map<string, Recheck>; coverage: Coverage }> {
  const rechecks = new Map<string, Recheck>();
  const submit = defineTool(
    "submit_rechecks",
    "Ends the work, with the state of each finding.",
    z.object({ rechecks: z.array(recheckSchema) }),
    async (input) => {
      const faults = new Map<string, string>();
      for (const { id, state, reason, evidence: citations } of input.rechecks) {
        if (!findings.some((finding) => finding.id === id)) continue;
        const checked = await checkCitations(citations, assignment);
        if (state === "fixed" && checked.faults.length > 0)
          faults.set(id, clip(checked.faults.join("; "), 400));
        else
          rechecks.set(id, {
            isFixed: state === "fixed",
            reviewer: seat.model.label,
            reason: clip(reason, 600),
            evidence: checked.evidence,
          });
      }
      const owed = findings
        .filter(({ id }) => !rechecks.has(id))
        .map(({ id }) => `- ${id}: ${faults.get(id) ?? "it was left out"}`);
      return owed.length > 0
        ? ["These stay as they were unless you submit them once more:", ...owed].join("\n")
        : undefined;
    },
  );

  const coverage = await play(
    seat,
    { task: "Recheck each open finding.", handed: { "open findings": quoteFindings(findings) }, submit },
    assignment,
  );
  return { rechecks, coverage };
}
