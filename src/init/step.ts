import { parseDocument } from "yaml";
import * as z from "zod";

export const MAIN_WORKFLOW = ".github/workflows/plangate.yml";

export interface Step {
  uses: string;
  with?: Record<string, unknown>;
}

const workflowSchema = z.object({
  name: z.string().optional(),
  jobs: z.record(
    z.string(),
    z.object({
      steps: z
        .array(z.object({ uses: z.string().optional(), with: z.record(z.string(), z.unknown()).optional() }))
        .default([]),
    }),
  ),
});

/** The steps that use an action, in a workflow that may not be valid. */
export function actionsIn(text: string): { workflow?: string; steps: Step[] } {
  const document = parseDocument(text);
  const workflow = document.errors.length === 0 ? workflowSchema.safeParse(document.toJS()).data : undefined;
  const steps = Object.values(workflow?.jobs ?? {}).flatMap((job) => job.steps);
  return {
    workflow: workflow?.name,
    steps: steps.flatMap(({ uses, with: inputs }) => (uses ? [{ uses, with: inputs }] : [])),
  };
}

export const namesPlangate = ({ uses }: Step) => /plangate/i.test(uses);

/** In a workflow of plangate's own. A copy may have any name, and is then the one action that is not GitHub's. */
export function plangateStepIn(text: string): { workflow?: string; step: Step } | undefined {
  const { workflow, steps } = actionsIn(text);
  const named = steps.filter(namesPlangate);
  const [step, other] =
    named.length > 0 ? named : steps.filter(({ uses }) => !/^(?:actions|github)\//.test(uses));
  return step && !other ? { workflow, step } : undefined;
}
