import { dueForRecheck, type EarlierFindings, withoutSteps } from "../ledger/lifecycle.ts";
import { applyRound, separateRefuted } from "../ledger/round.ts";
import { unique } from "../util/collections.ts";
import { eitherEndsWith } from "../util/paths.ts";
import { isFinished } from "../verdict/coverage.ts";
import { isBlocking, isOpen } from "../verdict/finding.ts";
import { isAtCap } from "../verdict/rounds.ts";
import type { Coverage, WaitReason } from "../verdict/schema.ts";
import type { RefutableFact } from "./evidence/refutable.ts";
import { type Dispute, MAX_MODEL_REVIEWS, type ReviewOptions, requestFor } from "./options.ts";
import { type RunSummary, reusableRun, reuseAllowedBy } from "./reuse.ts";
import { describeEarlier } from "./roles/describe.ts";
import { answerDisputes } from "./roles/dispute.ts";
import { explore } from "./roles/explorer.ts";
import { Rechecks, recheck } from "./roles/rechecker.ts";
import { triage } from "./roles/triage.ts";
import { contextFor } from "./session/context.ts";
import type { ModelReview, ReviewersOutput, ReviewRun, ReviewTarget, Work } from "./targets/target.ts";
import { attributionOf, type Reviewer } from "./team.ts";

const OVER_LIMIT = `models review at most ${MAX_MODEL_REVIEWS} plans in one run. Split the change`;
const WAIT_MESSAGES: Record<WaitReason, string> = {
  outsider: "it needs someone with write access to comment `/review-plan`",
  rounds: "automatic reviews have stopped. Comment `/review-plan` for another",
  override: "the gate is overridden. Comment `/review-plan` for a review",
};
const ON_UNCHANGED_TEXT = "a new MINOR on text that an earlier round read. A full review reports these";

type Disputed = { disputes: Dispute[]; facts: RefutableFact[] };

/** Returns the models' review of a plan or a diff: a new one if that is needed and allowed, or else the stored one. */
export async function runReview<Saved, Results extends ReviewersOutput>(
  target: ReviewTarget<Saved, Results>,
  options: ReviewOptions,
): Promise<ModelReview & Saved & { isRound?: boolean }> {
  const { sources, earlier } = target;
  const { findings } = earlier;
  const refuted = [...earlier.refuted, ...earlier.refutedFacts];
  const stored = { ...target.saved, findings, refuted, dropped: [], coverage: [], notes: [] };
  // Earlier findings count even in a run that has no model.
  if (!options.teamFor) return stored;

  const { team, notes } = await target.team(options.teamFor);
  const notRun = (reason: string, held?: WaitReason) => {
    const coverage = team.reviewers.map((it) => ({ ...attributionOf(it), finished: false, reason, held }));
    return { ...stored, coverage, notes };
  };
  const reused = (last: RunSummary) => ({
    ...stored,
    ...asReused(last),
    notes: [...notes, ...(last.notes ?? [])],
  });
  if (options.isOverLimit) return notRun(OVER_LIMIT);

  const request = requestFor(sources.planPath, options);
  const context = contextFor(sources, options, { ...(await target.context()), focus: request?.focus });
  const run = { team, context, reuse: reuseAllowedBy(request) };
  const work = await target.prepare(run);
  const { done, failed } = reusableRun(work, earlier);
  const disputed = await disputedIn(target, work, options);
  const isDisputed = disputed.disputes.length > 0;
  if (done && !isDisputed) return reused(done);
  if (!request && !isDisputed) {
    if (failed && options.noRetry) return reused(failed);
    // The cap on rounds applies only while a BLOCKER is open, so that the final version is always reviewed.
    const isStuck =
      isAtCap(target.rounds, options.settings["max-rounds"]) &&
      [...findings, ...target.otherFindings].some(isBlocking);
    const waitReason = isStuck ? "rounds" : await options.waitReason?.();
    if (waitReason) return failed ? reused(failed) : notRun(WAIT_MESSAGES[waitReason], waitReason);
  }
  // A dispute's triage replaces the previous one in the coverage, so that the list does not keep growing.
  const kept =
    done && asReused({ ...done, coverage: done.coverage.filter(({ role }) => role !== "refuter") });
  const { found, ...review } = await runRoles(run, work, earlier, disputed, kept);
  const unfetched = unique([...(done?.notes ?? []), ...(sources.codebase.published?.notes ?? [])]);
  const notesToStore = unfetched[0] ? unfetched : undefined;
  const concluded = await work.conclude({ ...review, notes: [...notes, ...unfetched] }, found, notesToStore);
  return { ...concluded, isRound: work.isNewVersion && isFinished(concluded.coverage) };
}

const asReused = ({ coverage, dropped }: RunSummary): RunSummary => ({
  coverage: coverage.map((entry): Coverage => ({ ...entry, usage: undefined, reused: true })),
  dropped,
});

/** Selects the disputes that triage can rule on: those of a model's open finding or of a refutable fact finding. */
async function disputedIn(
  { sources, earlier }: Pick<ReviewTarget<unknown>, "sources" | "earlier">,
  { refutableFacts }: Pick<Work<unknown>, "refutableFacts">,
  options: ReviewOptions,
): Promise<Disputed> {
  const own = (options.disputes ?? []).filter(({ plan }) => !plan || eitherEndsWith(sources.planPath, plan));
  const facts = own.length > 0 ? ((await refutableFacts?.(own.map(({ id }) => id))) ?? []) : [];
  const open = [...earlier.findings.filter(isOpen), ...facts.map(({ finding }) => finding)];
  return { disputes: own.filter(({ id }) => open.some((finding) => finding.id === id)), facts };
}

/**
 * Runs the reviewers, the rechecks and triage. Triage comes last, so that it sees only what is still open. If an
 * earlier run is `done` with this content, only the disputes are left to answer.
 */
async function runRoles<Results extends ReviewersOutput>(
  { team, context, reuse }: ReviewRun,
  work: Work<unknown, Results>,
  earlier: EarlierFindings,
  { disputes, facts }: Disputed,
  done: RunSummary | undefined,
) {
  const explored = team.explorer && !done ? await explore(team.explorer, context) : undefined;
  const shown = withoutSteps(earlier);
  const sections = { "explorer's map": explored?.map ?? "", ...describeEarlier(shown, work.editedLines) };
  const earlierIds = new Set([...shown.findings, ...shown.refuted].map(({ id }) => id));
  // A critic or verifier that uses triage's model also does the rechecks. The rechecker gets those that it leaves.
  const { model } = team.refuter;
  const shared = new Rechecks(work.isRechecked ? [] : dueForRecheck(earlier), model.label, context);
  const unassigned = shared.left.length > 0 && !model.isCommand ? [shared] : [];
  const rechecksFor = (reviewer: Reviewer) =>
    reviewer.model.label === model.label ? unassigned.pop() : undefined;
  const found = await work.find({ ...context, sections, earlierIds, rechecksFor }, done);
  // Only a fixed finding whose evidence has gone must get an answer. An open finding with no answer just stays open.
  const rechecked = await recheck(team, shared.left, context, (finding) => !isOpen(finding));
  const { steps = [] } = found;
  const { findings: merged, leftOut } = applyRound(earlier, {
    proposed: found.proposals.map(work.withLocation),
    steps,
    rechecks: [...shared.answers.values(), ...rechecked.rechecks],
    isOnUnchangedText: (finding) => !reuse.mustReadAgain && work.isOnUnchangedText(finding),
  });
  const notReported = leftOut.map(({ severity, title, reviewer, role }) => ({
    severity,
    title,
    reviewer,
    role,
    reason: ON_UNCHANGED_TEXT,
  }));
  const job = {
    refuted: shown.refuted.filter(({ id }) => !earlier.inDoubt.has(id)),
    sectionsFor: work.sectionsForTriage,
    withLocation: work.withLocation,
  };
  const refutable = done ? [] : ((await work.refutableFacts?.()) ?? []);
  const forTriage = { ...context, brief: "" };
  const triaged = await triage(team.refuter, { ...job, findings: merged, facts: refutable }, forTriage);
  const capped = triaged.findings.map((finding) =>
    merged.includes(finding) ? finding : (work.withCaps?.(finding) ?? finding),
  );
  const findings = [...capped, ...triaged.refutedFacts];
  const argued = await answerDisputes(team.refuter, disputes, { ...job, findings, facts }, forTriage);
  const coverage = [explored, found, rechecked, found.planRecheck, triaged, argued].flatMap(
    (part) => part?.coverage ?? [],
  );
  return {
    found,
    coverage,
    dropped: [...found.dropped, ...notReported, ...triaged.dropped],
    ...(argued.answers.length > 0 && { disputes: argued.answers }),
    ...separateRefuted(argued.findings, earlier, steps),
  };
}
