import { count } from "../util/text.ts";
import { VERDICTS } from "../verdict/constants.ts";
import { totalUsage } from "../verdict/coverage.ts";
import { isSerious } from "../verdict/finding.ts";
import type { Finding, Result, Review } from "../verdict/schema.ts";
import { type FailOn, gateOf, resultOf } from "../verdict/verdict.ts";
import { oneLine, withoutCommands } from "./escape.ts";
import { findingBlock, type Paint, styleOf } from "./terminal.ts";
import { describeAllUnfinished, describeUsage, isFactsOnly } from "./wording.ts";

/** A row for each plan, then the serious findings. Blocked plans come last, where a terminal still shows them. */
export function renderReplay(
  { reviews, notices = [] }: Result,
  { times, failOn }: { times: Map<string, number>; failOn: FailOn },
  paint: Paint,
): string {
  const rowOf = ({ plan, planCommit = "", verdict }: Review) => {
    const day = new Date(1000 * (times.get(planCommit) ?? 0)).toISOString().slice(0, 10);
    return `${paint("dim", `${day} ${planCommit.slice(0, 7)}`)} ${paint(styleOf(verdict), verdict.padEnd(15))} ${oneLine(plan)}`;
  };
  const leadsOf = ({ laterCommits }: Finding) =>
    laterCommits?.map(
      ({ commit, subject }) =>
        `  ${paint("dim", "Touched later (a lead, not proof):")} ${commit.slice(0, 7)} ${oneLine(subject)}`,
    ) ?? ["  Later commits could not be searched."];
  const blocksOf = (review: Review) => [
    [rowOf(review), ...describeAllUnfinished(review.coverage).map((text) => `  ${oneLine(text)}`)].join("\n"),
    ...review.findings
      .filter(isSerious)
      .map((finding) => [findingBlock(finding, review, paint), ...leadsOf(finding)].join("\n")),
  ];
  const section = (title: string, own: Review[]) =>
    own.length > 0 ? [paint("bold", title), ...own.flatMap(blocksOf)] : [];

  // Under `fail-on: never` this shows what the default setting would have blocked.
  const isBlocked = (review: Review) =>
    gateOf(resultOf([review]), failOn === "never" ? "no-go" : failOn) === "closed";
  const blocked = reviews.filter(isBlocked);
  const others = reviews.filter((review) => review.verdict !== "GO" && !isBlocked(review));
  const blocks = [
    reviews.map(rowOf).join("\n"),
    ...section("Other findings, and plans that were not fully reviewed:", others),
    ...section("Would have been blocked:", blocked),
    [...notices.map(oneLine), paint("bold", summaryOf(reviews, blocked.length))].join("\n"),
  ];
  return withoutCommands(`${blocks.filter(Boolean).join("\n\n")}\n`);
}

function summaryOf(reviews: Review[], blocked: number): string {
  if (reviews.length === 0)
    return "The history has no plan. If yours are elsewhere, set `plans` in the config.";
  const verdicts = VERDICTS.flatMap((verdict) => {
    const amount = reviews.filter((review) => review.verdict === verdict).length;
    return amount > 0 ? `${amount} ${verdict}` : [];
  });
  const usage = totalUsage(reviews.flatMap(({ coverage }) => coverage.map((entry) => entry.usage)));
  const means = reviews.every(isFactsOnly) ? "facts only" : describeUsage(usage);
  return `${blocked} of ${count(reviews.length, "plan")} would have been blocked: ${verdicts.join(", ")} (${means}).`;
}
