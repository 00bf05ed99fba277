import { isUtf8 } from "node:buffer";
import type { PlanJob } from "../change/job.ts";
import { checkFacts } from "../facts/check.ts";
import { correct } from "../facts/corrections.ts";
import { EMPTY_LEDGER } from "../ledger/ledger.ts";
import type { Ledger, PlanRecord } from "../ledger/schema.ts";
import { planIn } from "../plan/read.ts";
import { patchOf, withLines } from "../plan/rewrite.ts";
import { writeBrief } from "../review/brief/brief.ts";
import { openSources } from "../review/evidence/sources.ts";
import { type ReviewOptions, requestForAll } from "../review/options.ts";
import { answerFindings } from "../review/roles/lead.ts";
import { contextFor } from "../review/session/context.ts";
import { InputError } from "../util/errors.ts";
import { FACTS } from "../verdict/constants.ts";
import { isFinished, totalUsage } from "../verdict/coverage.ts";
import { withDuplicatesJoined } from "../verdict/duplicates.ts";
import { isOpen, isSerious } from "../verdict/finding.ts";
import { isAtCap, roundsAfter } from "../verdict/rounds.ts";
import type { Answer, Coverage, Finding, Revision } from "../verdict/schema.ts";
import { verdictOf } from "../verdict/verdict.ts";
import { reviewPlan } from "./plan.ts";
import type { JobResult } from "./reviewed.ts";

const MAX_REVISIONS = 3;

export type RevisionResult = Awaited<ReturnType<typeof revise>>;

const withText = (job: PlanJob, text: string): PlanJob => ({
  ...job,
  source: { bytes: Buffer.from(text) },
});

/** The plan's text exactly as it is saved, with its line endings. */
export function savedTextOf({ path, source, folder }: PlanJob): string {
  if (folder)
    throw new InputError(`${folder.path} is a folder. Run \`plangate revise\` on one of its documents.`);
  if ("unreadable" in source) throw new InputError(`${path} ${source.unreadable}.`);
  if (!isUtf8(source.bytes))
    throw new InputError(`${path} is not UTF-8, so rewriting it would lose characters. Save it as UTF-8.`);
  return Buffer.from(source.bytes).toString();
}

/** Reviews a plan as if a person had asked, so that the model review does not wait. */
export function reviewOnRequest(job: PlanJob, options: ReviewOptions): Promise<JobResult> {
  return reviewPlan(job, { ...options, ledger: options.ledger ?? EMPTY_LEDGER, requests: requestForAll() });
}

/** Revises a plan and reviews it again, until every serious finding is answered. The result is of the revised text. */
export async function revise(job: PlanJob, first: JobResult, options: ReviewOptions, focus = "") {
  const original = savedTextOf(job);
  const answers = new Map<string, Answer>();
  const leads: Coverage[] = [];
  let [text, reviewed, rounds] = [original, first, 0];
  while (!isAtCap(rounds, MAX_REVISIONS) && isFinished(reviewed.review.coverage)) {
    const open = reviewed.review.findings.filter(
      (finding) => isOpen(finding) && answers.get(finding.id)?.decision !== "rejected",
    );
    // MINOR findings on a revision are not worth another round of model calls.
    const isWorthIt = rounds === 0 || !options.teamFor || open.some(isSerious);
    if (open.length === 0 || !isWorthIt) break;
    const round = await reviseOnce(withText(job, text), open, options, focus);
    for (const answer of round.answers) answers.set(answer.id, answer);
    leads.push(...round.coverage);
    if (round.text === text) break;
    text = round.text;
    rounds = roundsAfter(rounds, { isRound: true });
    reviewed = await reviewOnRequest(withText(job, text), { ...options, ledger: reviewed.ledger });
    if (!isFinished(round.coverage)) break;
  }

  const lead = leads
    .slice(-1)
    .map((last) => ({ ...last, usage: totalUsage(leads.map(({ usage }) => usage)) }));
  const review = {
    ...reviewed.review,
    coverage: [...reviewed.review.coverage, ...lead],
    stuckAfter: undefined,
  };
  const spent = leads.length > 0 ? totalUsage([review.spent, lead[0]?.usage]) : review.spent;
  const revised = reviewed.ledger?.plans.find(({ path }) => path === job.path);
  const withRecord = (ledger: Ledger, more: Partial<PlanRecord>) => ({
    ...ledger,
    plans: ledger.plans.map((record) => (record.path === job.path ? { ...record, spent, ...more } : record)),
  });
  return {
    review: withDuplicatesJoined({ ...review, spent, verdict: verdictOf(review) }),
    ledger: reviewed.ledger && withRecord(reviewed.ledger, {}),
    /** The ledger to store if the revision is only offered. It counts the cost and keeps the new text's review. */
    withOffer: (ledger: Ledger) =>
      withRecord(ledger, { revised: revised && rounds > 0 ? { ...revised, spent } : undefined }),
    original,
    text,
    revision: {
      plan: job.path,
      was: first.review.verdict,
      rounds,
      answers: [...answers.values()],
      patch: patchOf(job.path, original, text),
    } satisfies Revision,
  };
}

/** Code corrects the findings that it is sure of. The lead model, if there is one, answers the rest. */
export async function reviseOnce(job: PlanJob, findings: Finding[], options: ReviewOptions, focus = "") {
  const { settings, teamFor } = options;
  const saved = savedTextOf(job);
  const plan = planIn(Buffer.from(saved));
  if (!plan) return { text: saved, answers: [], coverage: [] };
  const facts = await checkFacts(job, [{ plan }], settings, { withMentions: teamFor !== undefined });
  const corrected = await correct(
    facts.findings.filter(({ id }) => findings.some((open) => open.id === id)),
    facts.tree.planIndex.documents[0]?.plan ?? plan,
    facts.tree,
  );
  const byCode = findings.flatMap(({ id, severity, title }): Answer[] => {
    const reason = corrected.done.get(id);
    return reason
      ? [{ id, severity, title, decision: "corrected", reviewer: FACTS, reason, evidence: [] }]
      : [];
  });
  const rest = findings.filter(({ id }) => !corrected.done.has(id));
  if (!teamFor || rest.length === 0)
    return { text: withLines(saved, corrected.lines), answers: byCode, coverage: [] };

  const { sources } = await openSources(facts.job, [{ plan: { ...plan, lines: corrected.lines } }], options);
  const { text: brief } = await writeBrief(facts, settings.budget["brief-tokens"]);
  const byLead = await answerFindings(
    teamFor([]).lead,
    rest,
    contextFor(sources, options, { brief, focus, isImplemented: facts.isImplemented }),
  );
  return {
    text: withLines(saved, byLead.lines),
    answers: [...byCode, ...byLead.answers],
    coverage: [byLead.coverage],
  };
}
