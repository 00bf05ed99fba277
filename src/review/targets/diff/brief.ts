import { isClaimed } from "../../../change/implementation/claims.ts";
import type { CheckedStep } from "../../../facts/diff/step.ts";
import type { FileChange } from "../../../repo/history.ts";
import { clip, truncated } from "../../../util/text.ts";
import { describeChange } from "../../tools/diff.ts";
import type { DiffInput } from "./input.ts";

const MAX_LISTED = 150;
const NO_CODE =
  "It has no code. It ticks or archives the plan, and so says that earlier changes did these steps.";
const AMENDED = "The plan was amended, and a maintainer has accepted the text that you are given.";

function section(title: string, rows: string[]): string[] {
  const items = rows.map((row) => `- ${row}`);
  const shown = truncated(items, MAX_LISTED, (amount) => `(and ${amount} more)`);
  return rows.length > 0 ? [[`## ${title}`, ...shown].join("\n")] : [];
}

/** Describes the change for every role. The text of a `Plan:` line is not passed on, only the steps that it claims. */
export function diffBrief({ job, facts, unplanned, plan, files }: DiffInput): string {
  const unnamed = new Set(unplanned);
  const toRead = new Set(files);
  const remarkOn = (file: FileChange) => {
    if (unnamed.has(file.path)) return ", which the plan does not name";
    return toRead.has(file) ? "" : ", which you need not read";
  };
  const ids = (isWanted: (step: CheckedStep) => boolean) =>
    facts.steps
      .filter(isWanted)
      .map(({ step }) => step.id)
      .join(", ") || "none";
  const isOutside = ({ status }: CheckedStep) => status === "not-in-this-change";
  const stepLines = facts.steps.map(({ step }) => `${step.id}: ${step.start}-${step.end}`);
  const changedFiles = facts.diff.files.map((file) => `${describeChange(file)}${remarkOn(file)}`);
  const reported = facts.findings.map(({ title }) => title);
  return [
    ...section("The change's share of the plan", [
      `Steps that it claims to carry out: ${ids((step) => isClaimed(step.claim) && !isOutside(step))}`,
      `Steps that it may carry out, but does not claim: ${ids((step) => !isClaimed(step.claim) && !isOutside(step))}`,
      `Steps that belong to other changes, earlier or later: ${ids(isOutside)}`,
      ...(job.hasNoCode ? [NO_CODE] : []),
      ...(job.acceptedBy ? [AMENDED] : []),
    ]),
    ...section("The steps' lines", stepLines.length > 1 ? [stepLines.join(", ")] : []),
    ...section("Changed files", changedFiles),
    ...section("The plan's non-goals", plan.nonGoals),
    ...section("Already reported by code", reported),
  ].join("\n\n");
}

export function listSteps(steps: CheckedStep[]): string {
  return steps
    .map(({ step, files, observations, reason }) =>
      [
        `- id "${step.id}", lines ${step.start}-${step.end}: ${step.title}`,
        ...(files.length > 0
          ? [`  Its changed files: ${clip(files.map(({ path }) => path).join(", "), 1000)}`]
          : []),
        ...(observations.some(({ state }) => state !== "done") ? [`  By name alone: ${reason}`] : []),
      ].join("\n"),
    )
    .join("\n");
}
