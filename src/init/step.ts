import { parseDocument } from "yaml";
import * as z from "zod";
import { PROVIDERS, providerOf } from "../models/names.ts";

export const MAIN_WORKFLOW = ".github/workflows/plangate.yml";

export interface ActionStep {
  uses: string;
  with?: Record<string, unknown>;
  env?: Record<string, unknown>;
}

/** A step, with the settings that it inherits from its job and its workflow. */
export interface StepInWorkflow extends ActionStep {
  workflow: string | undefined;
  events: string[];
  /** The job's permissions, if they are listed one by one rather than as `write-all` or the like. */
  permissions: Record<string, unknown> | undefined;
  mayGetIdToken: boolean;
  env: Record<string, unknown>;
  /** The earlier steps of its job that sign in to a cloud. */
  logins: ActionStep[];
}

/** Whether two values of `uses` name one action, at any version. */
export const isSameAction = (a: string, b: string) =>
  a.split("@")[0]?.toLowerCase() === b.split("@")[0]?.toLowerCase();

const isLogin = (uses: string) =>
  PROVIDERS.some((name) => isSameAction(uses, providerOf(name).login?.uses ?? ""));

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
      uses: z.string().optional(),
      secrets: z.unknown().optional(),
      steps: z.array(z.object({ uses: z.string().optional(), with: map, env: map })).default([]),
    }),
  ),
});

function workflowIn(text: string) {
  const document = parseDocument(text);
  const workflow = document.errors.length === 0 ? workflowSchema.safeParse(document.toJS()).data : undefined;
  if (!workflow) return undefined;
  const listed = Object.keys(map.parse(workflow.on) ?? {});
  const events = listed.length > 0 ? listed : [workflow.on].flat().map(String);
  return { ...workflow, events };
}

/** A job that calls a reusable workflow. */
export type Call = Pick<StepInWorkflow, "uses" | "events" | "permissions"> & { passesSecrets: boolean };

export function callsInWorkflow(text: string): Call[] {
  const workflow = workflowIn(text);
  if (!workflow) return [];
  return Object.values(workflow.jobs).flatMap(({ uses, secrets, permissions = workflow.permissions }) =>
    uses
      ? {
          uses,
          events: workflow.events,
          permissions: map.parse(permissions),
          passesSecrets: Boolean(secrets),
        }
      : [],
  );
}

/** The steps that use an action; none if the workflow is not valid. */
export function stepsInWorkflow(text: string): StepInWorkflow[] {
  const workflow = workflowIn(text);
  if (!workflow) return [];
  const { events } = workflow;
  return Object.values(workflow.jobs).flatMap((job) => {
    const granted = job.permissions ?? workflow.permissions;
    const permissions = map.parse(granted);
    // `id-token` is never granted by default, but a called workflow may inherit it from its caller.
    const mayGetIdToken =
      permissions?.["id-token"] === "write" ||
      granted === "write-all" ||
      (granted === undefined && events.includes("workflow_call"));
    const steps = job.steps.flatMap(({ uses, ...rest }) => (uses ? { uses, ...rest } : []));
    return steps.map((step, index) => ({
      ...step,
      workflow: workflow.name,
      events,
      permissions,
      mayGetIdToken,
      env: { ...workflow.env, ...job.env, ...step.env },
      logins: steps.slice(0, index).filter(({ uses }) => isLogin(uses)),
    }));
  });
}

export const namesPlangate = ({ uses }: ActionStep) => /plangate/i.test(uses);

/**
 * Finds plangate's step in a workflow that init wrote. A copy of plangate may have any name, so failing a match by
 * name, this takes the only action that is neither GitHub's nor a cloud's login.
 */
export function plangateStepIn(text: string): StepInWorkflow | undefined {
  const steps = stepsInWorkflow(text);
  const named = steps.filter(namesPlangate);
  const [step, other] =
    named.length > 0
      ? named
      : steps.filter(({ uses }) => !/^(?:actions|github)\//.test(uses) && !isLogin(uses));
  return other ? undefined : step;
}
