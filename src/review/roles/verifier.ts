import * as z from "zod";
import type { CheckedStep } from "../../facts/diff/step.ts";
import { clip, count } from "../../util/text.ts";
import { SEVERITIES } from "../../verdict/constants.ts";
import type { DroppedFinding, Evidence, Severity, StepRuling } from "../../verdict/schema.ts";
import { checkCitations, citationSchema } from "../evidence/citations.ts";
import { runRole } from "../session/run-role.ts";
import { attributionOf, type Reviewer } from "../team.ts";
import { anyCase, defineTool, listIf, repairRequest } from "../tools/tool.ts";
import { codeProposal, Proposals } from "./proposals.ts";
import { sharedRecheckSchema } from "./rechecker.ts";
import { type ReviewerContext, type ReviewerResult, withFocus } from "./reviewer.ts";

const rulingSchema = z.object({
  id: z.coerce.string().trim().describe("As the list of steps gives it"),
  evidence: z.array(citationSchema).default([]),
  reason: z.string().default("").describe("One sentence: where it is done, what differs, or what is lacking"),
  status: anyCase(["done", "partial", "missing", "deviated", "unverifiable"]),
  severity: anyCase([...SEVERITIES, "none"])
    .catch("none")
    .describe("Of what a partial or missing step lacks; else none"),
  title: z.string().trim().default("").describe("If partial or missing, the defect in one short sentence"),
  plan_line: z.number().default(0).describe("If partial or missing, the line of the plan that is not met"),
  fix: z.string().trim().default("").describe("If partial or missing, what to change in the code"),
  can_wait: z
    .boolean()
    .default(false)
    .describe("If missing, whether merging the rest without it does no harm"),
});

const requirementSchema = z.object({
  words: z.string().describe("Copied exactly from the plan: the phrase or sentence that requires it"),
  ...rulingSchema.omit({ id: true }).shape,
  plan_line: z.number().default(0).describe("Where those words start"),
});

/** `add` turns a quotation from the plan into a step, or says why it cannot. */
interface RequirementList {
  add(requirement: { line: number; words: string }): CheckedStep | { fault: string };
}

export interface VerifierRuling extends StepRuling {
  /** The severity of a missing or partial step. */
  severity?: Severity;
  /** The details for the finding on a missing or partial step. This evidence includes quotations of the plan. */
  defect?: { title: string; line: number; fix: string; canWait: boolean; evidence: Evidence[] };
}

export interface Verification extends ReviewerResult {
  rulings: Map<CheckedStep, VerifierRuling>;
}

/** Gives each step a status, and proposes findings on the diff. A step with no status leaves the review unfinished. */
export async function verify(
  reviewer: Reviewer,
  listed: CheckedStep[],
  context: ReviewerContext,
  requirements?: RequirementList,
): Promise<Verification> {
  const steps = [...listed];
  const rechecks = context.rechecksFor(reviewer);
  const unlisted = new Map<string, DroppedFinding>();
  const proposals = new Proposals(reviewer, context, context.earlierIds);
  const rulings = new Map<CheckedStep, VerifierRuling>();
  const unproven = new Map<CheckedStep, DroppedFinding>();
  /** Steps that were called missing or partial with no evidence at all. That must not count as "nothing found". */
  const unsupported = new Set<CheckedStep>();
  const { label } = reviewer.model;

  const takeRuling = async (given: z.output<typeof rulingSchema>) => {
    const { id, status, severity, reason } = given;
    const checked =
      steps.find(({ step }) => step.id === id) ?? steps.find(({ step }) => id.endsWith(` ${step.id}`));
    if (!checked) return;
    const verified = await checkCitations(given.evidence, context);
    const evidence = verified.evidence.filter(({ kind }) => kind !== "plan");
    const [fault = evidence.length === 0 ? "it has no evidence from the code" : undefined] = verified.faults;
    const usual = status === "missing" ? "BLOCKER" : status === "partial" ? "MAJOR" : undefined;
    const proposed = usual && (severity === "none" ? usual : severity);
    if (proposed && given.evidence.length === 0) unsupported.add(checked);
    if (fault && status !== "unverifiable") {
      const title = `Step ${checked.step.id} is ${status}: ${clip(reason, 200)}`;
      const dropped = { severity: proposed ?? "MINOR", title, reason: clip(fault, 400) } as const;
      unproven.set(checked, { ...dropped, ...attributionOf(reviewer) });
    } else {
      unproven.delete(checked);
      rulings.set(checked, {
        status,
        severity: proposed,
        reviewer: label,
        reason: clip(reason, 400),
        evidence,
        defect: proposed && {
          title: clip(given.title, 300),
          line: Math.floor(given.plan_line),
          fix: clip(given.fix, 1500),
          canWait: status === "missing" && given.can_wait,
          evidence: verified.evidence,
        },
      });
    }
  };
  const takeRequirement = async ({ words, ...ruling }: z.output<typeof requirementSchema>) => {
    const checked = requirements?.add({ line: ruling.plan_line, words });
    const title = ruling.title || clip(words, 200);
    unlisted.delete(title);
    if (!checked) return;
    if ("fault" in checked) {
      const severity = ruling.severity === "none" ? "MINOR" : ruling.severity;
      return void unlisted.set(title, { severity, title, reason: checked.fault, ...attributionOf(reviewer) });
    }
    if (!steps.includes(checked)) steps.push(checked);
    await takeRuling({ ...ruling, id: checked.step.id });
  };
  const submit = defineTool(
    "submit_verification",
    "Ends the review, with a status for each listed step, and all findings.",
    z.object({
      steps: z.array(rulingSchema).default([]),
      ...listIf(requirements, "requirements", requirementSchema),
      findings: z.array(codeProposal),
      ...listIf(rechecks, "rechecks", sharedRecheckSchema),
    }),
    async (input) => {
      const [repair] = await Promise.all([
        proposals.take(input.findings),
        rechecks?.take(input.rechecks),
        ...input.steps.map(takeRuling),
      ]);
      await Promise.all((input.requirements ?? []).map(takeRequirement));
      const missing = steps
        .filter((checked) => !rulings.has(checked))
        .map((checked) => `${checked.step.id}: ${unproven.get(checked)?.reason ?? "it was left out"}`);
      const request = repairRequest("Submit these steps once more. The others are kept.", missing);
      const refused = [...unlisted.values()].map(
        ({ title, reason }) => `The requirement ${JSON.stringify(title)} was not kept: ${reason}.`,
      );
      return [request, ...refused, repair].filter(Boolean).join("\n") || undefined;
    },
  );
  const task =
    steps.length > 0
      ? "Judge each listed step, and review the diff"
      : "Review the diff. This part has no step to judge";
  const sections = { ...context.sections, ...rechecks?.sections };
  const coverage = await runRole(reviewer, { ...withFocus(task, sections, context), submit }, context);

  const dropped = [...unproven].filter(([checked]) => !rulings.has(checked));
  for (const [checked] of dropped.filter(([checked]) => !unsupported.has(checked)))
    rulings.set(checked, {
      status: "unverifiable",
      reviewer: label,
      reason: "The reviewer's evidence failed its check",
      evidence: [],
    });
  const left = steps.filter((checked) => !rulings.has(checked)).map(({ step }) => step.id);
  const reason = `it gave no usable status to ${count(left.length, "step")} (${clip(left.join(", "), 100)})`;
  return {
    rulings,
    findings: proposals.outcome.findings,
    dropped: [...dropped.map(([, ruling]) => ruling), ...unlisted.values(), ...proposals.outcome.dropped],
    coverage: coverage.finished && left.length > 0 ? { ...coverage, finished: false, reason } : coverage,
  };
}
