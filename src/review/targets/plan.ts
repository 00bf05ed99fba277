import pLimit from "p-limit";
import { editsOfMerged } from "../../change/documents.ts";
import { withDismissals, withoutRefuted } from "../../ledger/lifecycle.ts";
import { changesIn, digestsOf } from "../../ledger/lines.ts";
import type { Dismissal, PlanRecord } from "../../ledger/schema.ts";
import { stepIdAt } from "../../plan/plan.ts";
import { filterAsync, once } from "../../util/collections.ts";
import { digest } from "../../util/text.ts";
import { isFinished } from "../../verdict/coverage.ts";
import { planLinesOf } from "../../verdict/finding.ts";
import type { Finding, Summary } from "../../verdict/schema.ts";
import { authorFamilies } from "../authors.ts";
import { validEvidence } from "../evidence/citations.ts";
import { type Passages, quotesPassage, refutableAmong } from "../evidence/refutable.ts";
import { openSources, type Sources } from "../evidence/sources.ts";
import type { ReviewOptions } from "../options.ts";
import { hasFinishedRechecks, setupDigest } from "../reuse.ts";
import { describeEditsOfMerged, describeQuotedCode } from "../roles/describe.ts";
import { criticise, findDefects, withSections } from "../roles/reviewer.ts";
import type { Reviewer } from "../team.ts";
import { digestsOfExamined, type PlanToRead, readingOfEdits } from "./plan-edits.ts";
import { combineResults, earlierFindings, type ReviewRun, type ReviewTarget, type Work } from "./target.ts";

const LOOKUPS_AT_ONCE = 8;

/** A plan, as the fact check hands it to the models. */
export interface PlanInput extends PlanToRead {
  planDigest: string;
  record: PlanRecord | undefined;
  /** The dismissals that apply to this plan. */
  dismissals: Dismissal[];
  facts: Finding[];
  /** The fact check's summary, and the stored one that a critic wrote for exactly this text. */
  summaries: { byCode: Summary; stored?: Summary };
  isImplemented: boolean;
  /** The lines of the plan that triage could quote to refute a fact finding. */
  passagesOn: (finding: Finding) => Passages;
  /** Lowers a finding's severity if the base branch's version of the plan has the same fault. */
  withCaps: (finding: Finding) => Finding;
}

type Saved = Pick<PlanRecord, "lastRun" | "lastReviewed" | "summary">;

export async function planTarget(input: PlanInput, options: ReviewOptions): Promise<ReviewTarget<Saved>> {
  const { job, documents, record, dismissals } = input;
  const { settings, ledger } = options;
  const { sources, notes } = await openSources(job, documents, options);
  // Checking the evidence records its reads as lookups, so a change to those files forces a new review.
  const stored = await earlierFindings(input, sources);
  const stillRaised = stored.refutedFacts.filter(({ id }) => input.facts.some((fact) => fact.id === id));
  const refutedFacts = await filterAsync(stillRaised, async (old) => {
    const evidence = await validEvidence(old.refutation?.evidence ?? [], sources);
    const isRefutedByCode = !old.promised && evidence.some(({ kind }) => kind === "quote");
    // The passage that refuted the finding no longer counts if it has been moved into a comment.
    return isRefutedByCode || quotesPassage(input.passagesOn(old), evidence);
  });
  const earlier = { ...stored, refutedFacts };
  const facts = withDismissals(withoutRefuted(input.facts, earlier.refutedFacts), dismissals);
  return {
    sources,
    earlier,
    saved: { lastRun: record?.lastRun, lastReviewed: record?.lastReviewed, summary: input.summaries.stored },
    rounds: record?.rounds ?? 0,
    otherFindings: facts,
    async team(teamFor) {
      const team = teamFor(
        await authorFamilies(settings["author-model"], job, documents.at(-1)?.plan.lines ?? []),
      );
      return { team, notes: [...team.familyNotes, ...team.definitionNotes, ...notes] };
    },
    context: async () => ({ brief: (await input.brief()).text, isImplemented: input.isImplemented }),
    prepare: (run) => planWork({ ...input, facts }, run, ledger !== undefined),
  };
}

/**
 * A plan is reviewed again if its text, its brief or the result of a recorded lookup has changed. If the code that was
 * read is unchanged, the reviewers get the whole plan, but only the code that its edits affect.
 */
async function planWork(
  input: PlanInput,
  { team, context, reuse }: ReviewRun,
  isRemembered: boolean,
): Promise<Work<Saved>> {
  const { job, documents, record, planDigest } = input;
  const { codebase, brief, prompts } = context;
  const { "diff-tokens": _, ...budget } = context.budget;
  const folders = [
    ...(codebase.installed?.folders.map(({ name }) => name) ?? []),
    ...(codebase.published?.lockfiles.keys() ?? []),
  ];
  const ofMerged = { "edits of the merged plan": describeEditsOfMerged(editsOfMerged(job, documents)) };
  const content = [planDigest, brief, folders, input.isImplemented, ofMerged];
  const inputDigest = setupDigest(team, [prompts], budget, content);

  const last = record?.lastRun;
  const isCodeAsRead = once(async () =>
    last?.lookups
      ? last.answersDigest === (await digestOfAnswers(last.lookups, context))
      : last?.treeId === (await job.baseline.contentId()),
  );
  const isRepeat = !reuse.isFull && last?.inputDigest === inputDigest && (await isCodeAsRead());
  const lastRun = isRepeat ? last : undefined;
  const isNewVersion = record?.lastReviewed?.planDigest !== planDigest;
  const changes = changesSince(record, context);
  const setup = setupDigest(team, [prompts], budget, folders);
  const keepLookups = (run: typeof last) => {
    for (const lookup of run?.lookups ?? []) codebase.lookups.add(lookup);
  };

  return {
    lastRun,
    finishedRun: lastRun && !reuse.mustReadAgain && isFinished(lastRun.coverage) ? lastRun : undefined,
    isRechecked: lastRun !== undefined && hasFinishedRechecks(lastRun.coverage),
    isNewVersion,
    ...changes,
    withLocation: (finding) => ({ ...finding, step: stepIdAt(documents, finding) }),

    async find(given, done) {
      if (done) {
        keepLookups(lastRun);
        return { ...done, proposals: [] };
      }
      const examined = record?.lastReviewed?.examined;
      const { editedLines } = changes;
      // A removed step cannot be shown as an edit, and may affect any other step, so it needs a whole review.
      const hasLostStep = (await input.checklist()).length < (examined?.steps ?? 0);
      const isOnEdits =
        editedLines &&
        [...editedLines.values()].some(({ size }) => size > 0) &&
        !hasLostStep &&
        isNewVersion &&
        !reuse.mustReadAgain &&
        examined?.setup === setup &&
        last?.lookups &&
        isFinished(last.coverage) &&
        (await isCodeAsRead());
      if (isOnEdits) keepLookups(last);
      const { checklist, text, citedPaths } = isOnEdits
        ? await readingOfEdits(input, editedLines, examined.digests)
        : { checklist: await input.checklist(), ...(await input.brief()) };
      const own = { ...withSections(given, ofMerged), brief: text, isOnEdits: Boolean(isOnEdits) };
      const run = (reviewer: Reviewer, index: number) =>
        reviewer.role === "critic"
          ? criticise(reviewer, checklist, citedPaths, own, index === 0 ? input.summaries.byCode : undefined)
          : findDefects(reviewer, own);
      return combineResults(await Promise.all(team.reviewers.map(run)));
    },

    sectionsForTriage: async (findings) => ({
      ...ofMerged,
      "code around the quotations": await describeQuotedCode(findings, codebase),
    }),
    refutableFacts(ids) {
      const facts = input.facts.filter(({ id }) => !ids || ids.includes(id));
      return refutableAmong(facts, input.passagesOn, context);
    },
    withCaps: input.withCaps,

    async conclude(review, { summary = input.summaries.stored }, notes) {
      if (!isRemembered) return { ...review, summary };
      const { coverage, dropped } = review;
      const lookups = [...codebase.lookups].sort();
      const answersDigest = await digestOfAnswers(lookups, context);
      // A command reads with its own tools, and a reused run's lookups may have been too large to store.
      const hasUnknownLookups =
        [...team.reviewers, team.refuter].some(({ model }) => model.isCommand) ||
        (lastRun && !lastRun.lookups && coverage.some(({ reused }) => reused));
      const run = {
        inputDigest,
        coverage,
        dropped,
        notes,
        lookups: hasUnknownLookups ? undefined : lookups,
        answersDigest,
        treeId: await job.baseline.contentId(),
      };
      const lastReviewed = isFinished(coverage)
        ? {
            planDigest,
            ...digestsOf(documents),
            commits: [job.baseline.commit],
            examined: {
              setup,
              steps: (await input.checklist()).length,
              digests: await digestsOfExamined(input, coverage),
            },
          }
        : record?.lastReviewed;
      return { ...review, lastRun: run, lastReviewed, summary };
    },
  };
}

async function digestOfAnswers(lookups: string[], { codebase, planPath }: Sources): Promise<string> {
  const answers = await pLimit(LOOKUPS_AT_ONCE).map(lookups, async (lookup) =>
    digest(JSON.stringify(await codebase.replay(lookup, planPath))),
  );
  return digest(answers.join());
}

/** The lines that have been edited since the last finished review, if they are known. */
function changesSince(
  record: PlanRecord | undefined,
  { documents }: Sources,
): Pick<Work<Saved>, "editedLines" | "isOnUnchangedText"> {
  const edits = documents.map((own) => ({
    file: own.file,
    hunks: changesIn(own, record?.lastReviewed)?.hunks,
  }));
  if (!record?.lastReviewed || edits.some(({ hunks }) => !hunks)) return { isOnUnchangedText: () => false };
  const editedLines = new Map(
    edits.map(({ file, hunks = [] }) => [file, new Set(hunks.flatMap(({ added }) => added))]),
  );
  return {
    editedLines,
    isOnUnchangedText: (finding) =>
      !planLinesOf(finding, finding.evidence).some(({ file, line }) => editedLines.get(file)?.has(line)),
  };
}
