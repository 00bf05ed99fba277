import type { TracedStep } from "../../facts/diff/step.ts";
import { stepAt } from "../../plan/plan.ts";
import type { FileChange } from "../../repo/history.ts";
import { distinct, type Finding, isGap, isOpen } from "../../verdict/finding.ts";
import type { StepRuling } from "../../verdict/result.ts";
import type { Seat } from "../team.ts";
import { carryOver, describePast, type Past, rechecked } from "../continuity.ts";
import { mergeFindings } from "../../ledger/matching.ts";
import type { Opinion } from "../run.ts";
import type { Assignment } from "../session/run-role.ts";
import { type Recheck, recheck } from "../roles/rechecker.ts";
import { refuteBlockers } from "../roles/refuter.ts";
import { gapIdOf, gapsAfter } from "../targets/diff/steps.ts";
import type { Owed } from "./owed.ts";
import type { Division } from "../targets/diff/parts.ts";
import { PLAN_FINDING_PROMPTS } from "./prompts.ts";
import { readParts } from "../targets/diff/read.ts";
import type { Subject } from "../targets/diff/input.ts";

export interface Work extends Owed {
  division: Division;
  past: Past;
  /** The rulings of earlier runs that still stand. */
  kept: Map<TracedStep, StepRuling>;
  hasChanged: (step: TracedStep) => boolean;
}

export interface Round extends Opinion {
  rulings: Map<TracedStep, StepRuling>;
  unread: Set<FileChange>;
  planRechecks?: Map<string, Recheck>;
}

/** Runs the roles on a diff. The refuter comes last, so that it tests only what could still block. */
export async function runRound(
  subject: Subject,
  { readers, refuter }: { readers: Seat[]; refuter: Seat },
  assignment: Assignment,
  { division, past, kept, hasChanged, ownFindings, planFindings }: Work,
): Promise<Round> {
  const recheckAll = (findings: Finding[], prompts = assignment.prompts) =>
    findings.length > 0
      ? recheck({ ...refuter, role: "rechecker" }, findings, { ...assignment, prompts })
      : undefined;
  const withoutGaps = (findings: Finding[]) => findings.filter((finding) => !isGap(finding));
  const pastDefects = { ...past, findings: withoutGaps(past.findings), refuted: withoutGaps(past.refuted) };
  const earlier = {
    handed: {
      ...describePast(pastDefects),
      "open findings on the plan": subject.planFindings
        .map(({ line, title }) => `- line ${line}: ${title}`)
        .join("\n"),
    },
    ids: new Set([...pastDefects.findings, ...pastDefects.refuted].map(({ id }) => id)),
  };
  const [read, own, ofPlan] = await Promise.all([
    readParts(readers, division, assignment, earlier),
    recheckAll(ownFindings),
    recheckAll(planFindings, PLAN_FINDING_PROMPTS),
  ]);

  const place = (finding: Finding): Finding => ({
    ...finding,
    step: stepAt(subject.plan, finding.line)?.id,
    subject: finding.evidence.find((item) => item.kind === "quote")?.path,
  });
  const proposed = mergeFindings(read.proposals.map((findings) => findings.map(place)));
  const gaps = gapsAfter(
    read.rulings,
    past.findings.filter(isGap).map((gap) => rechecked(gap)),
    subject,
    hasChanged,
  );
  const tested = await refuteBlockers(
    refuter,
    [...gaps, ...(await carryOver(proposed, pastDefects, own?.rechecks ?? new Map()))],
    assignment,
  );

  // A finding that was neither confirmed nor closed must be put to the verifier again.
  const isOpenGap = (traced: TracedStep) =>
    tested.findings.some((finding) => finding.id === gapIdOf(traced, subject) && isOpen(finding));
  const unsettled = [...read.rulings]
    .filter(([traced, { status }]) => status === "unverifiable" && isOpenGap(traced))
    .map(([traced]) => traced);
  const reason = `it did not show whether step ${unsettled.map(({ step }) => step.id).join(", ")} is still lacking. Run it again`;
  const coverage = read.coverage.map((entry) =>
    unsettled.length > 0 && entry.role === "verifier" && entry.finished
      ? { ...entry, finished: false, reason }
      : entry,
  );
  const rulings = new Map(
    [...kept, ...read.rulings]
      .filter(([traced]) => !unsettled.includes(traced))
      .map(([traced, ruling]): [TracedStep, StepRuling] => {
        const { refutation } = tested.refuted.find(({ id }) => id === gapIdOf(traced, subject)) ?? {};
        if (!refutation)
          return [
            traced,
            {
              status: ruling.status,
              reviewer: ruling.reviewer,
              reason: ruling.reason,
              evidence: ruling.evidence,
            },
          ];
        const { reviewer, reason, evidence } = refutation;
        const quotes = evidence.filter(({ kind }) => kind !== "plan");
        return [
          traced,
          {
            status: "unverifiable",
            reviewer,
            reason: `The refuter denies that it is ${ruling.status}: ${reason}`,
            evidence: quotes,
          },
        ];
      }),
  );
  const rejudged = new Set([...read.rulings.keys()].map((traced) => gapIdOf(traced, subject)));
  const stillRefuted = past.refuted.filter(({ id }) => !past.inDoubt.has(id) && !rejudged.has(id));
  return {
    rulings,
    unread: read.unread,
    planRechecks: ofPlan?.rechecks,
    coverage: [...coverage, ...[own, ofPlan].flatMap((work) => work?.coverage ?? []), ...tested.coverage],
    findings: tested.findings,
    dropped: read.dropped,
    refuted: distinct([...tested.refuted, ...stillRefuted]).filter(
      ({ id }) => !tested.findings.some((finding) => finding.id === id && isOpen(finding)),
    ),
  };
}
