import * as z from "zod";
import type { Coverage, DroppedFinding, Finding, Summary } from "../../verdict/schema.ts";
import type { StepChecklist } from "../brief/checklist.ts";
import type { ReviewContext } from "../session/context.ts";
import { runRole, type Sections } from "../session/run-role.ts";
import type { Reviewer } from "../team.ts";
import { defineTool, listIf } from "../tools/tool.ts";
import { toolsFor } from "../tools/toolbox.ts";
import { Accounting, accountSchema, describeChecklist } from "./accounting.ts";
import { codeProposal, Proposals, planProposal } from "./proposals.ts";
import { type Rechecks, sharedRecheckSchema } from "./rechecker.ts";
import { completeSummary, describeFiles, summarySchema } from "./summary.ts";

const SUBMITS = "Ends the review, with all its findings. An empty list says that you found nothing.";
const NONE_EXAMINED = "it examined no step of the plan. Run it again, or choose another model";
/** The critic's account of all the steps must fit in one answer. Further steps are reported as unexamined. */
const MAX_STEPS = 100;

/** `sections` come from earlier roles and rounds. A new finding may say that it repeats one of the `earlierIds`. */
export interface ReviewerContext extends ReviewContext {
  sections: Sections;
  earlierIds: Set<string>;
  /** The earlier findings for this reviewer to recheck while it reads. Only the first reviewer to ask gets them. */
  rechecksFor(reviewer: Reviewer): Rechecks | undefined;
  /** Set if only the edits need review, because an earlier round checked the rest of the plan against this code. */
  isOnEdits?: boolean;
}

export function withSections(context: ReviewerContext, more: Sections): ReviewerContext {
  return { ...context, sections: { ...context.sections, ...more } };
}

export interface ReviewerResult {
  findings: Finding[];
  dropped: DroppedFinding[];
  coverage: Coverage;
  summary?: Summary;
}

/** Runs a red team or a simplifier. */
export async function findDefects(reviewer: Reviewer, context: ReviewerContext): Promise<ReviewerResult> {
  const proposals = new Proposals(reviewer, context, context.earlierIds);
  const schema = z.object({ findings: z.array(context.isOnCode ? codeProposal : planProposal) });
  const submit = defineTool("submit_review", SUBMITS, schema, ({ findings }) => proposals.take(findings));
  const target = context.isOnCode ? "diff" : "plan";
  const task = withFocus(`Review the ${context.isOnEdits ? "edits" : target}`, context.sections, context);
  const coverage = await runRole(reviewer, { ...task, submit }, context);
  return { ...proposals.outcome, coverage };
}

/**
 * Runs a critic. It must also account for each step, and is sent back once to what it skipped. If it is given the fact
 * check's summary of the plan (`byCode`), it completes that summary.
 */
export async function criticise(
  reviewer: Reviewer,
  checklist: StepChecklist[],
  citedPaths: string[],
  context: ReviewerContext,
  byCode?: Summary,
): Promise<ReviewerResult> {
  const { isCommand, label } = reviewer.model;
  const asked = checklist.slice(0, MAX_STEPS);
  const opened = new Set(citedPaths);
  const tools = toolsFor(context.codebase, reviewer.definition, opened);
  const canRead = tools.some(({ name }) => name === "read");
  const accounting = new Accounting(
    canRead ? asked : asked.map((step) => ({ ...step, files: [] })),
    isCommand ? undefined : opened,
  );
  const proposals = new Proposals(reviewer, context, context.earlierIds);
  const rechecks = context.rechecksFor(reviewer);
  let summary: Summary | undefined;
  const submit = defineTool(
    "submit_review",
    SUBMITS,
    z.object({
      steps: z.array(accountSchema).default([]),
      findings: z.array(planProposal),
      ...listIf(rechecks, "rechecks", sharedRecheckSchema),
      ...(byCode && summarySchema.shape),
    }),
    async ({ steps, findings, rechecks: states, ...rest }) => {
      await rechecks?.take(states);
      // A second submission, which only repairs findings, has no summary or an incomplete one.
      const written = summarySchema.parse(rest);
      if (byCode && written.goal) summary ??= await completeSummary(byCode, written, label, context);
      const passedOver = accounting.take(steps);
      return [await proposals.take(findings), passedOver].filter(Boolean).join("\n\n") || undefined;
    },
  );
  const task = withFocus(
    context.isOnEdits
      ? "Review the edits, and submit without reading if what you are shown settles them"
      : "Review the plan",
    {
      ...context.sections,
      ...rechecks?.sections,
      "files of the plan": byCode ? describeFiles(byCode) : "",
      checklist: describeChecklist(asked),
    },
    context,
  );
  const coverage = await runRole(reviewer, { ...task, submit }, { ...context, tools: () => tools });
  const unexamined = [...accounting.incomplete, ...checklist.slice(MAX_STEPS)].map(({ id }) => id);
  if (!coverage.finished || unexamined.length === 0) return { ...proposals.outcome, coverage, summary };
  // An account of any step is enough after an edit, since the other steps were examined before. It is also enough
  // from a command, whose reading cannot be seen.
  const isAccountEnough = context.isOnEdits || reviewer.model.isCommand;
  const hasExaminedNone = isAccountEnough ? accounting.hasNoAccount : accounting.isEmpty;
  const shortfall = hasExaminedNone ? { finished: false, reason: NONE_EXAMINED } : {};
  return { ...proposals.outcome, coverage: { ...coverage, unexamined, ...shortfall }, summary };
}

export function withFocus(task: string, sections: Sections, { focus = "" }: ReviewContext) {
  return {
    task: `${task}${focus ? ", with extra care for what the focus names" : ""}.`,
    sections: { ...sections, focus },
  };
}
