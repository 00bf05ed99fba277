import { isClaimed } from "../../../change/implementation/claims.ts";
import { stepDigest } from "../../../change/outline.ts";
import { unique } from "../../../util/collections.ts";
import { namesDefinedIn } from "../../../facts/definitions.ts";
import type { TracedStep } from "../../../facts/diff/step.ts";
import { isProse } from "../../../util/file-kinds.ts";
import { stemOf } from "../../../util/paths.ts";
import type { FileChange } from "../../../repo/history.ts";
import { digest } from "../../../util/text.ts";
import type { Finding } from "../../../verdict/finding.ts";
import type { JudgedStep, Reading } from "../../../ledger/ledger.ts";
import type { StepRuling, StepStatus } from "../../../verdict/result.ts";
import { type Sources, stillHolding } from "../../evidence/citations.ts";
import { gapIdOf } from "./steps.ts";
import type { Subject } from "./input.ts";

export const fileDigest = ({ path, before, after }: FileChange) => digest(`${path} ${before} ${after}`, 10);
const isLacking = (status: StepStatus) => status === "missing" || status === "partial";
const digestOfAll = (files: FileChange[]) => digest(files.map(fileDigest).join());

/** What earlier runs have read of a diff, by content: a force-push costs nothing, and a push only what it changes. */
export class Memory {
  /** A digest of all the changed code, whether or not it is read. */
  readonly diff: string;
  readonly loose: string[];
  /** Whether a file of no step has left the diff. Which steps relied on it cannot be told. */
  readonly hasShrunk: boolean;
  private readonly ofNoStep: string;
  private readonly read: Set<string>;
  private readonly judged: Map<string, JudgedStep>;

  constructor(
    private readonly subject: Subject,
    private readonly reading: Reading | undefined,
  ) {
    const owned = new Set(subject.facts.steps.flatMap(({ files }) => files));
    const { files: all } = subject.facts.diff;
    const loose = subject.files.filter((file) => !owned.has(file) && !isProse(file.path));
    const nameOf = ({ path }: FileChange) => digest(path, 6);
    const names = new Set(all.map(nameOf));
    this.diff = digestOfAll(all.filter(({ path }) => !isProse(path)));
    this.loose = loose.map(nameOf);
    this.hasShrunk = reading?.loose.some((name) => !names.has(name)) ?? false;
    this.ofNoStep = digestOfAll(loose);
    this.read = new Set(reading?.files);
    this.judged = new Map(reading?.steps.map((step) => [step.key, step]));
  }

  hasRead(file: FileChange): boolean {
    return this.read.has(fileDigest(file));
  }

  /** Whether a step, its files or those that were quoted for it differ from when it was last judged. */
  hasChanged(traced: TracedStep): boolean {
    const judged = this.judged.get(this.keyOf(traced));
    return !judged || judged.state !== this.stateOf(traced, judged);
  }

  /** The rulings whose step, files and evidence are as they were. */
  async standingRulings(findings: Finding[], sources: Sources): Promise<Map<TracedStep, StepRuling>> {
    const standing = await Promise.all(
      this.subject.facts.steps.map(async (traced) => {
        const judged = this.judged.get(this.keyOf(traced));
        if (!judged || this.hasChanged(traced) || judged.beyond !== this.beyondOf(judged)) return [];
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
    return {
      ...ruling,
      key: this.keyOf(traced),
      state: this.stateOf(traced, ruling),
      beyond: this.beyondOf(ruling),
    };
  }

  /** Whether all that a finding rests on was there for an earlier reading to see. What cannot be told was not. */
  async isLate({ evidence }: Finding): Promise<boolean> {
    if (this.reading?.text !== this.subject.text || this.hasShrunk) return false;
    const { after } = this.subject.facts.diff;
    const pushed = this.subject.files.filter((file) => !this.hasRead(file));
    const quotes = evidence.filter((item) => item.kind === "quote");
    if (pushed.length === 0) return true;
    if (quotes.length === 0 || evidence.some(({ kind }) => kind === "search")) return false;
    if (pushed.some((file) => !file.after || quotes.some(({ path }) => path === file.path))) return false;
    // A push breaks old code through a name that it defines, or by way of an import.
    const textOf = async (path: string) => (await after.lines(path)) ?? [];
    const defined = (await Promise.all(pushed.map(({ path }) => textOf(path))))
      .flat()
      .flatMap(namesDefinedIn);
    const quoted = new Set(quotes.flatMap(({ text }) => text.match(/\w{4,}/g) ?? []));
    const around = (await Promise.all(quotes.map(({ path }) => textOf(path)))).flat().join("\n");
    const words = new Set(around.match(/[\w-]+/g));
    return !defined.some((name) => quoted.has(name)) && !pushed.some(({ path }) => words.has(stemOf(path)));
  }

  private keyOf({ step, claim }: TracedStep): string {
    return digest(`${step.id} ${stepDigest(step, this.subject.plan)} ${isClaimed(claim)}`, 10);
  }

  private stateOf({ files }: TracedStep, { evidence }: StepRuling): string {
    const head = this.subject.facts.diff.after.index.files;
    const quoted = unique(evidence.flatMap((item) => (item.kind === "quote" ? item.path : [])));
    return digest(JSON.stringify([digestOfAll(files), quoted.map((path) => head.get(path)?.id)]), 10);
  }

  /** What a step lacks may turn up in any file, and an unverifiable one in any that belongs to no step. */
  private beyondOf({ status }: StepRuling): string {
    return isLacking(status) ? this.diff : status === "unverifiable" ? this.ofNoStep : "";
  }
}
