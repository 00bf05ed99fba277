import pLimit from "p-limit";
import { withLaterCommits } from "../change/later-commits.ts";
import { jobOnItsDay, pastPlans } from "../change/past-plans.ts";
import { planMatcherIn } from "../change/plan-folders.ts";
import { unreviewedInTree } from "../change/unreviewed.ts";
import { runJobs } from "../pipeline.ts";
import { renderJson } from "../report/escape.ts";
import { renderReplay } from "../report/replay.ts";
import { MAX_MODEL_REVIEWS, requestForAll } from "../review/options.ts";
import { flatMapAsync } from "../util/collections.ts";
import { InputError } from "../util/errors.ts";
import { count, truncated } from "../util/text.ts";
import { isFinished } from "../verdict/coverage.ts";
import { gateOf, resultOf } from "../verdict/verdict.ts";
import { reviewOptionsFor, type SettingFlags } from "./options.ts";
import { progressBar } from "./progress-bar.ts";
import { describeCost } from "./replay-cost.ts";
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
  // Only `--model` turns models on. A key or a config meant for pull requests must not start a bill for the whole
  // history.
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
  const limit = pLimit(PLANS_AT_ONCE);
  const reviews = await flatMapAsync(plans, (plan) =>
    limit(async () => {
      const store = scope.store.withOwnCache();
      const { result } = await runJobs({ plans: [await jobOnItsDay(store, plan, isPlan)] }, own);
      const reviews = await flatMapAsync(result.reviews, async (review) => [
        await withLaterCommits({ ...review, planCommit: plan.commit }, store, `${plan.commit}..${tip}`),
      ]);
      bar.advance();
      // V8 keeps a whole file's text alive for a quotation sliced from it. Cloning the reviews frees that text.
      return structuredClone(reviews);
    }),
  );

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
