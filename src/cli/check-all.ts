import pLimit from "p-limit";
import { Change } from "../change/change.ts";
import { namedPlanOrFolder } from "../change/discover.ts";
import type { PlanJob } from "../change/job.ts";
import { arrivalsOn, BEFORE_SHALLOW } from "../change/past-plans.ts";
import { planMatcherIn } from "../change/plan-folders.ts";
import { unreadableFolders } from "../change/unreviewed.ts";
import type { Settings } from "../config/schema.ts";
import { collisionsAmong } from "../facts/collisions.ts";
import { RuleContext } from "../facts/context.ts";
import { markOfFinished } from "../facts/finished.ts";
import { progressSince } from "../facts/landed-since.ts";
import { Siblings } from "../facts/siblings.ts";
import { runJobs } from "../pipeline.ts";
import { planIn } from "../plan/read.ts";
import { renderAll } from "../report/check-all.ts";
import { groupBy, unique } from "../util/collections.ts";
import { InputError, messageOf } from "../util/errors.ts";
import { folderOf } from "../util/paths.ts";
import { count } from "../util/text.ts";
import { gateOf } from "../verdict/verdict.ts";
import { EXIT_CODES, prepareReview, RENDERERS, type ReviewFlags } from "./review.ts";
import { paintOf, type Runtime } from "./runtime.ts";
import type { Scope } from "./scope.ts";

/** Each plan at work holds old trees in memory. */
const PLANS_AT_ONCE = 4;

export async function runCheckAll(named: string[], flags: ReviewFlags, runtime: Runtime): Promise<number> {
  if (named.length > 0)
    throw new InputError("--all finds the plans itself. Leave out either it or the plan.");
  const { scope, options } = await prepareReview(flags, runtime, false);
  const { settings } = options;
  const all = await plansOnBranch(scope, settings);
  const open = all.filter(({ finished }) => !finished);
  const collisions = await collisionsAmong(
    open.flatMap(({ context }) => context ?? []),
    settings,
    new Map(open.map(({ job }) => [job.path, job.folder])),
  );
  const plans = open.map(({ job, commits = [], isStarted = false }) => ({
    ...job,
    standing: {
      earlierTrees: () => commits.map(scope.store.withOwnCache().tree),
      isStarted,
      collisions: collisions.get(job.path) ?? [],
    },
  }));
  const { result } = await runJobs(
    { plans },
    { ...options, withBrief: flags.brief, withExplanations: flags.explain },
  );

  const finished = all.filter(({ finished }) => finished);
  const reasons = [...groupBy(finished, (plan) => plan.finished)].map(([why, own]) => `${own.length} ${why}`);
  const notices = [
    `Checked ${count(open.length, "unfinished plan")}${finished.length > 0 ? `, and left out ${finished.length} (${reasons.join(", ")})` : ""}.`,
    ...(flags.explain ? finished.map(({ job, finished }) => `Left out as ${finished}: \`${job.path}\``) : []),
    ...(await unreadableFolders(scope.store.tree(scope.head), settings.plans)),
  ];
  const render = flags.format === "text" ? renderAll : RENDERERS[flags.format];
  runtime.stdout.write(render({ ...result, notices }, paintOf(runtime)));
  return EXIT_CODES[gateOf(result, settings["fail-on"])];
}

interface OnBranch {
  job: PlanJob;
  /** Why it counts as finished. */
  finished?: string;
  /** Against today's tree. */
  context?: RuleContext;
  /** Where it was merged and last changed. */
  commits?: string[];
  isStarted?: boolean;
}

async function plansOnBranch({ store, head, checkout }: Scope, settings: Settings): Promise<OnBranch[]> {
  const today = store.tree(head);
  const isPlan = await planMatcherIn([today], settings.plans);
  const [change, arrivals] = await Promise.all([Change.between(store, head, head), arrivalsOn(store, head)]);
  const skipped = checkout.skipped.filter((path) => isPlan(path.replace(/\/$/, "/any.md")));
  const trees = { baseline: today, laterTrees: [], head: today };
  const unreadable = (path: string, why: string) => ({
    job: { path, source: { unreadable: why }, ...trees },
  });

  async function examine(path: string): Promise<OnBranch> {
    if (skipped.includes(path))
      return unreadable(path, "cannot be read from the disk. Check its permissions");
    const [found, arrival] = [await namedPlanOrFolder(change, path, isPlan), arrivals.get(path)];
    if (!found || !arrival) return unreadable(path, "is in no commit of the branch");
    // Findings on a merged plan's old lines are what is asked for, so they are not capped.
    const job = { ...found, merged: undefined };
    const plan = planIn("bytes" in job.source ? job.source.bytes : undefined);
    if (!plan) return { job };
    const finished = await markOfFinished(job.path, plan, today);
    if (finished) return { job, finished };
    if (store.shallowCommits().has(arrival.commit)) return unreadable(path, BEFORE_SHALLOW);

    const about = { plan, planPath: job.path, siblings: new Siblings(today, job.path, isPlan) };
    const merged = await RuleContext.open(about, store.withOwnCache().tree(arrival.commit), []);
    const progress = await progressSince(merged, arrival.parent, head);
    if (progress === "landed") return { job, finished: progress };
    const commits = unique([arrival.commit, arrival.lastChange]);
    return {
      job,
      commits,
      isStarted: progress === "started",
      context: await RuleContext.open(about, today, []),
    };
  }

  // One document stands for each folder: its tasks, which sort last.
  const paths = (await today.paths()).filter(isPlan);
  const byPlan = new Map(paths.map((path) => [isPlan.isInFolder(path) ? folderOf(path) : path, path]));
  return pLimit(PLANS_AT_ONCE).map(unique([...byPlan.values(), ...skipped]), (path) =>
    examine(path).catch((error) =>
      unreadable(path, `cannot be followed through history: ${messageOf(error)}`),
    ),
  );
}
