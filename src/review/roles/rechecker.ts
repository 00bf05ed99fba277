import * as z from "zod";
import type { Recheck } from "../../ledger/schema.ts";
import { clip } from "../../util/text.ts";
import type { Coverage, Evidence, Finding } from "../../verdict/schema.ts";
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
});
const STATES = ["open", "fixed", "not-built", "waived"] as const;

export interface Rechecked {
  rechecks: Recheck[];
  coverage: Coverage[];
}

/**
 * Asks whether each finding is fixed, which needs evidence. One that is left out stays as it was. Where that would
 * let it pass, it `needsAnswer`, and the review is unfinished without one. `areOnPlan` is set where a
 * plan's findings are checked against its code.
 */
export async function recheck(
  { refuter }: Team,
  findings: Finding[],
  context: ReviewContext & { areOnPlan?: boolean },
  needsAnswer: (finding: Finding) => boolean,
): Promise<Rechecked> {
  if (findings.length === 0) return { rechecks: [], coverage: [] };
  const reviewer: Reviewer = { ...refuter, role: "rechecker" };
  const rechecks = new Map<string, Recheck>();
  const states = context.areOnPlan ? STATES : STATES.slice(0, 2);
  // No edit of the plan fixes code.
  const isOfCode = (item: Evidence) =>
    item.kind === "quote" || (item.kind === "search" && item.absent?.path !== context.planPath);
  const submit = defineTool(
    "submit_rechecks",
    "Ends the work, with the state of each finding.",
    z.object({ rechecks: z.array(recheckSchema.extend({ state: anyCase(states) })) }),
    async (input) => {
      const faults = new Map<string, string>();
      for (const { id, state, reason, evidence: citations } of input.rechecks) {
        const finding = findings.find((other) => other.id === id);
        if (!finding) continue;
        const checked = await checkCitations(citations, context);
        if (state === "fixed" && checked.faults.length > 0)
          faults.set(id, clip(checked.faults.join("; "), 400));
        else if (state === "fixed" && context.isOnCode && !checked.evidence.some(isOfCode))
          faults.set(id, "it has no evidence from the code");
        else if (state === "waived" && !finding.dismissal) faults.set(id, "nobody has waived it");
        else
          rechecks.set(id, {
            id,
            isFixed: state === "fixed",
            isWaived: state === "waived" || undefined,
            isUnbuilt: state === "not-built" || undefined,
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
    { task: "Recheck each finding.", sections: { findings: describeFindings(findings) }, submit },
    context,
  );
  const left = findings.filter((it) => !rechecks.has(it.id) && it.severity !== "MINOR" && needsAnswer(it));
  const reason = `it did not show what became of ${clip(left.map(({ id }) => id).join(", "), 100)}`;
  return {
    rechecks: [...rechecks.values()],
    coverage: [coverage.finished && left.length > 0 ? { ...coverage, finished: false, reason } : coverage],
  };
}
