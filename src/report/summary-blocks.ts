import { nameOf } from "../util/paths.ts";
import { clip, count, truncated } from "../util/text.ts";
import { isOnPlan } from "../verdict/finding.ts";
import type { Finding, Review } from "../verdict/schema.ts";
import { code, inline, table } from "./escape.ts";
import type { FindingBlocks } from "./finding-blocks.ts";
import {
  describeChoices,
  describeFiles,
  describeLastRound,
  describeMigrations,
  describeScope,
  type Style,
} from "./summary-wording.ts";
import { describeMarks } from "./wording.ts";

/** More would push the table off the first screen. */
const MAX_SHOWN_FILES = 8;
const MAX_FILES = 100;
const MAX_ROWS = 8;
const MAX_TITLE = 180;

/** What stands above the table of findings, below it, and among the collapsed parts. `isNamed` if there are other plans too. */
export function summaryBlocks({ plan, summary }: Review, blocks: FindingBlocks, isNamed: boolean) {
  if (!summary) return { above: [], below: [], folded: [] };
  const style: Style = {
    text: inline,
    path: code,
    strong: (text) => `**${text}**`,
    place: (point) =>
      blocks.inPlan(point, point.file ? code(`${nameOf(point.file)}:${point.line}`) : `line ${point.line}`),
  };
  const named = (text: string) => (isNamed ? `${code(plan)}: ${text}` : text);
  const scope = describeScope(summary, style);
  const { create, change } = summary.files;
  const isShort = create.length + change.length <= MAX_SHOWN_FILES;
  const files = describeFiles(summary, style, MAX_FILES);
  const [heading, ...choices] = describeChoices(summary, style);
  return {
    above: [
      ...(scope ? [named(scope)] : []),
      ...describeMigrations(summary, style),
      ...(isShort && files.length > 0 ? [files.join(" ")] : []),
    ],
    below: [
      ...(heading ? [`${named(heading)}\n\n${choices.join("\n")}`] : []),
      ...describeLastRound(summary, style).map(named),
    ],
    folded: isShort ? [] : files.map(named),
  };
}

export function findingsTable(entries: { finding: Finding; review: Review; blocks: FindingBlocks }[]) {
  if (entries.length === 0) return [];
  const isOfOnePlan = entries.every(({ review }) => review.plan === entries[0]?.review.plan);
  const rows = entries.map(({ finding, review, blocks }) => {
    const { severity, title, step, line, id } = finding;
    const plan = isOfOnePlan ? "" : `${code(nameOf(review.plan))} `;
    return [
      `${severity}${review.advisory ? " (advisory)" : ""}`,
      `${inline(clip(title, MAX_TITLE))}${finding.new && review.summary?.sinceLastRound ? describeMarks(finding) : ""}`,
      isOnPlan(finding) ? blocks.inPlan(finding, `${plan}${step ? inline(step) : `line&nbsp;${line}`}`) : "",
      code(id),
    ];
  });
  const rest = (more: number) => ["", `and ${count(more, "more finding")}`, "", ""];
  return [table(["", "Finding", "Step", "Id"], truncated(rows, MAX_ROWS, rest))];
}
