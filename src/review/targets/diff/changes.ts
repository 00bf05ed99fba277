import { isClaimed } from "../../../change/implementation/claims.ts";
import { stepDigest } from "../../../change/outline.ts";
import type { CheckedStep } from "../../../facts/diff/step.ts";
import type { DiffProgress, JudgedStep } from "../../../ledger/schema.ts";
import type { FileChange } from "../../../repo/history.ts";
import { unique } from "../../../util/collections.ts";
import { isProse } from "../../../util/file-kinds.ts";
import { digest } from "../../../util/text.ts";
import { isUnfinishedStep, quotedPathsIn } from "../../../verdict/finding.ts";
import type { Finding, StepRuling } from "../../../verdict/schema.ts";
import { ifEvidenceIsValid } from "../../evidence/citations.ts";
import type { Sources } from "../../evidence/sources.ts";
import type { DiffInput } from "./input.ts";
import { stepFindingId } from "./steps.ts";

export const fileDigest = ({ path, before, after }: FileChange) => digest(`${path} ${before} ${after}`, 10);
export const digestOfFiles = (files: FileChange[]) => digest(files.map(fileDigest).join());

/** Compares a diff with what earlier runs have read of it. */
export class DiffChanges {
  readonly codeAndPlanDigest: string;
  readonly filesOfNoStep: string[];
  /** Whether a changed file that no step names has left the diff. Any step may have relied on it. */
  readonly hasRevertedFile: boolean;
  private readonly codeDigest: string;
  private readonly noStepDigest: string;
  private readonly read: Set<string>;
  private readonly judged: Map<string, JudgedStep>;

  constructor(
    private readonly input: DiffInput,
    private readonly stored: DiffProgress | undefined,
  ) {
    const ofSteps = new Set(input.facts.steps.flatMap(({ files }) => files));
    const { files: all } = input.facts.diff;
    const ofNoStep = input.files.filter((file) => !ofSteps.has(file) && !isProse(file.path));
    const pathDigest = ({ path }: FileChange) => digest(path, 6);
    const present = new Set(all.map(pathDigest));
    this.codeDigest = digestOfFiles(all.filter(({ path }) => !isProse(path)));
    this.codeAndPlanDigest = digest(this.codeDigest + input.planDigest);
    this.filesOfNoStep = ofNoStep.map(pathDigest);
    this.hasRevertedFile = stored?.filesOfNoStep.some((path) => !present.has(path)) ?? false;
    this.noStepDigest = digestOfFiles(ofNoStep);
    this.read = new Set(stored?.filesRead);
    this.judged = new Map(stored?.steps.map((step) => [step.stepDigest, step]));
  }

  wasRead(file: FileChange): boolean {
    return this.read.has(fileDigest(file));
  }

  /** Whether a step, its files or the files that its ruling quotes have changed since the step was last judged. */
  hasChanged(checked: CheckedStep): boolean {
    const judged = this.judged.get(this.stepDigest(checked));
    return !judged || judged.filesDigest !== this.filesDigest(checked, judged);
  }

  /** The stored rulings whose step, files and evidence are unchanged. */
  async validRulings(findings: Finding[], sources: Sources): Promise<Map<CheckedStep, StepRuling>> {
    const valid = await Promise.all(
      this.input.facts.steps.map(async (checked) => {
        const judged = this.judged.get(this.stepDigest(checked));
        if (!judged || this.hasChanged(checked) || judged.otherFilesDigest !== this.otherFilesDigest(judged))
          return [];
        const { status, reviewer, reason, evidence } = judged;
        // A step that left the change and is claimed again has lost its finding, so it must be judged again.
        const id = stepFindingId(checked, this.input);
        if (isUnfinishedStep(status) && !findings.some((old) => old.id === id && old.status !== "fixed"))
          return [];
        const ruling = await ifEvidenceIsValid({ status, reviewer, reason, evidence }, sources);
        return ruling ? [[checked, ruling] as const] : [];
      }),
    );
    return new Map(valid.flat());
  }

  toStore(checked: CheckedStep, ruling: StepRuling): JudgedStep {
    return {
      ...ruling,
      stepDigest: this.stepDigest(checked),
      filesDigest: this.filesDigest(checked, ruling),
      otherFilesDigest: this.otherFilesDigest(ruling),
    };
  }

  /** Whether a finding quotes only files that an earlier run read as they are now. */
  isOnReadFiles({ evidence }: Finding): boolean {
    const paths = quotedPathsIn(evidence);
    const files = this.input.files.filter(({ path }) => paths.includes(path));
    const isSamePlan = this.stored?.planDigest === this.input.planDigest;
    return isSamePlan && files.length > 0 && files.every((file) => this.wasRead(file));
  }

  private stepDigest({ step, claim }: CheckedStep): string {
    return digest(`${step.id} ${stepDigest(step, this.input.plan)} ${isClaimed(claim)}`, 10);
  }

  private filesDigest({ files }: CheckedStep, { evidence }: StepRuling): string {
    const head = this.input.facts.diff.after.code.index.files;
    const quoted = unique(quotedPathsIn(evidence));
    return digest(JSON.stringify([digestOfFiles(files), quoted.map((path) => head.get(path)?.id)]), 10);
  }

  /** Unfinished work may appear in any file, and an unverifiable step's work in any file that belongs to no step. */
  private otherFilesDigest({ status }: StepRuling): string {
    return isUnfinishedStep(status) ? this.codeDigest : status === "unverifiable" ? this.noStepDigest : "";
  }
}
