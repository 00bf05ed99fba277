import type { Settings } from "../config/schema.ts";
import type { Ledger } from "../ledger/schema.ts";
import { flatMapAsync } from "../util/collections.ts";
import { InputError } from "../util/errors.ts";
import { findJobs } from "./jobs.ts";
import { findingsNamed, personIn } from "./ledger-file.ts";
import { reviewAndPrint } from "./review.ts";
import type { Runtime } from "./runtime.ts";
import type { Scope } from "./scope.ts";
import { findImplementations, type VerifyFlags } from "./verify.ts";

/** Runs the review that raised the finding again, with the dispute added. All unchanged work is reused. */
export async function runDispute(typed: string[], flags: VerifyFlags, runtime: Runtime): Promise<number> {
  if (!flags.ledger) throw new InputError("A dispute needs --ledger, with the file that the review wrote.");
  const argument = typed.at(-1)?.trim();
  const usage = new InputError(
    'Give one id, then the argument in quotes: plangate dispute [PLAN] ID "ARGUMENT".',
  );
  if (!argument || typed.length < 2 || typed.length > 3) throw usage;
  const { ledger, records, plan, ids } = findingsNamed(typed.slice(0, -1), runtime.fromCwd(flags.ledger));
  const [id, other] = ids;
  if (!id || other) throw usage;

  const pathsIn = (own: typeof records = []) =>
    own.flatMap((record) =>
      records.includes(record) && record.findings.some((finding) => finding.id === id) ? record.path : [],
    );
  const [ofPlans, ofCode] = [pathsIn(ledger.plans), pathsIn(ledger.implementations)];
  if (ofPlans.length + ofCode.length === 0)
    throw new InputError(`${id} was raised on the plan's own pull request, so it can only be dismissed.`);
  const disputes = [{ id, plan, by: await personIn(runtime), argument }];
  return reviewAndPrint(flags, runtime, true, async (scope, settings) => ({
    ...(ofPlans.length > 0 && { plans: await jobsAsReviewed(ofPlans, ledger, scope, settings) }),
    ...(ofCode.length > 0 && (await findImplementations(ofCode, flags, scope, settings))),
    disputes,
  }));
}

/**
 * Rebuilds the jobs of the earlier review. A plan's baseline depends on whether it was named or found in the change,
 * and work is reused only for the same baseline.
 */
async function jobsAsReviewed(paths: string[], ledger: Ledger, scope: Scope, settings: Settings) {
  const hasChange = scope.base ?? (await scope.checkout.defaultBranchCommit());
  const changed = hasChange ? (await findJobs([], scope, settings)).plans : [];
  return flatMapAsync(paths, async (path) => {
    const { folder, lastReviewed } = ledger.plans.find((record) => record.path === path) ?? {};
    const [baseline] = lastReviewed?.commits ?? [];
    const same = changed.filter((job) => job.path === path && job.baseline.commit === baseline);
    return same.length > 0 ? same : (await findJobs([folder ?? path], scope, settings)).plans;
  });
}
