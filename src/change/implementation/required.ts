import type { Settings } from "../../config/schema.ts";
import { NO_PLAN } from "../../verdict/constants.ts";
import type { Change } from "../change.ts";
import type { ImplementationJob } from "./job.ts";

/** The job that reports a missing plan, if some paths require a plan and none is linked. */
export function missingPlan(
  change: Change,
  { required, implementations: linked }: { required: string[]; implementations: ImplementationJob[] },
  { implementation }: Settings,
): ImplementationJob[] {
  // A broken link fails the gate with its own message, unless the review of the code is off or advisory.
  const counts = ({ planToVerify }: ImplementationJob) =>
    planToVerify && ("plan" in planToVerify || (implementation !== "off" && implementation !== "advisory"));
  if (required.length === 0 || linked.some(counts)) return [];
  return [{ change, path: NO_PLAN, planToVerify: undefined, required }];
}
