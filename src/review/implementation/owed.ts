import { meaningfulLines } from "../../plan/edits.ts";
import type { Budget } from "../../config/schema.ts";
import type { TracedStep } from "../../facts/diff/step.ts";
import { stepAt } from "../../plan/plan.ts";
import type { FileChange } from "../../repo/history.ts";
import { digest, withoutSpace } from "../../util/text.ts";
import { type Finding, isGap, isOpen } from "../../verdict/finding.ts";
import type { Reading } from "../../ledger/ledger.ts";
import type { StepRuling } from "../../verdict/result.ts";
import { type Seat, voiceOf } from "../team.ts";
import { isInQuestion, type Recalled } from "../recall.ts";
import type { Memory } from "../targets/diff/progress.ts";
import { DIFF_PROMPTS, PLAN_FINDING_PROMPTS } from "./prompts.ts";
import type { Subject } from "../targets/diff/input.ts";

/** What the models have yet to do. Each list may be empty. */
export interface Owed {
  steps: TracedStep[];
  files: FileChange[];
  /** Earlier findings on the code, and on the plan, that are to be rechecked. */
  ownFindings: Finding[];
  planFindings: Finding[];
  untested: Finding[];
}

/** A digest of what bears on every step: the models, the prompts, the budget, and the plan's goals and constraints. */
export function setupOf(seats: Seat[], { plan, facts }: Subject, budget: Budget): string {
  const steps = facts.steps.map(({ step }) => step);
  const frame = meaningfulLines(plan.lines.join("\n")).filter((_, index) => !stepAt({ steps }, index + 1));
  return digest(
    JSON.stringify([
      seats.map(voiceOf),
      DIFF_PROMPTS,
      PLAN_FINDING_PROMPTS,
      budget,
      withoutSpace(frame.join("")),
    ]),
  );
}

/** `rechecked` is the last recheck, if it was of this very code. */
export function owedOn(
  subject: Subject,
  memory: Memory,
  kept: Map<TracedStep, StepRuling>,
  { findings, inDoubt }: Recalled,
  rechecked: Reading["rechecked"],
): Owed {
  return {
    steps: subject.facts.steps.filter(
      (traced) => traced.status !== "not-in-this-change" && !kept.has(traced),
    ),
    files: subject.files.filter((file) => !memory.hasRead(file)),
    ownFindings: rechecked
      ? []
      : findings.filter((finding) => !isGap(finding) && isInQuestion(finding, inDoubt)),
    planFindings: subject.planFindings.filter(({ id }) => !rechecked?.ids.includes(id)),
    untested: findings.filter((finding) => isOpen(finding) && finding.refutation?.ruling === "untested"),
  };
}

/** Whether an open finding has lost evidence, as it can by a change outside the diff. */
export function isShaken({ findings }: Recalled, { record }: Subject): boolean {
  const amountBefore = (id: string) =>
    record?.findings.find((finding) => finding.id === id)?.evidence.length ?? 0;
  return findings.some((finding) => isOpen(finding) && finding.evidence.length < amountBefore(finding.id));
}
