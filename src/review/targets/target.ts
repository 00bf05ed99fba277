import { type EarlierFindings, loadFindings } from "../../ledger/lifecycle.ts";
import type { StepOutcome } from "../../ledger/round.ts";
import type { Dismissal, ReviewRecord } from "../../ledger/schema.ts";
import type { Finding, Review } from "../../verdict/schema.ts";
import { validEvidence } from "../evidence/citations.ts";
import type { RefutableFact } from "../evidence/refutable.ts";
import type { Sources } from "../evidence/sources.ts";
import type { RunSummary, reuseAllowedBy, StoredWork } from "../reuse.ts";
import type { EditedLines } from "../roles/describe.ts";
import type { Rechecked } from "../roles/rechecker.ts";
import type { ReviewerContext, ReviewerResult } from "../roles/reviewer.ts";
import type { ReviewContext } from "../session/context.ts";
import type { Sections } from "../session/run-role.ts";
import type { Team, TeamFactory } from "../team.ts";

/**
 * A plan or a diff, as `runReview` sees it. `Saved` is what the target remembers besides the findings, and `Results` is
 * what its reviewers return.
 */
export interface ReviewTarget<Saved, Results extends ReviewersOutput = ReviewersOutput> {
  sources: Sources;
  earlier: EarlierFindings;
  /** What earlier runs stored. It is returned unchanged if no model runs. */
  saved: Saved;
  /** The number of NO-GO rounds so far. */
  rounds: number;
  /** Further findings that can keep the verdict at NO-GO, such as the fact check's. */
  otherFindings: Finding[];
  /** Chooses the team, and returns notes on it for the report. */
  team(teamFor: TeamFactory): Promise<{ team: Team; notes: string[] }>;
  /** The target's brief, and its prompts and tools if they differ from those for a plan. */
  context(): Promise<Partial<ReviewContext>>;
  /** Compares the current content with what earlier runs read. */
  prepare(run: ReviewRun): Promise<Work<Saved, Results>>;
}

export interface ReviewRun {
  team: Team;
  context: ReviewContext;
  reuse: ReturnType<typeof reuseAllowedBy>;
}

export interface Work<Saved, Results extends ReviewersOutput = ReviewersOutput> extends StoredWork {
  /** The plan's new and changed lines, if the reviewers should be told of them. */
  editedLines?: EditedLines;
  /** Whether no finished review has read this version. Only a review of a new version counts as a round. */
  isNewVersion: boolean;
  /** Whether a finding is on text that an earlier round read, and that has not changed since. */
  isOnUnchangedText(finding: Finding): boolean;
  /** Adds the step to a new finding and, for a diff, the file that it is about. */
  withLocation(finding: Finding): Finding;
  /** Runs the reviewers on what no earlier run covered. `done` is an earlier run that covered everything. */
  find(context: ReviewerContext, done?: RunSummary): Promise<Results>;
  /** What triage is shown in place of the brief. */
  sectionsForTriage(findings: Finding[]): Promise<Sections>;
  /** The fact findings that triage could refute, limited to `ids` if those are given. */
  refutableFacts?(ids?: string[]): Promise<RefutableFact[]>;
  /** Lowers a finding after triage, if its place in the plan calls for that. */
  withCaps?(finding: Finding): Finding;
  /** Adds what to remember to the review, after triage. `notes` are stored, and shown again when it is reused. */
  conclude(review: ModelReview, found: Results, notes: string[] | undefined): Promise<ModelReview & Saved>;
}

export interface ReviewersOutput extends Pick<Review, "coverage" | "dropped" | "summary"> {
  /** The proposed findings whose evidence has passed the check. */
  proposals: Finding[];
  /** Only for a diff: the outcome of each step, and whether the code avoids the findings on its plan. */
  steps?: StepOutcome[];
  planRecheck?: Rechecked;
}

export function combineResults(results: ReviewerResult[]): ReviewersOutput {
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

/** Loads the stored findings, and checks their evidence against the current code. */
export function earlierFindings(
  { record, dismissals }: { record: ReviewRecord | undefined; dismissals: Dismissal[] },
  sources: Sources,
): Promise<EarlierFindings> {
  return loadFindings(record, sources.documents, dismissals, (evidence) => validEvidence(evidence, sources));
}
