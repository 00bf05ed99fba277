import pLimit from "p-limit";
import { withLaterCommits } from "../change/later-commits.ts";
import { jobAtItsCommit, pastPlans } from "../change/past-plans.ts";
import { planMatcherIn } from "../change/plan-folders.ts";
import { unreviewedInTree } from "../change/unreviewed.ts";
import type { Budget } from "../config/schema.ts";
import { runJobs } from "../pipeline.ts";
import { renderJson } from "../report/escape.ts";
import { renderReplay } from "../report/replay.ts";
import { MAX_MODEL_REVIEWS, requestForAll } from "../review/options.ts";
import type { Team } from "../review/team.ts";
import { unique } from "../util/collections.ts";
import { InputError } from "../util/errors.ts";
import { count, truncated } from "../util/text.ts";
import { isFinished } from "../verdict/coverage.ts";
import type { Review } from "../verdict/schema.ts";
import { gateOf, resultOf } from "../verdict/verdict.ts";
import { reviewOptionsFor, type SettingFlags } from "./options.ts";
import { progressBar } from "./progress-bar.ts";
import { EXIT_CODES } from "./review.ts";
import { log, paintOf, type Runtime } from "./runtime.ts";
import { openScope } from "./scope.ts";

/** Each plan that is being checked keeps its own trees in memory. */
const PLANS_AT_ONCE = 4;

export interface ReplayFlags extends SettingFlags {
  head?: string;
  last?: number;
  format: "text" | "json";
}

export async function runReplay(flags: ReplayFlags, runtime: Runtime): Promise<number> {
  // A key or a config meant for pull requests must not start a bill for the whole history, so `--model` is needed.
  const useModels = flags.model !== undefined;
  const last = flags.last ?? (useModels ? MAX_MODEL_REVIEWS : Infinity);
  if (useModels && last > MAX_MODEL_REVIEWS)
    throw new InputError(
      `Models review at most ${MAX_MODEL_REVIEWS} plans in one run. Lower --last, and reach older plans with --head.`,
    );
  const scope = await openScope(flags, runtime);
  const options = await reviewOptionsFor(scope, flags, useModels);
  const { settings } = options;
  const tip = await scope.checkout.commitOf(flags.head ?? "HEAD");
  if (!tip) throw new InputError("The repository has no commit, so there is no history to replay.");

  const tree = scope.store.tree(tip);
  const isPlan = await planMatcherIn([tree], settings.plans);
  const { plans: all, known, finished } = await pastPlans(scope.store, tip, isPlan);
  const plans = all.slice(-last);
  const fromMerges = (await tree.paths())
    .filter((path) => isPlan(path) && !known.has(path))
    .map((path) => `\`${path}\` was not replayed, because only a merge commit adds it.`);
  const notices = [
    ...(plans.length < all.length ? [`These are the last ${last} of ${count(all.length, "plan")}.`] : []),
    ...(scope.store.shallowCommits().size > 0 ? ["This clone is shallow, so it may lack older plans."] : []),
    ...(finished.size > 0
      ? [
          `Left out: ${count(finished.size, "document")} that first came in a folder of finished plans, such as \`${[...finished][0]}\`.`,
        ]
      : []),
    ...truncated(fromMerges, 5, (more) => `The same goes for ${more} more.`),
    ...(await unreviewedInTree(tree, settings.plans)),
  ];
  if (options.teamFor && plans.length > 0)
    log(runtime, describeCost(options.teamFor([]), plans.length, settings.budget));

  const bar = progressBar(runtime, plans.length, "plans");
  const own = { ...options, requests: requestForAll(), progress: bar.log };
  const reviews = await pLimit(PLANS_AT_ONCE).map(plans, async (plan) => {
    const store = scope.store.withOwnCache();
    const { result } = await runJobs({ plans: [await jobAtItsCommit(store, plan, isPlan)] }, own);
    const review = { ...(result.reviews[0] as Review), planCommit: plan.commit };
    const followed = await withLaterCommits(review, store, `${plan.commit}..${tip}`);
    bar.advance();
    // V8 keeps a whole file's text alive for a quotation sliced from it. Cloning the review frees that text.
    return structuredClone(followed);
  });

  const result = { ...resultOf(reviews), notices: notices.length > 0 ? notices : undefined };
  const times = new Map(plans.map(({ commit, time }) => [commit, time]));
  runtime.stdout.write(
    flags.format === "json"
      ? renderJson(result)
      : renderReplay(result, { times, failOn: settings["fail-on"] }, paintOf(runtime)),
  );
  // Past plans cannot be corrected, so their findings fail the command only if `--fail-on` is given.
  if (flags.failOn) return EXIT_CODES[gateOf(result, settings["fail-on"])];
  return EXIT_CODES[reviews.every(({ coverage }) => isFinished(coverage)) ? "open" : "incomplete"];
}

/** Describes the cost if every role uses its whole budget. Nearly all tokens are input, so all are priced so. */
function describeCost({ explorer, reviewers, refuter }: Team, plans: number, budget: Budget): string {
  const models = [explorer, ...reviewers, refuter].flatMap((reviewer) => reviewer?.model ?? []);
  const uncapped = plans * models.length * budget.tokens;
  const tokens = Math.min(uncapped, budget["run-tokens"] ?? uncapped);
  const tokensPerTurn = { input: budget.tokens / budget.turns, cacheRead: 0, cacheWrite: 0, output: 0 };
  const dollarsPerPlan = models.reduce(
    (sum, model) => sum + budget.turns * (model.costOf(tokensPerTurn) ?? Number.NaN),
    0,
  );
  const dollars = Math.min((plans * dollarsPerPlan * tokens) / uncapped, budget["run-dollars"] ?? Infinity);
  const price = Number.isNaN(dollars) ? "at an unknown price" : `or about $${dollars.toFixed(2)}`;
  const labels = unique(models.map(({ label }) => label)).join(", ");
  return `reviewing ${count(plans, "plan")} with ${labels} may cost up to ${count(tokens, "token")}, ${price}, if every role uses its whole budget. To spend less, give --last, or set budget.run-tokens or budget.run-dollars.`;
}
