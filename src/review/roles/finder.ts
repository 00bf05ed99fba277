import * as z from "zod";
import type { Coverage, DroppedFinding, Finding } from "../../verdict/schema.ts";
import type { ReviewContext } from "../session/context.ts";
import { runRole, type Sections } from "../session/run-role.ts";
import type { Reviewer } from "../team.ts";
import { defineTool } from "../tools/tool.ts";
import { codeProposal, Proposals, planProposal } from "./proposals.ts";

const SCHEMAS = { plan: planProposal, diff: codeProposal };

/** `sections` is what earlier roles and rounds tell a finder, and `earlierIds` the findings that it may say it repeats. */
export interface FinderContext extends ReviewContext {
  sections: Sections;
  earlierIds: Set<string>;
}

export function withSections(context: FinderContext, more: Sections): FinderContext {
  return { ...context, sections: { ...context.sections, ...more } };
}

export interface FinderResult {
  findings: Finding[];
  dropped: DroppedFinding[];
  coverage: Coverage;
}

/** Runs any finder but the verifier. */
export async function findDefects(
  target: keyof typeof SCHEMAS,
  reviewer: Reviewer,
  context: FinderContext,
): Promise<FinderResult> {
  const proposals = new Proposals(reviewer, context, context.earlierIds);
  const submit = defineTool(
    "submit_review",
    "Ends the review, with all its findings. An empty list says that you found nothing.",
    z.object({ findings: z.array(SCHEMAS[target]) }),
    ({ findings }) => proposals.take(findings),
  );
  const task = withFocus(`Review the ${target}`, context.sections, context);
  const coverage = await runRole(reviewer, { ...task, submit }, context);
  return { ...proposals.outcome, coverage };
}

export function withFocus(task: string, sections: Sections, { focus = "" }: ReviewContext) {
  return {
    task: `${task}${focus ? ", with extra care for what the focus names" : ""}.`,
    sections: { ...sections, focus },
  };
}
