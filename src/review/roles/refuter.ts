import * as z from "zod";
import { clip } from "../../util/text.ts";
import { isBlocking } from "../../verdict/finding.ts";
import type { Coverage, Finding } from "../../verdict/schema.ts";
import { capSeverity } from "../../verdict/severity.ts";
import { checkCitations, citationSchema } from "../evidence/citations.ts";
import type { ReviewContext } from "../session/context.ts";
import { combineCoverage, runRole } from "../session/run-role.ts";
import { attributionOf, type Reviewer } from "../team.ts";
import { anyCase, defineTool } from "../tools/tool.ts";
import { describeFinding } from "./describe.ts";

/** Each takes a conversation and a budget of its own, and one that is upheld already closes the gate. */
const MAX_TESTED = 8;

/** The ruling that each of the model's answers is stored as. */
const RULINGS = {
  accept: "accepted",
  "lower-to-major": "lowered",
  "lower-to-minor": "lowered",
  reject: "rejected",
} as const;

const rulingSchema = z.object({
  evidence: z.array(citationSchema),
  reason: z.string().describe("Why, in one or two sentences for the plan's author"),
  ruling: anyCase(Object.keys(RULINGS) as (keyof typeof RULINGS)[]),
});

/** A model's BLOCKER stands only once a fresh conversation has failed to refute it. Until then the review is unfinished. */
export async function refuteBlockers(
  reviewer: Reviewer,
  findings: Finding[],
  context: ReviewContext,
): Promise<{ findings: Finding[]; coverage: Coverage[] }> {
  const blockers = findings.filter((finding) => isBlocking(finding) && !finding.refutation);
  if (blockers.length === 0) return { findings, coverage: [] };
  const notRun = { ...attributionOf(reviewer), finished: false };
  const results = await Promise.all(
    blockers.map((finding, index) =>
      index < MAX_TESTED
        ? refute(finding, reviewer, context)
        : untested(finding, notRun, `it tests at most ${MAX_TESTED} blockers a plan`),
    ),
  );
  const runs = results.map(({ coverage }) => coverage);
  return {
    findings: [
      ...results.map(({ finding }) => finding),
      ...findings.filter((other) => !blockers.includes(other)),
    ],
    coverage: [combineCoverage(reviewer, runs)],
  };
}

async function refute(finding: Finding, reviewer: Reviewer, context: ReviewContext) {
  let ruled: Finding | undefined;
  let fault = "";
  const submit = defineTool(
    "submit_ruling",
    "Ends the work, with your ruling on the finding.",
    rulingSchema,
    async (input) => {
      const { evidence, faults } = await checkCitations(input.evidence, context);
      if (input.reason.trim() === "") faults.push("it gives no reason");
      fault = clip(faults.join("; "), 400);
      if (fault) return `Your ruling failed its check: ${fault}. Submit once more, with correct evidence.`;
      const ruling = RULINGS[input.ruling];
      const caps = {
        loweredToMajor: input.ruling === "lower-to-major",
        loweredToMinor: input.ruling === "lower-to-minor",
      };
      const refutation = {
        ruling,
        reviewer: reviewer.model.label,
        reason: clip(input.reason, 1000),
        evidence,
      };
      ruled = { ...finding, severity: capSeverity(finding.severity, caps), refutation };
      return undefined;
    },
  );
  const task = {
    task: "Try to refute the finding.",
    sections: { finding: describeFinding(finding) },
    submit,
  };
  const coverage = await runRole(reviewer, task, context);
  if (ruled && coverage.finished) return { finding: ruled, coverage };
  return untested(
    finding,
    coverage,
    coverage.reason ?? `the evidence for its ruling failed the check (${fault})`,
  );
}

function untested(finding: Finding, coverage: Coverage, reason: string) {
  const refutation = { ruling: "untested" as const, reviewer: coverage.reviewer, reason, evidence: [] };
  return {
    finding: { ...finding, severity: capSeverity(finding.severity, { untested: true }), refutation },
    coverage: { ...coverage, finished: false, reason },
  };
}
