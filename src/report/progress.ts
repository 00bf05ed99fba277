import { count } from "../util/text.ts";
import type { StepReport, StepStatus } from "../verdict/schema.ts";

/** A step that was done in another way counts as done. */
export function describeProgress(steps: StepReport[]): string {
  const amount = (...statuses: StepStatus[]) =>
    steps.filter(({ status }) => statuses.includes(status)).length;
  const rest = (["partial", "missing", "unverifiable", "not-in-this-change"] as const).flatMap((status) =>
    amount(status) > 0 ? [`${amount(status)} ${status.replaceAll("-", " ")}`] : [],
  );
  return [`${amount("done", "deviated")} of ${count(steps.length, "step")} done`, ...rest].join(", ");
}

/** The steps that a reader must look at, worst first. */
export function exceptionsAmong(steps: StepReport[]): StepReport[] {
  return (["missing", "partial", "deviated"] as const).flatMap((status) =>
    steps.filter((step) => step.status === status),
  );
}
