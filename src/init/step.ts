import { parseDocument } from "yaml";
import * as z from "zod";

export const MAIN_WORKFLOW = ".github/workflows/plangate.yml";

export interface ActionStep {
  uses: string;
  with?: Record<string, unknown>;
}

/** A step, with what its job and its workflow give it. */
export interface StepInWorkflow extends ActionStep {
  workflow: string | undefined;
  events: string[];
  /** Absent unless they are listed one by one. */
  permissions: Record<string, unknown> | undefined;
  variables: string[];
}

const map = z.record(z.string(), z.unknown()).optional().catch(undefined);
const workflowSchema = z.object({
  name: z.string().optional(),
  on: z.unknown().optional(),
  permissions: z.unknown().optional(),
  env: map,
  jobs: z.record(
    z.string(),
    z.object({
      permissions: z.unknown().optional(),
      env: map,
      steps: z.array(z.object({ uses: z.string().optional(), with: map, env: map })).default([]),
    }),
  ),
});

/** The steps that use an action; none if the workflow is not valid. */
export function stepsInWorkflow(text: string): StepInWorkflow[] {
  const document = parseDocument(text);
  const workflow = document.errors.length === 0 ? workflowSchema.safeParse(document.toJS()).data : undefined;
  if (!workflow) return [];
  const events = Object.keys(map.parse(workflow.on) ?? {});
  return Object.values(workflow.jobs).flatMap((job) =>
    job.steps.flatMap(({ uses, with: inputs, env }) =>
      uses
        ? {
            uses,
            with: inputs,
            workflow: workflow.name,
            events: events.length > 0 ? events : [workflow.on].flat().map(String),
            permissions: map.parse(job.permissions ?? workflow.permissions),
            variables: Object.keys({ ...workflow.env, ...job.env, ...env }),
          }
        : [],
    ),
  );
}

export const namesPlangate = ({ uses }: ActionStep) => /plangate/i.test(uses);

/** For a workflow that init wrote. A copy of plangate may have any name: it is then the only action that is not GitHub's. */
export function plangateStepIn(text: string): StepInWorkflow | undefined {
  const steps = stepsInWorkflow(text);
  const named = steps.filter(namesPlangate);
  const [step, other] =
    named.length > 0 ? named : steps.filter(({ uses }) => !/^(?:actions|github)\//.test(uses));
  return other ? undefined : step;
}
