// Adds up the comments' figures. `countAll` returns the public JSON, so never rename or remove a field.
import { groupBy } from "../util/collections.ts";
import { VERDICTS } from "../verdict/constants.ts";
import { totalUsage } from "../verdict/coverage.ts";
import type { Usage } from "../verdict/schema.ts";
import type { Collected, Unread } from "./collect.ts";
import { type CountedReview, PULL_VERDICTS, WAIVER_KINDS } from "./comment.ts";

export type Stats = ReturnType<typeof countAll>;
export type Outcomes = ReturnType<typeof outcomesOf>;
export type Totals = ReturnType<typeof totalsOf>;
type Reviewed = ReturnType<typeof joinJobs>;

export const LATEST_VERDICTS = [...VERDICTS, "REMOVED"] as const;

const sum = (amounts: number[]) => amounts.reduce((total, amount) => total + amount, 0);
/** How many of the items have each of the keys. */
function countsOf<Key extends string, Item>(
  keys: readonly Key[],
  items: Item[],
  keyOf: (item: Item) => unknown,
) {
  const counts = keys.map((key) => [key, items.filter((item) => keyOf(item) === key).length]);
  return Object.fromEntries(counts) as Record<Key, number>;
}
const worstOf = <Key, Item>(worstFirst: readonly Key[], items: Item[], keyOf: (item: Item) => unknown) =>
  worstFirst.find((key) => items.some((item) => keyOf(item) === key));
const onePer = <Item>(items: Item[], keyOf: (item: Item) => string) => [
  ...new Map(items.map((item) => [keyOf(item), item])).values(),
];
/** The largest group first, and then by name. */
const largestFirst = <Item>(items: Item[], keyOf: (item: Item) => string) =>
  [...groupBy(items, keyOf)].sort(([a, ofA], [b, ofB]) => ofB.length - ofA.length || (a < b ? -1 : 1));

export function countAll(collected: Collected[], period: { since: number; until: number }, unread: Unread[]) {
  const pulls = collected.flatMap(pullsIn);
  const reviews = pulls.flatMap((pull) => pull.reviews);
  const findings = reviews.flatMap((review) => review.findings);
  const pullsByRepository = groupBy(pulls, ({ repository }) => repository);
  const waivers = pulls.flatMap((pull) => pull.waivers);
  return {
    schema: 1,
    since: new Date(period.since).toISOString(),
    until: new Date(period.until).toISOString(),
    pullRequests: {
      total: pulls.length,
      verdicts: countsOf(PULL_VERDICTS, pulls, ({ verdict }) => verdict),
    },
    plans: totalsOf(reviews.filter(({ kind }) => kind === "plan")),
    implementations: totalsOf(reviews.filter(({ kind }) => kind === "implementation")),
    ...resultsOf(reviews),
    rules: largestFirst(findings, ({ rule }) => rule).map(([rule, same]) => ({ rule, ...outcomesOf(same) })),
    waivers: largestFirst(waivers, ({ by }) => by).map(([by, same]) => ({
      by,
      ...countsOf(WAIVER_KINDS, same, ({ how }) => how),
    })),
    repositories: collected.map(({ repository }) => {
      const own = pullsByRepository.get(repository) ?? [];
      const ownReviews = own.flatMap((pull) => pull.reviews);
      const plans = ownReviews.filter(({ kind }) => kind === "plan").length;
      return { repository, pullRequests: own.length, plans, ...resultsOf(ownReviews) };
    }),
    reviews: reviews.map(({ findings, usages, ...review }) => ({
      ...review,
      findings: outcomesOf(findings),
      spend: spendOf([{ usages }]),
    })),
    partial: reviews.filter(({ partial }) => partial).length,
    notCounted: {
      earlier: sum(collected.map(({ earlier }) => earlier)),
      otherAuthors: largestFirst(
        collected.flatMap(({ otherAuthors }) => otherAuthors),
        (author) => author,
      ).map(([author, same]) => ({ author, comments: same.length })),
    },
    unread: [...unread, ...collected.flatMap((found) => found.unread)],
  };
}

/** Groups the comments by pull request, since each job has a comment of its own. */
function pullsIn({ repository, comments }: Collected) {
  return [...groupBy(comments, ({ pull }) => pull)].map(([pull, own]) => {
    const byPlan = groupBy(
      own.flatMap(({ reviews }) => reviews),
      ({ kind, path }) => `${kind} ${path}`,
    );
    return {
      repository,
      verdict: worstOf(PULL_VERDICTS, own, ({ verdict }) => verdict),
      reviews: [...byPlan.values()].map((same) => joinJobs(repository, pull, same)),
      waivers: onePer(
        own.flatMap(({ waivers }) => waivers),
        ({ by, how, subject }) => `${by} ${how} ${subject}`,
      ),
    };
  });
}

/** A plan that several jobs reviewed counts once, with the cost of all of them. */
function joinJobs(repository: string, pull: number, same: CountedReview[]) {
  const [{ kind, path }] = same as [CountedReview];
  const partial = same.some(({ isPartial }) => isPartial);
  const first = worstOf(VERDICTS, same, ({ firstVerdict }) => firstVerdict);
  const latest = worstOf(LATEST_VERDICTS, same, (it) => (it.isRemoved ? "REMOVED" : it.verdict));
  return {
    ...{ repository, pull, kind, plan: path },
    firstVerdict: first ?? (partial ? ("unknown" as const) : "INCOMPLETE"),
    verdict: latest ?? "INCOMPLETE",
    wasNoGo: same.some(({ wasNoGo }) => wasNoGo),
    rounds: Math.max(...same.map(({ rounds }) => rounds)),
    partial,
    findings: onePer(
      same.flatMap(({ findings, isRemoved }) =>
        findings.map((it) => ({
          ...it,
          outcome: isRemoved && it.outcome === "open" ? "removed" : it.outcome,
        })),
      ),
      ({ id }) => id,
    ),
    usages: same.flatMap(({ spent }) => (spent?.turns ? spent : [])),
  };
}

function totalsOf(reviews: Reviewed[]) {
  const rounds = reviews.map((review) => review.rounds);
  const stopped = reviews.filter(({ wasNoGo }) => wasNoGo);
  return {
    reviewed: reviews.length,
    firstVerdicts: countsOf([...VERDICTS, "unknown"], reviews, ({ firstVerdict }) => firstVerdict),
    verdicts: countsOf(LATEST_VERDICTS, reviews, ({ verdict }) => verdict),
    wereNoGo: stopped.length,
    passedAfterNoGo: stopped.filter(({ verdict }) => verdict.startsWith("GO")).length,
    rounds: sum(rounds),
    mostRounds: rounds.reduce((most, amount) => Math.max(most, amount), 0),
    ...resultsOf(reviews),
  };
}

function resultsOf(reviews: Reviewed[]) {
  const findings = reviews.flatMap((review) => review.findings);
  return {
    findings: outcomesOf(findings),
    seriousFindings: outcomesOf(findings.filter(({ severity }) => severity !== "MINOR")),
    spend: spendOf(reviews),
  };
}

function outcomesOf(findings: { outcome: string }[]) {
  const keyOf = ({ outcome }: { outcome: string }) => (outcome === "put-off" ? "putOff" : outcome);
  const keys = ["fixed", "dismissed", "refuted", "exempted", "putOff", "removed", "open"] as const;
  return { total: findings.length, ...countsOf(keys, findings, keyOf) };
}

/** A review has a price only if all of its requests do. An unpriced review adds its tokens, but no cost. */
function spendOf(reviews: { usages: Usage[] }[]) {
  const paid = reviews.filter(({ usages }) => usages.length > 0).map(({ usages }) => totalUsage(usages));
  const priced = paid.filter(({ cost }) => cost !== undefined);
  const { inputTokens, cachedTokens, outputTokens } = totalUsage(paid);
  const cost = totalUsage(priced).cost ?? 0;
  return {
    ...{ cost, priced: priced.length, unpriced: paid.length - priced.length },
    ...{ inputTokens, cachedTokens, outputTokens },
  };
}
