// The sentences and tables that the text and the Markdown share. They hold untrusted text, and each format escapes it.
import { groupBy } from "../util/collections.ts";
import { clip, count, formatNumber, truncated } from "../util/text.ts";
import { VERDICTS } from "../verdict/constants.ts";
import { WAIVER_KINDS } from "./comment.ts";
import { LATEST_VERDICTS, type Outcomes, type Stats, type Totals } from "./count.ts";

/** Only tables are cut to this length. The JSON has every row. */
const MAX_ROWS = 15;
const MAX_NAMED = 10;
const COSTLIEST = 5;

export const OUTCOME_LABELS = [
  ["fixed", "Fixed"],
  ["dismissed", "Dismissed"],
  ["refuted", "Refuted"],
  ["exempted", "Exempted"],
  ["putOff", "Put off"],
  ["removed", "Removed"],
  ["open", "Open"],
] as const;

/** Only the first cell of a row, its name, can be untrusted text. */
export interface Table {
  title: string;
  header: string[];
  rows: string[][];
  /** The first column holds rules, logins or paths. */
  hasNames?: boolean;
  /** How many rows are left out. */
  more?: number;
}

const dollars = (amount: number) =>
  amount > 0 && amount < 0.005
    ? "under $0.01"
    : amount.toLocaleString("en-US", { style: "currency", currency: "USD" });
const share = (part: number, whole: number) => `${Math.round((100 * part) / whole)}%`;
const tokensOf = ({ inputTokens, outputTokens }: Stats["spend"]) => inputTokens + outputTokens;
const costOf = ({ cost, priced, unpriced }: Stats["spend"]) =>
  unpriced === 0 ? dollars(cost) : priced === 0 ? "unknown" : `over ${dollars(cost)}`;
const meanOf = ({ cost, priced }: Stats["spend"]) => (priced > 0 ? dollars(cost / priced) : "-");
const listed = (names: string[]) => truncated(names, MAX_NAMED, (more) => `and ${more} more`).join(", ");

export function titleOf({ since, until, repositories }: Stats): string {
  const lastDay = new Date(Date.parse(until) - 1).toISOString().slice(0, 10);
  const [only, other] = repositories;
  const where = only && !other ? only.repository : `${formatNumber(repositories.length)} repositories`;
  return `plangate in ${where}, ${since.slice(0, 10)} to ${lastDay}`;
}

/** What was reviewed, what came of it, and what that cost. */
export function headlinesOf(stats: Stats): string[] {
  const { pullRequests, plans, implementations, seriousFindings: serious, unread } = stats;
  const caveat = [
    unread.length > 0 && "Not everything could be read, so these figures leave some out. See below.",
    stats.notCounted.otherAuthors.length > 0 &&
      "Other logins' comments have plangate's marker, and were not counted. See below.",
    stats.partial > 0 && "Some comments lack detail, so some counts are lower bounds. See below.",
  ].filter((note) => typeof note === "string");
  if (pullRequests.total === 0) return ["No review was counted.", ...caveat];
  const code =
    implementations.reviewed > 0 ? ` and ${count(implementations.reviewed, "implementation")}` : "";
  const stopped =
    plans.wereNoGo > 0
      ? ` ${count(plans.wereNoGo, "plan")} (${share(plans.wereNoGo, plans.reviewed)}) got a NO-GO, and ${formatNumber(plans.passedAfterNoGo)} of those passed after a fix or a dismissal.`
      : "";
  const ofSerious = (amount: number) => `${formatNumber(amount)} (${share(amount, serious.total)})`;
  return [
    `It reviewed ${count(plans.reviewed, "plan")}${code} in ${count(pullRequests.total, "pull request")}.${stopped}`,
    serious.total > 0
      ? `It raised ${count(serious.total, "serious finding")} (BLOCKER or MAJOR). People fixed ${ofSerious(serious.fixed)} and dismissed ${ofSerious(serious.dismissed)}.`
      : "It raised no serious finding (BLOCKER or MAJOR).",
    describeSpend(stats),
    ...caveat,
  ];
}

function describeSpend({ spend, plans, seriousFindings: { fixed }, partial }: Stats): string {
  const { cost, priced, unpriced } = spend;
  if (priced + unpriced === 0) return "The comments record no use of a model.";
  if (priced === 0) return `The models used ${count(tokensOf(spend), "token")}, whose price is not known.`;
  const rest =
    unpriced > 0
      ? `, apart from ${count(unpriced, "review")} whose price is not known`
      : fixed > 0
        ? `, or ${partial > 0 ? "at most " : ""}${dollars(cost / fixed)} for each serious finding fixed`
        : "";
  const mean = plans.spend.priced > 0 ? ` A plan's review by a model averaged ${meanOf(plans.spend)}.` : "";
  return `The models cost about ${dollars(cost)}${rest}.${mean}`;
}

export function tablesOf(stats: Stats): Table[] {
  const outcomes = (counts: Outcomes) =>
    [counts.total, ...OUTCOME_LABELS.map(([key]) => counts[key])].map(formatNumber);
  const named = (title: string, header: string[], rows: string[][]): Table => ({
    ...{ title, header, hasNames: true },
    rows: rows.slice(0, MAX_ROWS).map(([name = "", ...cells]) => [clip(name, 80), ...cells]),
    more: Math.max(0, rows.length - MAX_ROWS),
  });
  const active = stats.repositories.filter(({ pullRequests }) => pullRequests > 0);
  const verdicts = Object.entries(stats.pullRequests.verdicts).filter(([, amount]) => amount > 0);
  return [
    reviewsTable(stats),
    {
      title: "Pull requests",
      header: ["Latest verdict", "Pull requests"],
      rows: verdicts.map(([verdict, amount]) => [verdict, formatNumber(amount)]),
    },
    named(
      "Findings of any severity",
      ["Rule", "Raised", ...OUTCOME_LABELS.map(([, label]) => label)],
      stats.rules.map((row) => [row.rule, ...outcomes(row)]),
    ),
    named(
      "Waivers",
      ["By", "Dismissals", "Exemptions", "Overrides", "Skips", "Acceptances"],
      stats.waivers.map((row) => [row.by, ...WAIVER_KINDS.map((kind) => formatNumber(row[kind]))]),
    ),
    named(
      "Repositories",
      ["Repository", "Pull requests", "Plans", "Serious findings", "Fixed", "Dismissed", "Cost"],
      (stats.repositories.length > 1 ? active : [])
        .sort((a, b) => b.pullRequests - a.pullRequests)
        .map(({ repository, pullRequests, plans, seriousFindings: { total, fixed, dismissed }, spend }) => [
          repository,
          ...[pullRequests, plans, total, fixed, dismissed].map(formatNumber),
          costOf(spend),
        ]),
    ),
    named(
      "The costliest reviews",
      ["Review", "Rounds", "Fixed", "Tokens", "Cost"],
      stats.reviews
        .filter(({ spend }) => tokensOf(spend) > 0)
        .sort((a, b) => b.spend.cost - a.spend.cost || tokensOf(b.spend) - tokensOf(a.spend))
        .slice(0, COSTLIEST)
        .map(({ repository, pull, kind, plan, rounds, findings, spend }) => [
          `${repository}#${pull} ${kind === "plan" ? "" : "code for "}${plan}`,
          ...[rounds, findings.fixed, tokensOf(spend)].map(formatNumber),
          costOf(spend),
        ]),
    ),
  ].filter(({ rows }) => rows.length > 0);
}

function reviewsTable({ plans, implementations }: Stats): Table {
  const columns = [["Plans", plans] as const, ["Implementations", implementations] as const].filter(
    ([, { reviewed }]) => reviewed > 0,
  );
  const row = (label: string, cell: (totals: Totals) => string | number) => [
    label,
    ...columns
      .map(([, totals]) => cell(totals))
      .map((it) => (typeof it === "number" ? formatNumber(it) : it)),
  ];
  const rows = [
    row("Reviewed", ({ reviewed }) => reviewed),
    ...[...VERDICTS, "unknown" as const].map((verdict) =>
      row(`First verdict ${verdict}`, ({ firstVerdicts }) => firstVerdicts[verdict]),
    ),
    ...LATEST_VERDICTS.map((verdict) =>
      row(`Latest verdict ${verdict}`, ({ verdicts }) => verdicts[verdict]),
    ),
    row("Rounds on average", ({ rounds, reviewed }) => (rounds / reviewed).toFixed(1)),
    row("Rounds at most", ({ mostRounds }) => mostRounds),
    row("Reviewed by a model", ({ spend }) => spend.priced + spend.unpriced),
    row("Their tokens on average", ({ spend }) =>
      Math.round(tokensOf(spend) / (spend.priced + spend.unpriced || 1)),
    ),
    row("Their cost on average, if known", ({ spend }) => meanOf(spend)),
  ];
  return {
    title: "Reviews",
    header: ["", ...columns.map(([name]) => name)],
    rows: rows.filter(([, ...cells]) => cells.some((cell) => cell !== "0" && cell !== "-")),
  };
}

/** What the figures leave out. */
export function notesOf({ partial, notCounted: { earlier, otherAuthors }, unread }: Stats): string[] {
  const others = otherAuthors.reduce((total, { comments }) => total + comments, 0);
  const byReason = groupBy(unread, ({ reason }) => reason);
  return [
    ...[...byReason].map(([reason, same]) => {
      const names = same.map(
        ({ repository, pull }) => `\`${repository}${pull === undefined ? "" : `#${pull}`}\``,
      );
      return `Unread: ${listed(names)}: ${reason}.`;
    }),
    others > 0 &&
      `Not counted: ${count(others, "comment")} with plangate's marker by ${listed(otherAuthors.map(({ author, comments }) => `\`${author}\` (${comments})`))}. If plangate writes under such a login, add \`--author LOGIN\`.`,
    earlier > 0 &&
      `Not counted: ${count(earlier, "comment")} that plangate began before the period and has rewritten since.`,
    partial > 0 &&
      `For ${count(partial, "review")}, the comment is an earlier release's or had to leave detail out. So rounds, NO-GOs and findings are lower bounds.`,
  ].filter((note) => typeof note === "string");
}
