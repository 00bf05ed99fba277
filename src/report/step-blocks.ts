import { clip, count, truncated } from "../util/text.ts";
import { FACTS } from "../verdict/constants.ts";
import type { StepReport } from "../verdict/schema.ts";
import { code, inline, table } from "./escape.ts";
import type { FindingBlocks } from "./finding-blocks.ts";
import { describeNoneVerified, describeProgress, describeShares, describeStatus } from "./step-wording.ts";

const MAX_LISTED = 10;
const MAX_ROWS = 150;
/** A longer table would not fit in a comment with its links. */
const MAX_LINKED = 30;

const atMost = (rows: string[], most: number, noun: string) =>
  truncated(rows, most, (amount) => `and ${count(amount, `more ${noun}`)}`);
const bullets = (rows: string[]) => rows.map((row) => `- ${row}`).join("\n");

/** An implementation's progress, then the steps, plan changes and files that need attention. */
export function progressBlocks(blocks: FindingBlocks): string[] {
  const { plan, steps = [], planChanges = [], unplanned = [], advisory, amendment } = blocks.review;
  if (steps.length === 0) return [];
  const isByName = steps.every(({ reviewer }) => reviewer === FACTS);
  const problems = ["missing", "partial", "deviated"]
    .flatMap((status) => steps.filter((step) => step.status === status))
    .map(
      (step) => `**${step.status}**, ${nameOf(step, blocks)}: ${inline(step.title)} — ${inline(step.reason)}`,
    );
  const changes = planChanges.map(
    ({ change, id, title }) => `**${change}**, step ${inline(id)}: ${inline(title)}`,
  );
  const files = unplanned.map((path) => code(clip(path, 200)));
  const heading = `**The code for ${code(plan)}: ${describeProgress(steps)}**${advisory ? " (advisory)" : ""}${isByName ? ", going by file and symbol names alone" : ""}`;
  const result = [
    [heading, inline(describeShares(steps)), bullets(atMost(problems, MAX_LISTED, "step"))]
      .filter(Boolean)
      .join("\n\n"),
    ...describeNoneVerified(steps),
  ];
  if (changes.length > 0 && !amendment)
    result.push(
      `The plan has changed since its first version:\n\n${bullets(atMost(changes, 2 * MAX_LISTED, "step"))}`,
    );
  if (files.length > 0)
    result.push(`Changed, but not in the plan: ${atMost(files, MAX_LISTED, "file").join(", ")}`);
  return result;
}

export function stepTable(blocks: FindingBlocks): string[] {
  const { plan, steps = [] } = blocks.review;
  if (steps.length === 0) return [];
  const isLong = steps.length > MAX_LINKED;
  const rows = steps.map((step) => {
    const why = inline(clip(step.reason, isLong ? 60 : 400)) + blocks.quotedSources(step, isLong ? 0 : 2);
    const name = isLong ? inline(step.id) : nameOf(step, blocks);
    return [`${name}: ${inline(step.title)}`, describeStatus(step), why];
  });
  const rest = (more: number) => [`and ${count(more, "more step")}`, "", ""];
  return [table([code(plan), "Status", "Why"], truncated(rows, MAX_ROWS, rest))];
}

function nameOf({ id, line }: StepReport, blocks: FindingBlocks): string {
  return blocks.inPlan({ line }, `step ${inline(id)}`);
}
