import type { Budget } from "../config/schema.ts";
import type { Team } from "../review/team.ts";
import { unique } from "../util/collections.ts";
import { count } from "../util/text.ts";

/**
 * Describes the cost if every role uses its whole budget on every plan. Nearly all tokens are input, so all are priced
 * as input.
 */
export function describeCost({ explorer, finders, refuter }: Team, plans: number, budget: Budget): string {
  const models = [explorer, ...finders, refuter].flatMap((reviewer) => reviewer?.model ?? []);
  const uncapped = plans * models.length * budget.tokens;
  const tokens = Math.min(uncapped, budget["run-tokens"] ?? uncapped);
  const aTurn = { input: budget.tokens / budget.turns, cacheRead: 0, cacheWrite: 0, output: 0 };
  const aPlan = models.reduce((sum, model) => sum + budget.turns * (model.costOf(aTurn) ?? Number.NaN), 0);
  const dollars = Math.min((plans * aPlan * tokens) / uncapped, budget["run-dollars"] ?? Infinity);
  const price = Number.isNaN(dollars) ? "at an unknown price" : `or about $${dollars.toFixed(2)}`;
  const labels = unique(models.map(({ label }) => label)).join(", ");
  return `reviewing ${count(plans, "plan")} with ${labels} may cost up to ${count(tokens, "token")}, ${price}, if every role uses its whole budget. To spend less, give --last, or set budget.run-tokens or budget.run-dollars.`;
}
