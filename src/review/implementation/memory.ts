import { isClaimed } from "../../change/implementation/claims.ts";
import { stepDigest } from "../../change/outline.ts";
import { unique } from "../../collections.ts";
import type { TracedStep } from "../../facts/diff/step.ts";
import type { FileChange } from "../../repo/history.ts";
import { digest } from "../../text.ts";
import type { Finding } from "../../verdict/finding.ts";
import type { JudgedStep, Reading } from "../../verdict/ledger.ts";
import type { StepRuling, StepStatus } from "../../verdict/result.ts";
import { type Sources, stillHolding } from "../evidence.ts";
import { gapIdOf } from "./gaps.ts";
import type { Subject } from "./subject.ts";

export const fileDigest = ({ path, before, after }: FileChange) => digest(`${path} ${before} ${after}`, 10);
const isLacking = (status: StepStatus) => status === "missing" || status === "partial";
const digestOfAll = (files: FileChange[]) => digest(files.map(fileDigest).join());

/** What earlier runs have read of a diff, by content: a force-push costs nothing, and a push only what it changes. */
export class Memory {
  readonly diff: string;
  private readonly ofNoStep: string;
  private readonly read: Set<string>;

  constructor(
    private readonly subject: Subject,
    private readonly reading: Reading | undefined,
  ) {
    const owned = new Set(subject.facts.steps.flatMap(({ files }) => files));
    this.diff = digestOfAll(subject.files);
    this.ofNoStep = digestOfAll(subject.files.filter((file) => !owned.has(file)));
    this.read = new Set(reading?.files);
  }

  hasRead(file: FileChange): boolean {
    return this.read.has(fileDigest(file));
  }

  /** The rulings whose step, files and evidence are as they were. */
  async standingRulings(findings: Finding[], sources: Sources): Promise<Map<TracedStep, StepRuling>> {
    const stored = new Map(this.reading?.steps.map((step) => [step.key, step]));
    const standing = await Promise.all(
      this.subject.facts.steps.map(async (traced) => {
        const judged = stored.get(this.keyOf(traced));
        if (!judged || judged.state !== this.stateOf(traced, judged)) return [];
        const { status, reviewer, reason } = judged;
        // A step that was withdrawn and is claimed again has lost its finding.
        const id = gapIdOf(traced, this.subject);
        if (isLacking(status) && !findings.some((finding) => finding.id === id && finding.status !== "fixed"))
          return [];
        const evidence = await stillHolding(judged.evidence, sources);
        return evidence.length < judged.evidence.length
          ? []
          : [[traced, { status, reviewer, reason, evidence }] as const];
      }),
    );
    return new Map(standing.flat());
  }

  toStore(traced: TracedStep, ruling: StepRuling): JudgedStep {
    return { ...ruling, key: this.keyOf(traced), state: this.stateOf(traced, ruling) };
  }

  /** Whether all that a finding rests on was there for an earlier reading to see. What cannot be told was not. */
  isLate({ evidence }: Finding): boolean {
    const { diff } = this.subject.facts;
    const files = evidence.flatMap((item) => (item.kind === "quote" && diff.changeOf(item.path)) || []);
    const restsOnAbsence = evidence.some(({ kind }) => kind === "search");
    return (
      this.reading?.text === this.subject.text &&
      (restsOnAbsence || files.length === 0 ? this.subject.files : files).every((file) => this.hasRead(file))
    );
  }

  private keyOf({ step, claim }: TracedStep): string {
    return digest(`${step.id} ${stepDigest(step, this.subject.plan)} ${isClaimed(claim)}`, 10);
  }

  /** What a step lacks may turn up in any file, and an unverifiable one in any that belongs to no step. */
  private stateOf({ files }: TracedStep, { status, evidence }: StepRuling): string {
    const head = this.subject.facts.diff.after.index.files;
    const quoted = unique(evidence.flatMap((item) => (item.kind === "quote" ? item.path : [])));
    const beyond = isLacking(status) ? this.diff : status === "unverifiable" ? this.ofNoStep : "";
    return digest(JSON.stringify([digestOfAll(files), quoted.map((path) => head.get(path)?.id), beyond]), 10);
  }
}
