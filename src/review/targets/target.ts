import { type EarlierFindings, loadFindings } from "../../ledger/lifecycle.ts";
import type { StepOutcome } from "../../ledger/round.ts";
import type { Dismissal, ReviewRecord } from "../../ledger/schema.ts";
import type { Finding, Review } from "../../verdict/schema.ts";
import { validEvidence } from "../evidence/citations.ts";
import type { Clearable } from "../evidence/clearing.ts";
import type { Sources } from "../evidence/sources.ts";
import type { RunSummary, reuseAllowedBy, StoredWork } from "../reuse.ts";
import type { EditedLines } from "../roles/describe.ts";
import type { FinderContext, FinderResult } from "../roles/finder.ts";
import type { Rechecked } from "../roles/rechecker.ts";
import type { ReviewContext } from "../session/context.ts";
import type { Sections } from "../session/run-role.ts";
import type { Team, TeamFactory } from "../team.ts";

/**
 * A plan or a diff, as `runReview` sees it. `Saved` is what the target remembers beside the findings, and `Results`
 * is what its finders return.
 */
export interface ReviewTarget<Saved, Results extends FindersOutput = FindersOutput> {
  sources: Sources;
  earlier: EarlierFindings;
  /** What earlier runs left, which stands if no model runs. */
  saved: Saved;
  /** Its NO-GO rounds so far. */
  rounds: number;
  /** Those beside the models' own that can keep it at NO-GO. */
  otherFindings: Finding[];
  /** Who reviews it, and what the report says of them. */
  team(teamFor: TeamFactory): Promise<{ team: Team; notes: string[] }>;
  /** Its brief, and its prompts and tools if they are not a plan's. */
  context(): Promise<Partial<ReviewContext>>;
  /** Compares today's content with what earlier runs read. */
  prepare(run: ReviewRun): Promise<Work<Saved, Results>>;
}

export interface ReviewRun {
  team: Team;
  context: ReviewContext;
  reuse: ReturnType<typeof reuseAllowedBy>;
}

export interface Work<Saved, Results extends FindersOutput = FindersOutput> extends StoredWork {
  /** The plan's new and altered lines, if the finders are to be shown them. */
  editedLines?: EditedLines;
  /** Whether no finished review has read this version, so that one now is a round. */
  isNewVersion: boolean;
  /** Whether an earlier round read, as it is now, the text that a finding is on. */
  isOnUnchangedText(finding: Finding): boolean;
  /** Adds to a new finding where in the work it lies. */
  placed(finding: Finding): Finding;
  /** Runs the finders on what no earlier run covered. If they are `done`, that run stands for them. */
  find(context: FinderContext, done?: RunSummary): Promise<Results>;
  /** What triage is shown in place of the brief. */
  sectionsForTriage(findings: Finding[]): Promise<Sections>;
  /** Of those with these `ids`, or of all. */
  clearableFacts?(ids?: string[]): Promise<Clearable[]>;
  /** Applies the caps of its place in the plan to a finding that triage has weighed. */
  withCaps?(finding: Finding): Finding;
  /** Takes the review once triage has ruled, and adds what to remember, with the notes that a reuse repeats. */
  conclude(review: ModelReview, found: Results, notes: string[] | undefined): Promise<ModelReview & Saved>;
}

export interface FindersOutput extends Pick<Review, "coverage" | "dropped" | "summary"> {
  /** Their evidence is checked. */
  proposals: Finding[];
  /** Of a diff: what became of each step, and whether the code avoids the findings on its plan. */
  steps?: StepOutcome[];
  planRecheck?: Rechecked;
}

export function combineFinderResults(results: FinderResult[]): FindersOutput {
  return {
    proposals: results.flatMap(({ findings }) => findings),
    dropped: results.flatMap(({ dropped }) => dropped),
    coverage: results.map(({ coverage }) => coverage),
    summary: results.find(({ summary }) => summary)?.summary,
  };
}

/** The models' part of a review. */
export type ModelReview = Pick<
  Review,
  "coverage" | "findings" | "dropped" | "refuted" | "disputes" | "notes"
>;

/** The record's findings, with their evidence checked against today's code. */
export function earlierFindings(
  { record, dismissals }: { record: ReviewRecord | undefined; dismissals: Dismissal[] },
  sources: Sources,
): Promise<EarlierFindings> {
  return loadFindings(record, sources.documents, dismissals, (evidence) => validEvidence(evidence, sources));
}
