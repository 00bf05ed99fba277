import {
  type ChangeState,
  type EarlierFindings,
  loadFindings,
  type StepOutcome,
} from "../../ledger/lifecycle.ts";
import type { ReviewRecord, ReviewRequest } from "../../ledger/schema.ts";
import type { Plan } from "../../plan/plan.ts";
import type { Finding, Hold, Review } from "../../verdict/schema.ts";
import { stillHolding } from "../evidence/citations.ts";
import type { Sources } from "../evidence/sources.ts";
import type { ReviewOptions } from "../options.ts";
import type { StoredWork } from "../reuse.ts";
import type { ReviewContext } from "../session/context.ts";
import type { Sections } from "../session/run-role.ts";
import type { Team, TeamFactory } from "../team.ts";

/** A plan or a diff, as `runReview` sees it. `Kept` is what the target remembers beside the findings. */
export interface ReviewTarget<Kept> {
  sources: Sources;
  earlier: EarlierFindings;
  /** What earlier runs left, which stands if no model runs. */
  kept: Kept;
  /** Its own reason to wait for a person's request. */
  hold?: Hold;
  /** Who reviews it, and what the report says of them. */
  team(teamFor: TeamFactory): Promise<{ team: Team; notes: string[] }>;
  /** Compares today's content with what earlier runs read. */
  work(team: Team, request: ReviewRequest | undefined): Promise<Work<Kept>>;
}

export interface Work<Kept> extends StoredWork {
  context: ReviewContext;
  /** The plan's new and altered lines, if the finders are to be shown them. */
  editedLines?: Set<number>;
  changeStateOf(finding: Finding): Promise<ChangeState>;
  /** Has the finders read what is unread. Each is given `sections` and may repeat one of `earlierIds`. */
  find(sections: Sections, earlierIds: Set<string>): Promise<Found<Kept>>;
}

export interface Found<Kept> extends Pick<Review, "coverage" | "dropped"> {
  /** A list for each conversation. Their evidence is checked. */
  proposals: Finding[][];
  steps?: StepOutcome[];
  /** Takes the review once the refuter has ruled, and adds what to remember. */
  conclude(review: ModelReview): Promise<ModelReview & Kept>;
}

/** The models' part of a review. */
export type ModelReview = Pick<Review, "coverage" | "findings" | "dropped" | "refuted" | "notes">;

/** The record's findings, with their evidence checked against today's code. */
export function earlierFindings(
  record: ReviewRecord | undefined,
  plan: Plan,
  sources: Sources,
  { ledger }: ReviewOptions,
): Promise<EarlierFindings> {
  return loadFindings(record, plan, ledger?.dismissals ?? [], (evidence) => stillHolding(evidence, sources));
}
