import * as z from "zod";
import { SEVERITIES, TRIAGE_ANSWERS } from "../../verdict/constants.ts";
import { citationSchema } from "../evidence/citations.ts";
import type { ReviewContext } from "../session/context.ts";
import { anyCase } from "../tools/tool.ts";
import { codeProposal, planProposal } from "./proposals.ts";

// What triage may answer.

const optionalText = (description: string) => z.string().trim().default("").describe(description);
const reworded = optionalText("Empty, unless the reviewer's is wrong or overstated");
export const rulingSchema = z.object({
  id: z.string().trim(),
  evidence: z.array(citationSchema),
  why: z.string().trim().describe("One or two sentences for the author: what decides it"),
  holds: anyCase(TRIAGE_ANSWERS.holds),
  reach: anyCase(TRIAGE_ANSWERS.reach),
  harm: anyCase(TRIAGE_ANSWERS.harm),
  caught: anyCase(TRIAGE_ANSWERS.caught),
  severity: anyCase(SEVERITIES),
  rests_on: optionalText("If recalled, the name of the package or service; else empty"),
  confirm: optionalText("If recalled, the command, page or trial that would confirm it; else empty"),
  same_as: optionalText("The id of a listed or earlier finding that is this same defect; else empty"),
  title: reworded,
  consequence: reworded,
  fix: reworded,
  disowned: z
    .boolean()
    .default(false)
    .describe("For a fact finding that a passage refutes: true if the plan does not itself create the name"),
});

const confirm = optionalText("If a link rests on what cannot be read here, how to confirm it; else empty");
export const ADDITIONS = { plan: planProposal.extend({ confirm }), code: codeProposal.extend({ confirm }) };

/** A claim on a library whose source can be had must quote it. Any other must say how to confirm it. */
export async function doubtOn(
  { rests_on: name, confirm }: z.output<typeof rulingSchema>,
  { codebase }: ReviewContext,
) {
  const folder = await codebase.sourceOf(name);
  if (folder)
    return `the source of ${name} can be read at ${folder}. Quote it, unless the link lies elsewhere`;
  return confirm ? undefined : "it is recalled, and does not say how to confirm it";
}
