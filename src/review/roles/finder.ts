import * as z from "zod";
import type { Coverage, DroppedFinding, Finding } from "../../verdict/schema.ts";
import type { ReviewContext } from "../session/context.ts";
import { runRole, type Sections } from "../session/run-role.ts";
import type { Reviewer } from "../team.ts";
import { defineTool } from "../tools/tool.ts";
import { codeProposal, Proposals, planProposal } from "./proposals.ts";

const SCHEMAS = { plan: planProposal, diff: codeProposal };

export interface FinderResult {
  findings: Finding[];
  dropped: DroppedFinding[];
  coverage: Coverage;
}

/** Runs the critic, the red team or the simplifier. They differ only in their prompts. */
export async function findDefects(
  target: keyof typeof SCHEMAS,
  reviewer: Reviewer,
  context: ReviewContext,
  sections: Sections,
  earlierIds: Set<string>,
): Promise<FinderResult> {
  const proposals = new Proposals(reviewer, context, earlierIds);
  const submit = defineTool(
    "submit_review",
    "Ends the review, with all its findings. An empty list says that you found nothing.",
    z.object({ findings: z.array(SCHEMAS[target]) }),
    ({ findings }) => proposals.take(findings),
  );
  const coverage = await runRole(
    reviewer,
    { ...withFocus(`Review the ${target}`, sections, context), submit },
    context,
  );
  return { ...proposals.outcome, coverage };
}

export function withFocus(task: string, sections: Sections, { focus = "" }: ReviewContext) {
  return {
    task: `${task}${focus ? ", with extra care for what the focus names" : ""}.`,
    sections: { ...sections, focus },
  };
}
