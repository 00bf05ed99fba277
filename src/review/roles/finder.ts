import * as z from "zod";
import type { DroppedFinding, Finding } from "../../verdict/finding.ts";
import type { Coverage } from "../../verdict/result.ts";
import type { Seat } from "../team.ts";
import { defineTool } from "../tools/tool.ts";
import { type Assignment, play } from "../session/run-role.ts";
import { codeProposal, Proposals, planProposal } from "./proposals.ts";

const SCHEMAS = { plan: planProposal, diff: codeProposal };

export interface Critique {
  findings: Finding[];
  dropped: DroppedFinding[];
  coverage: Coverage;
}

/** The roles that only propose findings, on a plan or on a diff. */
export async function findDefects(
  subject: keyof typeof SCHEMAS,
  seat: Seat,
  assignment: Assignment,
  handed: Record<string, string>,
  earlierIds: Set<string>,
): Promise<Critique> {
  const proposals = new Proposals(seat, assignment, earlierIds);
  const submit = defineTool(
    "submit_review",
    "Ends the review, with all its findings. An empty list says that you found nothing.",
    z.object({ findings: z.array(SCHEMAS[subject]) }),
    ({ findings }) => proposals.take(findings),
  );
  const coverage = await play(
    seat,
    { ...focused(`Review the ${subject}`, handed, assignment), submit },
    assignment,
  );
  return { ...proposals.outcome, coverage };
}

export function focused(task: string, handed: Record<string, string>, { focus = "" }: Assignment) {
  return {
    task: `${task}${focus ? ", with extra care for what the focus names" : ""}.`,
    handed: { ...handed, focus },
  };
}
