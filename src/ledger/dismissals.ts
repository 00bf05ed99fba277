// Which plans a dismissal holds in. The same phantom has the same id in every plan, but was judged in only some.
import { asFolderPlan } from "../config/globs.ts";
import { groupBy } from "../util/collections.ts";
import { eitherEndsWith } from "../util/paths.ts";
import { isFinished } from "../verdict/coverage.ts";
import { isOpen, worstPerId } from "../verdict/finding.ts";
import type { Review } from "../verdict/schema.ts";
import { recordsIn } from "./ledger.ts";
import type { Dismissal, Ledger, ReviewRecord } from "./schema.ts";

type PlanFindings = Pick<ReviewRecord, "path" | "findings">;

const isSamePlan = (a: string, b: string) => asFolderPlan(a) === asFolderPlan(b);
const mayMean = (a: string, b: string) =>
  eitherEndsWith(a, b) || eitherEndsWith(asFolderPlan(a), asFolderPlan(b));

/** The dismissals that hold in a plan, which has or has had these paths. */
export function dismissalsFor(ledger: Ledger | undefined, paths: string[]): Dismissal[] {
  return (ledger?.dismissals ?? []).filter(
    ({ plan, isUnbound }) =>
      plan === undefined || paths.some((path) => (isUnbound ? mayMean : isSamePlan)(path, plan)),
  );
}

/** What a person means by `name`: the plan at that path, or else those whose path ends so. With no name, all. */
export function plansNamed<Plan extends { path: string }>(name: string | undefined, plans: Plan[]): Plan[] {
  if (name === undefined) return plans;
  const exact = plans.filter(({ path }) => isSamePlan(path, name));
  return exact.length > 0 ? exact : plans.filter(({ path }) => mayMean(path, name));
}

/** Records a person's decision for each plan in which the finding is open now, with how severe it is there. */
export function addDismissal(ledger: Ledger, given: Dismissal): Ledger {
  const bound = bind(given, recordsIn(ledger)).flatMap((one) =>
    [...groupBy(one.ids, (id) => isOnlyInPlan(id, one.plan, ledger))].map(([isForPlanOnly, ids]) => ({
      ...one,
      ids,
      ...(isForPlanOnly && { isForPlanOnly }),
    })),
  );
  const unknown = given.ids.filter((id) => !bound.some(({ ids }) => ids.includes(id)));
  const unbound = unknown.length > 0 ? [{ ...given, ids: unknown, isUnbound: true }] : [];
  return { ...ledger, dismissals: [...ledger.dismissals, ...bound, ...unbound] };
}

/** Whether a finding is on a plan, and no review has seen the code that could have its defect. */
function isOnlyInPlan(
  id: string,
  plan: string | undefined,
  { plans, implementations = [] }: Ledger,
): boolean {
  if (!plans.some(({ path, findings }) => path === plan && findings.some((finding) => finding.id === id)))
    return false;
  const asked = implementations.filter(({ progress }) => progress?.planRechecks.some((it) => it.id === id));
  return asked.length > 0
    ? asked.every(({ foundInCode }) => foundInCode && !foundInCode.includes(id))
    : !implementations.some(({ path }) => path === plan);
}

/** Settles those that were made while the ledger was lost or behind. An id that a whole review lacks is a mistake. */
export function bindDismissals(ledger: Ledger, reviews: Review[]): Ledger {
  if (reviews.some(({ coverage }) => !isFinished(coverage))) return ledger;
  const plans = reviews.map(({ plan, findings }) => ({ path: plan, findings }));
  const dismissals = ledger.dismissals.flatMap((one) => (one.isUnbound ? bind(one, plans) : one));
  return { ...ledger, dismissals };
}

function bind({ ids, plan: name, by, reason, comment }: Dismissal, all: PlanFindings[]): Dismissal[] {
  const found = plansNamed(name, all).flatMap((plan) =>
    plan.findings.filter(({ id }) => ids.includes(id)).map((finding) => ({ plan, finding })),
  );
  const openIds = new Set(found.filter(({ finding }) => isOpen(finding)).map(({ finding }) => finding.id));
  // One that is open nowhere may come back, so it is dismissed where it was.
  const meant = found.filter(({ finding }) => isOpen(finding) || !openIds.has(finding.id));
  return [...groupBy(meant, ({ plan }) => plan.path)].flatMap(([plan, same]) =>
    [...groupBy(worstPerId(same.map(({ finding }) => finding)), ({ severity }) => severity)].map(
      ([severity, findings]) => ({ ids: findings.map(({ id }) => id), severity, by, reason, plan, comment }),
    ),
  );
}
