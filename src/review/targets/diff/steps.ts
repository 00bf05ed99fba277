import { isClaimed } from "../../../change/implementation/claims.ts";
import type { TracedStep } from "../../../facts/diff/step.ts";
import { planTextAt } from "../../../plan/plan.ts";
import { clip } from "../../../util/text.ts";
import { type Finding, findingId, isGap, isOpen, isWorse, STEP_NOT_DONE } from "../../../verdict/finding.ts";
import { FACTS } from "../../../verdict/result.ts";
import type { Ruled } from "../../roles/verifier.ts";
import type { Subject } from "./input.ts";

/** Findings of steps that lack their behaviour. They follow the rulings on the steps, not the rechecker. */

/** The claim is part of it, so that dismissing the remark on an unclaimed step clears no later blocker. */
export function gapIdOf(traced: TracedStep, { job, facts }: Subject): string {
  const namesakes = facts.steps.filter(({ step }) => step.title === traced.step.title);
  return findingId(
    STEP_NOT_DONE,
    `${job.path} ${traced.step.title} ${namesakes.indexOf(traced)} ${isClaimed(traced.claim)}`,
  );
}

/** Closes those whose step has been withdrawn, which needs no model. */
export function withoutWithdrawn(findings: Finding[], subject: Subject): Finding[] {
  const current = subject.facts.steps.filter(({ status }) => status !== "not-in-this-change");
  const ids = new Set(current.map((traced) => gapIdOf(traced, subject)));
  const recheck = {
    reviewer: FACTS,
    reason: "The step, or what the change claims of it, is no longer the same",
    evidence: [],
  };
  return findings.map((finding) =>
    isGap(finding) && isOpen(finding) && !ids.has(finding.id)
      ? { ...finding, status: "fixed", recheck }
      : finding,
  );
}

/** A gap closes only on a ruling with evidence that the step is done. */
export function gapsAfter(
  rulings: Map<TracedStep, Ruled>,
  earlier: Finding[],
  subject: Subject,
  hasChanged: (step: TracedStep) => boolean,
): Finding[] {
  const gaps = new Map(earlier.map((finding) => [finding.id, finding]));
  for (const [traced, { status, severity, ...grounds }] of rulings) {
    const id = gapIdOf(traced, subject);
    const old = gaps.get(id);
    if (status === "unverifiable") continue;
    if (!severity) {
      if (old && isOpen(old)) gaps.set(id, { ...old, status: "fixed", recheck: grounds });
      continue;
    }
    const { step, claim } = traced;
    const title = `Step ${step.id} is ${status === "missing" ? "not done" : "only partly done"}: ${clip(step.title, 100)}`;
    const weight = isClaimed(claim) ? severity : "MINOR";
    // What a maintainer or the refuter has settled is opened again only by a change to the step's own files.
    if (old?.status === "dismissed" && !(hasChanged(traced) && isWorse(weight, old.severity))) continue;
    if (old?.status === "open" && old.refutation?.ruling === "lowered" && !hasChanged(traced)) continue;
    gaps.set(id, {
      id,
      severity: weight,
      status: "open",
      rule: STEP_NOT_DONE,
      line: step.start,
      planText: planTextAt(subject.plan.lines, step.start),
      step: step.id,
      title,
      consequence: grounds.reason || undefined,
      fix:
        claim === "ticked"
          ? "Finish the step, or untick it."
          : `Finish the step. If it belongs to a later change, claim only the others, as in \`Plan: ${subject.job.path} (steps 1-2)\`.`,
      evidence: grounds.evidence,
      reviewer: grounds.reviewer,
      role: "verifier",
    });
  }
  return [...gaps.values()];
}
