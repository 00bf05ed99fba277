// Keeps the counts for `plangate stats`. A record has only what the next review needs, so it forgets earlier rounds.
import { groupBy } from "../util/collections.ts";
import { NO_PLAN } from "../verdict/constants.ts";
import { withDuplicatesJoined } from "../verdict/duplicates.ts";
import { isOnPlan, isOpen } from "../verdict/finding.ts";
import type { Coverage, Finding, Review } from "../verdict/schema.ts";
import { verdictOf } from "../verdict/verdict.ts";
import { idsIn, pathsOf } from "./ledger.ts";
import type { FindingGroup, Ledger, ReviewCounts, ReviewRecord } from "./schema.ts";

export type CountedFinding = Omit<FindingGroup, "ids"> & { id: string };

export function recordAt(ledger: Ledger, kind: ReviewCounts["kind"], path: string): ReviewRecord | undefined {
  return (kind === "plan" ? ledger.plans : ledger.implementations)?.find((record) => record.path === path);
}

/** The stored counts. If there are none, as in an earlier release's ledger, they are estimated from the records. */
export function countsIn({ tallies, plans, implementations = [] }: Ledger): ReviewCounts[] {
  return (
    tallies ?? [
      ...plans.map((it) => ({ ...estimate("plan", it, it.lastRun?.coverage), version: it.planDigest })),
      ...implementations
        .filter(({ path }) => path !== NO_PLAN)
        .map((it) => estimate("implementation", it, it.progress?.lastRun.coverage)),
    ]
  );
}

function estimate(
  kind: ReviewCounts["kind"],
  { path, findings, rounds = 0 }: ReviewRecord & { rounds?: number },
  coverage: Coverage[] = [],
): ReviewCounts {
  const verdict = verdictOf({ findings, coverage });
  // A closed BLOCKER was open once, unless an ignore marker covered it from the start.
  const wasNoGo = findings.some(
    ({ severity, closedAs }) => severity === "BLOCKER" && closedAs !== "exempted",
  );
  const least = Math.max(rounds, Number(verdict !== "INCOMPLETE"));
  return { kind, path, rounds: least, verdict, wasNoGo: wasNoGo || rounds > 0, isPartial: true };
}

/** The counted findings, or the record's findings if those were not stored. */
export function findingsOf(counts: ReviewCounts, record: ReviewRecord | undefined): CountedFinding[] {
  const own = counts.findings?.flatMap(({ ids, ...group }) => ids.map((id) => ({ ...group, id })));
  return (own ?? counted(record?.findings ?? [])).filter(({ id }) => !counts.closedElsewhere?.includes(id));
}

/** Failed tests are left out, since it took no review to find them. */
function counted(findings: Finding[]): CountedFinding[] {
  return withDuplicatesJoined({ findings })
    .findings.filter(isOnPlan)
    .map(({ id, rule, severity, status, closedAs, dismissal }) => ({
      ...{ id, rule, severity, outcome: closedAs ?? status },
      by: closedAs === "exempted" ? dismissal?.by : undefined,
    }));
}

interface EndedReview {
  review: Review;
  /** Absent if the plan could not be read. */
  version?: string;
}

/** Adds a run's reviews to the counts. `before` and `after` are the ledger at the run's start and end. */
export function withCounts(before: Ledger, after: Ledger, ended: EndedReview[]): Ledger {
  // Records that exist before this change's first report were copied from another pull request.
  const known = before.reported ? countsIn(before) : (before.tallies ?? []);
  let tallies = known.map((counts): ReviewCounts => ({ ...counts, isRemoved: true }));
  for (const { review, version } of ended) {
    const { kind, plan: path } = review;
    if (path === NO_PLAN) continue;
    const record = recordAt(after, kind, path);
    const paths = [path, ...pathsOf(record).toReversed()];
    const [old] = paths.flatMap((one) => tallies.filter((it) => it.kind === kind && it.path === one));
    const earlier = recordAt(before, kind, old?.path ?? path);
    const start = old ?? firstCounts(review, earlier);
    const next = {
      ...withVerdict(start, { review, version }),
      ...withFindings(start, findingsOf(start, earlier), { review, version }, record),
      isRemoved: undefined,
    };
    tallies = old ? tallies.map((counts) => (counts === old ? next : counts)) : [...tallies, next];
  }
  return { ...after, tallies };
}

function firstCounts({ kind, plan: path, verdict }: Review, record: ReviewRecord | undefined): ReviewCounts {
  // A record copied from another pull request has no `spent`, unlike one that a stopped run left.
  const closed = record && !record.spent ? record.findings.filter((finding) => !isOpen(finding)) : [];
  const closedElsewhere = closed.map(({ id }) => id);
  return { kind, path, rounds: 0, verdict, wasNoGo: false, findings: [], closedElsewhere };
}

function withVerdict(
  old: ReviewCounts,
  { review: { plan: path, verdict }, version }: EndedReview,
): ReviewCounts {
  const counts = { ...old, path, verdict, wasNoGo: old.wasNoGo || verdict === "NO-GO" };
  if (!version || verdict === "INCOMPLETE") return counts;
  if (old.rounds === 0)
    return { ...counts, version, rounds: 1, firstVerdict: old.isPartial ? undefined : verdict };
  // With no stored version, the last round may have been on this same version, so no round is added.
  return { ...counts, version, rounds: old.rounds + Number((old.version ?? version) !== version) };
}

function withFindings(
  old: ReviewCounts,
  known: CountedFinding[],
  { review, version }: EndedReview,
  record: ReviewRecord | undefined,
): Pick<ReviewCounts, "findings" | "closedElsewhere" | "isPartial"> {
  // A review of code also shows findings on its plan, which count where the plan was reviewed.
  const ownIds = idsIn(record ? [record] : []);
  const shown = review.findings.filter(({ id }) => ownIds.has(id));
  const reopened = new Set(shown.filter(isOpen).map(({ id }) => id));
  const elsewhere = old.closedElsewhere?.filter((id) => !reopened.has(id)) ?? [];

  const shownIds = new Set(shown.map(({ id }) => id));
  const refutedIds = new Set(review.refuted.map(({ id }) => id));
  const gone = known
    .filter(({ id }) => !shownIds.has(id))
    .map((it): CountedFinding => (refutedIds.has(it.id) ? { ...it, outcome: "refuted" } : it));
  // A full ledger drops open fact findings. Their outcome is then unknown, so they are not counted.
  const kept = gone.filter(({ outcome }) => !version || outcome !== "open");
  // A dismissed finding does not count as fixed when its line is removed, since it may have been wrong.
  const dismissed = new Set(known.flatMap(({ id, outcome }) => (outcome === "dismissed" ? id : [])));
  const current = counted(shown)
    .filter(({ id }) => !elsewhere.includes(id))
    .map(
      (it): CountedFinding =>
        it.outcome === "fixed" && dismissed.has(it.id) ? { ...it, outcome: "dismissed" } : it,
    );
  return {
    findings: grouped([...current, ...kept]),
    closedElsewhere: elsewhere.length > 0 ? elsewhere : undefined,
    isPartial: old.isPartial || kept.length < gone.length || undefined,
  };
}

function grouped(findings: CountedFinding[]): FindingGroup[] {
  const alike = groupBy(findings, ({ rule, severity, outcome, by }) => [rule, severity, outcome, by].join());
  return [...alike.values()].flatMap((same) =>
    same.slice(0, 1).map(({ id: _, ...group }) => ({ ...group, ids: same.map(({ id }) => id) })),
  );
}
