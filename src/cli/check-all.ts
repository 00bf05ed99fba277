import pLimit from "p-limit";
import { Change } from "../change/change.ts";
import { namedPlanOrFolder } from "../change/discover.ts";
import { documentsOf } from "../change/documents.ts";
import type { PlanJob } from "../change/job.ts";
import { arrivalsOn, BEFORE_SHALLOW } from "../change/past-plans.ts";
import { planMatcherIn } from "../change/plan-folders.ts";
import { unreviewedInTree } from "../change/unreviewed.ts";
import { Code } from "../code/code.ts";
import { PlanInTree } from "../code/plan-in-tree.ts";
import type { Settings } from "../config/schema.ts";
import { collisionsAmong } from "../facts/collisions.ts";
import { runJobs } from "../pipeline.ts";
import { PlanIndex } from "../plan/plan-index.ts";
import { markOfFinished, progressSince } from "../progress/finished.ts";
import { renderAll } from "../report/check-all.ts";
import { groupBy, unique } from "../util/collections.ts";
import { InputError, messageOf } from "../util/errors.ts";
import { folderOf } from "../util/paths.ts";
import { count } from "../util/text.ts";
import { gateOf, resultOf } from "../verdict/verdict.ts";
import { skippedPlans, unreadablePlan } from "./jobs.ts";
import { progressBar } from "./progress-bar.ts";
import { EXIT_CODES, prepareReview, RENDERERS, type ReviewFlags } from "./review.ts";
import { paintOf, type Runtime } from "./runtime.ts";
import type { Scope } from "./scope.ts";

/** Each plan that is being checked keeps old trees in memory. */
const PLANS_AT_ONCE = 4;

export async function runCheckAll(named: string[], flags: ReviewFlags, runtime: Runtime): Promise<number> {
  if (named.length > 0)
    throw new InputError("--all finds the plans itself. Leave out either it or the plan.");
  const { scope, options } = await prepareReview(flags, runtime, false);
  const { settings } = options;
  const all = await plansOnBranch(scope, settings);
  const unfinished = all.filter(({ finished }) => !finished);
  const code = await Code.open(scope.store.tree(scope.head));
  const inTree = ({ job }: BranchPlan) => {
    const read = documentsOf(job);
    return "refusal" in read ? [] : new PlanInTree(new PlanIndex(read.documents), job.path, code);
  };
  const collisions = await collisionsAmong(unfinished.flatMap(inTree), settings);
  const own = { ...options, withBrief: flags.brief, withExplanations: flags.explain };
  const reviews = await withProgress(
    runtime,
    unfinished,
    "unfinished plans",
    async ({ job, commits = [], isBegun = false }) => {
      const earlierTrees = () => commits.map(scope.store.withOwnCache().tree);
      const plan = {
        ...job,
        asMerged: { earlierTrees, isBegun, collisions: collisions.get(job.path) ?? [] },
      };
      return (await runJobs({ plans: [plan] }, own)).result.reviews;
    },
  );
  const result = resultOf(reviews.flat());

  const finished = all.filter(({ finished }) => finished);
  const reasons = [...groupBy(finished, (plan) => plan.finished)].map(([why, own]) => `${own.length} ${why}`);
  const notices = [
    `Checked ${count(unfinished.length, "unfinished plan")}${finished.length > 0 ? `, and left out ${finished.length} (${reasons.join(", ")})` : ""}.`,
    ...(flags.explain ? finished.map(({ job, finished }) => `Left out as ${finished}: \`${job.path}\``) : []),
    ...(await unreviewedInTree(scope.store.tree(scope.head), settings.plans)),
  ];
  const render = flags.format === "text" ? renderAll : RENDERERS[flags.format];
  const nothingToReview = unfinished.length === 0 ? "no plan is unfinished" : undefined;
  runtime.stdout.write(render({ ...result, notices, nothingToReview }, paintOf(runtime)));
  return EXIT_CODES[gateOf(result, settings["fail-on"])];
}

function withProgress<Item, Out>(
  runtime: Runtime,
  items: Item[],
  noun: string,
  map: (item: Item) => Promise<Out>,
) {
  const bar = progressBar(runtime, items.length, noun);
  return pLimit(PLANS_AT_ONCE).map(items, (item) => map(item).finally(bar.advance));
}

interface BranchPlan {
  job: PlanJob;
  /** Why the plan counts as finished. Undefined if it is unfinished. */
  finished?: string;
  /** The commits in which the plan was merged and last changed. */
  commits?: string[];
  isBegun?: boolean;
}

async function plansOnBranch(scope: Scope, settings: Settings): Promise<BranchPlan[]> {
  const { store, head, runtime } = scope;
  const tree = store.tree(head);
  const [isPlan, change, arrivals] = await Promise.all([
    planMatcherIn([tree], settings.plans),
    Change.between(store, head, head),
    arrivalsOn(store, head),
  ]);
  const skipped = skippedPlans(scope, isPlan);
  const unreadable = (path: string, why?: string) => ({ job: unreadablePlan(path, scope, why) });

  async function examine(path: string): Promise<BranchPlan> {
    if (skipped.includes(path)) return unreadable(path);
    // This copy has its own cache, which is freed afterwards. A shared cache would fill the memory on a long history.
    const own = change.withOwnCache();
    const found = await namedPlanOrFolder(own, path, isPlan);
    const arrival = arrivals.get(path);
    if (!found || !arrival) return unreadable(path, "is in no commit of the branch");
    const finishedAs = (finished: string) => ({ ...unreadable(found.path, finished), finished });
    const unfinished = async () => ({ job: asNew((await namedPlanOrFolder(change, path, isPlan)) ?? found) });
    const read = documentsOf(found);
    if ("refusal" in read) return unfinished();
    const mark = await markOfFinished(found.path, read.plan, own.store.tree(head));
    if (mark) return finishedAs(mark);
    if (store.shallowCommits().has(arrival.commit)) return unreadable(path, BEFORE_SHALLOW);

    const today = new PlanInTree(new PlanIndex(read.documents), found.path, await Code.open(tree));
    const progress = await progressSince(today, arrival, own.store);
    if (progress === "done") return finishedAs("already implemented");
    const commits = unique([arrival.commit, arrival.lastChange]);
    return { ...(await unfinished()), commits, isBegun: progress === "begun" };
  }

  // A folder plan is examined once, through its tasks document, which sorts last.
  const paths = (await tree.paths()).filter(isPlan);
  const byPlan = new Map(paths.map((path) => [isPlan.isInFolder(path) ? folderOf(path) : path, path]));
  return withProgress(runtime, unique([...byPlan.values(), ...skipped]), "plans", (path) =>
    examine(path).catch((error) =>
      unreadable(path, `cannot be followed through history: ${messageOf(error)}`),
    ),
  );
}

/** Treats a merged plan as new, so that findings on its old lines, which `--all` looks for, keep their severity. */
function asNew({ folder, ...job }: PlanJob): PlanJob {
  return {
    ...job,
    merged: undefined,
    folder: folder && { ...folder, documents: folder.documents.map(asNew) },
  };
}
