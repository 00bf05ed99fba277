import * as z from "zod";
import { clip } from "../../util/text.ts";
import { type Finding, isBlocking, type Refutation, type Severity } from "../../verdict/finding.ts";
import type { Coverage } from "../../verdict/result.ts";
import { type Seat, voiceOf } from "../team.ts";
import { checkCitations, citationSchema } from "../evidence/citations.ts";
import { quoteFinding } from "./describe.ts";
import { anyCase, defineTool } from "../tools/tool.ts";
import { type Assignment, play, together } from "../session/run-role.ts";

/** Each takes a context and a budget of its own, and one that stands already closes the gate. */
const MAX_TESTED = 8;

const RULINGS = {
  accept: { ruling: "accepted", severity: "BLOCKER" },
  "lower-to-major": { ruling: "lowered", severity: "MAJOR" },
  "lower-to-minor": { ruling: "lowered", severity: "MINOR" },
  reject: { ruling: "rejected", severity: "BLOCKER" },
} satisfies Record<string, { ruling: Refutation["ruling"]; severity: Severity }>;

const rulingSchema = z.object({
  evidence: z.array(citationSchema),
  reason: z.string().describe("Why, in one or two sentences for the plan's author"),
  ruling: anyCase(Object.keys(RULINGS) as (keyof typeof RULINGS)[]),
});

export interface Tested {
  findings: Finding[];
  refuted: Finding[];
  coverage: Coverage[];
}

/** A model's BLOCKER stands only once a fresh context has tried to refute it. Until then it is a MAJOR, and the review is unfinished. */
export async function refuteBlockers(
  seat: Seat,
  findings: Finding[],
  assignment: Assignment,
): Promise<Tested> {
  const blockers = findings.filter((finding) => isBlocking(finding) && !finding.refutation);
  if (blockers.length === 0) return { findings, refuted: [], coverage: [] };
  const trials = await Promise.all(
    blockers.map((finding, index) =>
      index < MAX_TESTED
        ? test(finding, seat, assignment)
        : untested(
            finding,
            { ...voiceOf(seat), finished: false },
            `it tests at most ${MAX_TESTED} blockers a plan`,
          ),
    ),
  );
  const ruled = trials.map(({ finding }) => finding);
  const isRejected = ({ refutation }: Finding) => refutation?.ruling === "rejected";
  return {
    findings: [
      ...ruled.filter((finding) => !isRejected(finding)),
      ...findings.filter((finding) => !blockers.includes(finding)),
    ],
    refuted: ruled.filter(isRejected),
    coverage: [
      together(
        seat,
        trials.map(({ coverage }) => coverage),
      ),
    ],
  };
}

async function test(finding: Finding, seat: Seat, assignment: Assignment) {
  let ruled: Finding | undefined;
  let fault = "";
  const submit = defineTool(
    "submit_ruling",
    "Ends the work, with your ruling on the finding.",
    rulingSchema,
    async (input) => {
      const { evidence, faults } = await checkCitations(input.evidence, assignment);
      if (input.reason.trim() === "") faults.push("it gives no reason");
      fault = clip(faults.join("; "), 400);
      if (fault) return `Your ruling failed its check: ${fault}. Submit once more, with correct evidence.`;
      const { ruling, severity } = RULINGS[input.ruling];
      ruled = {
        ...finding,
        severity,
        refutation: { ruling, reviewer: seat.model.label, reason: clip(input.reason, 1000), evidence },
      };
      return undefined;
    },
  );
  const coverage = await play(
    seat,
    {
      task: "Try to refute the finding.",
      handed: { finding: quoteFinding(finding) },
      submit,
    },
    assignment,
  );
  if (ruled && coverage.finished) return { finding: ruled, coverage };
  return untested(
    finding,
    coverage,
    coverage.reason ?? `the evidence for its ruling failed the check (${fault})`,
  );
}

function untested(
  finding: Finding,
  coverage: Coverage,
  reason: string,
): { finding: Finding; coverage: Coverage } {
  const refutation: Refutation = { ruling: "untested", reviewer: coverage.reviewer, reason, evidence: [] };
  return {
    finding: { ...finding, severity: "MAJOR", refutation },
    coverage: { ...coverage, finished: false, reason },
  };
}
