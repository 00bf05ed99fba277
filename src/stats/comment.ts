// What one of our comments says of its pull request.
import { decodeLedger } from "../ledger/encoding.ts";
import { pathsOf } from "../ledger/ledger.ts";
import type { Ledger, Tally } from "../ledger/schema.ts";
import { type CountedFinding, findingsOf, recordAt, talliesOf } from "../ledger/tally.ts";
import { NO_PLAN, VERDICTS } from "../verdict/constants.ts";
import type { Usage } from "../verdict/schema.ts";

/** Every release starts its report so. Earlier ledgers have no verdict, and none has who set the skip label. */
const HEADLINE = /^### plangate: (?:(no verdict yet)|SKIPPED — (\S+) set the label|([A-Z-]+))/m;

export const PULL_VERDICTS = [...VERDICTS, "SKIPPED"] as const;
export const WAIVER_KINDS = ["dismissed", "exempted", "overridden", "skipped", "accepted"] as const;

export interface CountedReview extends Omit<Tally, "findings"> {
  findings: CountedFinding[];
  spent?: Usage;
}

export interface CountedWaiver {
  by: string;
  how: (typeof WAIVER_KINDS)[number];
  /** What it is for. Several jobs of one pull request store the same waiver. */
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
  return talliesOf(ledger).map((tally) => {
    const record = recordAt(ledger, tally.kind, tally.path);
    const folder = ledger.plans.find(({ path }) => path === tally.path)?.folder;
    return {
      ...tally,
      path: folder ?? tally.path,
      findings: findingsOf(tally, record),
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
    // No review knows an unbound dismissal's ids, so it waives nothing.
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
