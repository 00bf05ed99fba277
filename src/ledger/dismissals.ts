// A dismissal is bound to a plan. A missing name has the same id in every plan, but may be harmless in only one.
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

/** The dismissals that apply to a plan. `paths` are its current and former paths. */
export function dismissalsFor(ledger: Ledger | undefined, paths: string[]): Dismissal[] {
  return (ledger?.dismissals ?? []).filter(
    ({ plan, isUnbound }) =>
      plan === undefined || paths.some((path) => (isUnbound ? mayMean : isSamePlan)(path, plan)),
  );
}

/** The plan at the path `name`, or else the plans whose path ends with it. With no name, all plans. */
export function plansNamed<Plan extends { path: string }>(name: string | undefined, plans: Plan[]): Plan[] {
  if (name === undefined) return plans;
  const exact = plans.filter(({ path }) => isSamePlan(path, name));
  return exact.length > 0 ? exact : plans.filter(({ path }) => mayMean(path, name));
}

/** Records a dismissal for each plan in which the finding is open, with the severity that it has there. */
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

/** Whether a finding is on a plan, and no review has yet seen code that could have the defect. */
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

/** Binds the dismissals whose ids the ledger did not know to their plans. Those that match no finding are dropped. */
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
  // A finding that is open in no plan may come back, so it is dismissed in the plans that had it.
  const meant = found.filter(({ finding }) => isOpen(finding) || !openIds.has(finding.id));
  return [...groupBy(meant, ({ plan }) => plan.path)].flatMap(([plan, same]) =>
    [...groupBy(worstPerId(same.map(({ finding }) => finding)), ({ severity }) => severity)].map(
      ([severity, findings]) => ({ ids: findings.map(({ id }) => id), severity, by, reason, plan, comment }),
    ),
  );
}
