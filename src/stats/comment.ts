// Reads the figures for one pull request from plangate's comment.

import { type CountedFinding, countsIn, findingsOf, recordAt } from "../ledger/counts.ts";
import { decodeLedger } from "../ledger/encoding.ts";
import { pathsOf } from "../ledger/ledger.ts";
import type { Ledger, ReviewCounts } from "../ledger/schema.ts";
import { NO_PLAN, VERDICTS } from "../verdict/constants.ts";
import type { Usage } from "../verdict/schema.ts";

/**
 * Every release starts its report like this. The ledger stores neither the overall verdict nor who set the skip label.
 */
const HEADLINE = /^### plangate: (?:(no verdict yet)|SKIPPED — (\S+) set the label|([A-Z-]+))/m;

export const PULL_VERDICTS = [...VERDICTS, "SKIPPED"] as const;
export const WAIVER_KINDS = ["dismissed", "exempted", "overridden", "skipped", "accepted"] as const;

export interface CountedReview extends Omit<ReviewCounts, "findings"> {
  findings: CountedFinding[];
  spent?: Usage;
}

interface CountedWaiver {
  by: string;
  how: (typeof WAIVER_KINDS)[number];
  /** Identifies the waiver, so that copies from several jobs count once. */
  subject: string;
}

export interface CountedComment {
  verdict: (typeof PULL_VERDICTS)[number];
  reviews: CountedReview[];
  waivers: CountedWaiver[];
}

export function readComment(body: string): CountedComment | { unread: string } {
  const [, isUnderWay, skippedBy, label] = HEADLINE.exec(body) ?? [];
  if (isUnderWay) return { unread: "its review is under way, or was stopped" };
  let ledger: Ledger | undefined;
  try {
    ledger = decodeLedger(body)?.ledger;
  } catch {
    return { unread: "its ledger is from a later release of plangate" };
  }
  if (!ledger) return { unread: "its ledger is missing or damaged" };
  const verdict = skippedBy ? "SKIPPED" : VERDICTS.find((name) => name === label);
  if (!verdict) return { unread: "its headline has no verdict" };

  const reviews = reviewsIn(ledger);
  // The headline is Markdown, in which a login is escaped.
  const by = skippedBy?.replace(/[\\\u2060]/g, "");
  const skips: CountedWaiver[] = by ? [{ by, how: "skipped", subject: "" }] : [];
  return { verdict, reviews, waivers: [...waiversIn(ledger, reviews), ...skips] };
}

function reviewsIn(ledger: Ledger): CountedReview[] {
  return countsIn(ledger).map((counts) => {
    const record = recordAt(ledger, counts.kind, counts.path);
    const folder = ledger.plans.find(({ path }) => path === counts.path)?.folder;
    return {
      ...counts,
      path: folder ?? counts.path,
      findings: findingsOf(counts, record),
      spent: record?.spent,
    };
  });
}

function waiversIn(ledger: Ledger, reviews: CountedReview[]): CountedWaiver[] {
  const { dismissals, overrides, acceptances = [] } = ledger;
  const isFromElsewhere = (id: string, plan = "") =>
    (ledger.tallies?.length === 0 && plan !== NO_PLAN) ||
    ledger.tallies?.some(
      ({ kind, path, closedElsewhere }) =>
        closedElsewhere?.includes(id) && pathsOf(recordAt(ledger, kind, path)).includes(plan),
    );
  const waiver = (how: CountedWaiver["how"], by: string, subject: string) => ({ by, how, subject });
  return [
    // An unbound dismissal matches no finding, so it waives nothing.
    ...dismissals.flatMap(({ ids, by, plan, isUnbound }) =>
      ids.flatMap((id) =>
        isUnbound || isFromElsewhere(id, plan) ? [] : waiver("dismissed", by, `${plan ?? ""} ${id}`),
      ),
    ),
    ...reviews.flatMap(({ path, findings }) =>
      findings.flatMap(({ id, by }) => (by ? waiver("exempted", by, `${path} ${id}`) : [])),
    ),
    ...overrides.map(({ by, head }) => waiver("overridden", by, head)),
    ...acceptances.map(({ by, path }) => waiver("accepted", by, path)),
  ];
}
