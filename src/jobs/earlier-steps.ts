import { isClaimed, isStated, type StepClaim } from "../change/implementation/claims.ts";
import { matchSteps, outlineOfSteps } from "../change/outline.ts";
import type { DiffFacts } from "../facts/diff/check.ts";
import type { CheckedStep } from "../facts/diff/step.ts";
import { closed, reopened } from "../ledger/lifecycle.ts";
import type { ImplementationRecord, StepWithFindings } from "../ledger/schema.ts";
import { type Plan, type Step, stepAt } from "../plan/plan.ts";
import { digestOfFiles } from "../review/targets/diff/changes.ts";
import { FACTS } from "../verdict/constants.ts";
import { isByModel, isOpen, isSerious, isStepFinding, quotedPathsIn } from "../verdict/finding.ts";
import type { Finding, StepReport } from "../verdict/schema.ts";

// A change can stop claiming a step by narrowing its `Plan:` line, unticking the step or editing the plan. If the
// change has not begun the step, it is put off. If the change has half built it, it stays in the review.

/** The steps that have had findings, matched with the steps of the current plan. */
export class EarlierSteps {
  /** Keyed by the step's stored id. `step` is absent if the plan no longer has it. */
  private readonly byOldId: Map<string, StepWithFindings & { step?: Step }>;
  private readonly byStep: Map<Step | undefined, StepWithFindings>;
  private readonly steps: Step[];

  constructor(
    private readonly record: ImplementationRecord | undefined,
    private readonly plan: Plan,
    steps: Iterable<Step>,
    /** Whether a person has accepted this text of the plan, including the removal of any step. */
    private readonly isAccepted: boolean,
  ) {
    this.steps = [...steps];
    const outline = record ? outlineOfSteps(this.steps, plan) : [];
    // An earlier release did not store whether a step was begun, so the next review finds that out.
    const isSeriousIn = (id: string) =>
      record?.findings.some((old) => isSerious(old) && this.stepIdOf(old) === id);
    const stored =
      record?.steps ?? outline.map((step) => ({ ...step, isBegun: isSeriousIn(step.id) || undefined }));
    const pairs = matchSteps(stored, outline);
    const matched = stored.map((old, index) => ({ ...old, step: this.steps[pairs.get(index) ?? -1] }));
    this.byOldId = new Map(matched.map((old) => [old.id, old]));
    this.byStep = new Map(matched.flatMap((old) => (old.step ? [[old.step, old]] : [])));
  }

  isHalfBuilt(step: Step | undefined): boolean {
    return this.byStep.get(step)?.isBegun === true;
  }

  /** Adds the half-built and put-off steps to what the change currently claims. */
  withEarlierClaims(claims: Map<Step, StepClaim>): Map<Step, StepClaim> {
    return new Map(
      [...claims].map(([step, claim]) => {
        const isBegun = this.byStep.get(step)?.isBegun;
        return [step, isClaimed(claim) || isBegun === undefined ? claim : isBegun ? "half-built" : "put-off"];
      }),
    );
  }

  /** The stored findings, with those on steps updated. `ids` maps each step to the id that its finding would get. */
  findings(ids: Map<CheckedStep, string>): Finding[] {
    const stored = this.record?.findings ?? [];
    const current = new Set(ids.values());
    return stored.flatMap((finding): Finding[] => {
      if (!isStepFinding(finding)) return [finding];
      if (current.has(finding.id)) return [finding.closedAs ? reopened(finding) : finding];
      if (!isOpen(finding)) return [finding];
      const old = this.byOldId.get(this.stepIdOf(finding));
      const [checked, id] = [...ids].find(([{ step }]) => step === old?.step) ?? [];
      // The id depends on the step's title and claim, so the finding moves to its new id.
      if (checked && id && (isClaimed(checked.claim) || !isSerious(finding)))
        return stored.some((other) => other.id === id) ? [] : [{ ...finding, id }];
      // If the plan has dropped a half-built step, its finding becomes an ordinary defect, and is rechecked.
      return [old?.isBegun && !this.isAccepted ? { ...finding, rule: "bug" } : closed(finding, "put-off")];
    });
  }

  /** Whether a fact finding has gone only because the change no longer claims its step. */
  isPutOff(finding: Finding, { steps }: DiffFacts): boolean {
    const old = this.byOldId.get(this.stepIdOf(finding));
    const own = old ? steps.filter(({ step }) => step === old.step) : steps;
    const isOutside = own.length === 0 || own.some(({ status }) => status === "not-in-this-change");
    // If the step was removed from the plan, later runs cannot find it, so the finding stays put off.
    return isOutside || (!old && finding.closedAs === "put-off");
  }

  /** Puts off the judged steps that are no longer claimed and not begun, and returns the steps to store. */
  conclude(found: Finding[], reports: StepReport[], { steps, diff }: DiffFacts) {
    const putOff = new Set<string>();
    const toStore = steps.flatMap((checked, index) => {
      const { step, claim, files } = checked;
      const [old, report] = [this.byStep.get(step), reports[index]];
      const own = found.filter((finding) => finding.step === step.id);
      if (!report || (own.length === 0 && !old)) return [];
      const filesDigest = digestOfFiles(files);
      // The stored `isBegun` stays if only the fact check judged a model's open finding, or if the files are unchanged.
      const isUnjudged = report.reviewer === FACTS && own.some((it) => isOpen(it) && isStepFinding(it));
      const isSameWork = old?.isBegun && files.length > 0 && old.filesDigest === filesDigest;
      const isBegun = isUnjudged || isSameWork ? old?.isBegun === true : isBegunIn(report, checked, diff);
      if (isClaimed(claim) && !isStated(claim) && !isBegun) putOff.add(step.id);
      const hadSerious = old?.isBegun !== undefined || (isClaimed(claim) && own.some(isSerious));
      return outlineOfSteps([step], this.plan).map((it) => ({
        ...it,
        ...(hadSerious && { isBegun, filesDigest }),
      }));
    });
    const isOfStep = (finding: Finding) => isStepFinding(finding) || !isByModel(finding);
    const findings = found.map((finding) =>
      isOpen(finding) && isOfStep(finding) && putOff.has(finding.step ?? "")
        ? closed(finding, "put-off")
        : finding,
    );
    // A half-built step that an amendment dropped is remembered, in case the plan gets it back.
    const dropped = [...this.byOldId.values()].flatMap(({ step, ...old }) =>
      this.isAccepted && old.isBegun && !step ? old : [],
    );
    return { findings, toStore: [...dropped, ...toStore] };
  }

  /** An earlier release stored no step with a fact finding, so the step is found from its line. */
  private stepIdOf({ step, line }: Finding): string {
    return step ?? (this.record?.steps ? undefined : stepAt({ steps: this.steps }, line)?.id) ?? "";
  }
}

/** Whether this change has some of a step's work. A partial step may be an earlier change's work. */
function isBegunIn(
  { status, evidence }: StepReport,
  { files, observations }: CheckedStep,
  diff: DiffFacts["diff"],
) {
  if (status === "missing" || status === "not-in-this-change") return false;
  const quoted = quotedPathsIn(evidence);
  const cannotTell = observations.length + quoted.length === 0;
  return files.length > 0 || quoted.some(diff.changeOf) || cannotTell;
}
