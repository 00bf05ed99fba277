import {
  applyRound,
  dueForRecheck,
  type EarlierFindings,
  separateRefuted,
  withoutSteps,
} from "../ledger/lifecycle.ts";
import { mergeFindings } from "../ledger/matching.ts";
import type { Coverage, Hold } from "../verdict/schema.ts";
import { MAX_MODEL_REVIEWS, type ReviewOptions, requestFor } from "./options.ts";
import { type RunSummary, reusableRun } from "./reuse.ts";
import { describeEarlier } from "./roles/describe.ts";
import { explore } from "./roles/explorer.ts";
import { recheck } from "./roles/rechecker.ts";
import { refuteBlockers } from "./roles/refuter.ts";
import type { ModelReview, ReviewTarget, Work } from "./targets/target.ts";
import { attributionOf, type Team } from "./team.ts";

const OVER_LIMIT = `a run has a model review at most ${MAX_MODEL_REVIEWS} plans. Split the change`;
const HOLDS: Record<Hold, string> = {
  outsider: "it is an outsider's, so a maintainer must comment `/review-plan`",
  rounds: "automatic reviews have stopped. Comment `/review-plan` for another",
  override: "the gate is overridden. Comment `/review-plan` for a review",
};

/** The models' review of a plan or a diff: a new one if that is needed and allowed, and otherwise the stored one. */
export async function runReview<Kept>(
  target: ReviewTarget<Kept>,
  options: ReviewOptions,
): Promise<ModelReview & Kept> {
  const { findings, refuted } = target.earlier;
  const stored = { ...target.kept, findings, refuted, dropped: [], coverage: [], notes: [] };
  // Earlier findings count even in a run that has no key.
  if (!options.teamFor) return stored;

  const { team, notes } = await target.team(options.teamFor);
  const notRun = (reason: string, held?: Hold) => {
    const coverage = team.finders.map((finder) => ({
      ...attributionOf(finder),
      finished: false,
      reason,
      held,
    }));
    return { ...stored, coverage, notes };
  };
  const reused = (run: RunSummary) => {
    const coverage = run.coverage.map((entry): Coverage => ({ ...entry, usage: undefined, reused: true }));
    return { ...stored, dropped: run.dropped, coverage, notes };
  };
  if (options.isOverLimit) return notRun(OVER_LIMIT);

  const request = requestFor(target.sources.planPath, options);
  const work = await target.work(team, request);
  const { done, failed } = reusableRun(work, target.earlier);
  if (done) return reused(done);
  if (!request) {
    if (failed && options.noRetry) return reused(failed);
    const hold = target.hold ?? (await options.hold?.());
    if (hold) return failed ? reused(failed) : notRun(HOLDS[hold], hold);
  }
  return runRoles(team, work, target.earlier, request?.full ?? false, notes);
}

/** Finds and rechecks, merges, then refutes. The refuter comes last, so that it tests only what could still block. */
async function runRoles<Kept>(
  team: Team,
  work: Work<Kept>,
  earlier: EarlierFindings,
  isFull: boolean,
  notes: string[],
): Promise<ModelReview & Kept> {
  const { context, changeStateOf } = work;
  const explored = team.explorer && (await explore(team.explorer, context));
  const shown = withoutSteps(earlier);
  const [found, rechecked] = await Promise.all([
    work.find(
      { "explorer's map": explored?.map ?? "", ...describeEarlier(shown, work.editedLines) },
      new Set([...shown.findings, ...shown.refuted].map(({ id }) => id)),
    ),
    recheck(team, work.isRechecked ? [] : dueForRecheck(earlier), context),
  ]);
  const { steps = [], dropped } = found;
  const round = { proposed: mergeFindings(found.proposals), steps, ...rechecked, changeStateOf, isFull };
  const tested = await refuteBlockers(team.refuter, await applyRound(earlier, round), context);
  const coverage = [explored, found, rechecked, tested].flatMap((part) => part?.coverage ?? []);
  return found.conclude({ coverage, dropped, ...separateRefuted(tested.findings, earlier, steps), notes });
}
