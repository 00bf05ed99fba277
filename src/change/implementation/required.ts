import type { Settings } from "../../config/schema.ts";
import { NO_PLAN } from "../../verdict/constants.ts";
import type { Change } from "../change.ts";
import type { ImplementationJob } from "./job.ts";

/** The job that reports a missing plan, if `required` has paths and no job in `linked` stands for their plan. */
export function missingPlan(
  change: Change,
  { required, implementations: linked }: { required: string[]; implementations: ImplementationJob[] },
  { implementation }: Settings,
): ImplementationJob[] {
  // A link that cannot be followed closes the gate by itself, with its own cause, but only where the code's review counts.
  const counts = ({ planToVerify }: ImplementationJob) =>
    planToVerify && ("plan" in planToVerify || (implementation !== "off" && implementation !== "advisory"));
  if (required.length === 0 || linked.some(counts)) return [];
  return [{ change, path: NO_PLAN, planToVerify: undefined, required }];
}
