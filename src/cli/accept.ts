import { asAccepted, withAccepted } from "../change/implementation/amendment.ts";
import type { ImplementationJob } from "../change/implementation/job.ts";
import { type openLedger, personIn } from "./ledger-file.ts";
import { log, type Runtime } from "./runtime.ts";

/**
 * Applies the accepted amendments to each job. `--accept` applies to this run, and to later ones with the same ledger.
 */
export async function withAcceptances(
  jobs: ImplementationJob[],
  { accept }: { accept?: boolean },
  ledgerFile: ReturnType<typeof openLedger> | undefined,
  runtime: Runtime,
): Promise<ImplementationJob[]> {
  const stored = ledgerFile?.load().acceptances;
  const acceptances = accept ? withAccepted(stored, jobs, await personIn(runtime)) : stored;
  if (acceptances !== stored) ledgerFile?.saveAcceptances(acceptances);
  else if (accept)
    log(runtime, "there is nothing to accept, as the change edits no merged plan that it implements.");
  return Promise.all(jobs.map((job) => asAccepted(job, acceptances)));
}
