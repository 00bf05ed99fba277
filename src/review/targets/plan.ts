import pLimit from "p-limit";
import { editsOfMerged } from "../../change/documents.ts";
import { withDismissals, withoutCleared } from "../../ledger/lifecycle.ts";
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
import { clearableAmong, type Passages, quotesPassage } from "../evidence/clearing.ts";
import { openSources, type Sources } from "../evidence/sources.ts";
import type { ReviewOptions } from "../options.ts";
import { hasFinishedRechecks, setupDigest } from "../reuse.ts";
import { describeEditsOfMerged, describeQuotedCode } from "../roles/describe.ts";
import { criticise, findDefects, withSections } from "../roles/finder.ts";
import type { Reviewer } from "../team.ts";
import { digestsOfExamined, type PlanToRead, readingOfEdits } from "./plan-edits.ts";
import {
  combineFinderResults,
  earlierFindings,
  type ReviewRun,
  type ReviewTarget,
  type Work,
} from "./target.ts";

const LOOKUPS_AT_ONCE = 8;

/** A plan, as the fact check hands it to the models. */
export interface PlanInput extends PlanToRead {
  planDigest: string;
  record: PlanRecord | undefined;
  /** Those that hold in this plan. */
  dismissals: Dismissal[];
  facts: Finding[];
  /** Code's own, and the one that a critic has written of this very text. */
  summaries: { byCode: Summary; stored?: Summary };
  isLanded: boolean;
  /** The lines of the plan whose quotation could withdraw a fact finding. */
  passagesOn: (finding: Finding) => Passages;
  /** Caps a finding that the base branch's version of the plan has too. */
  withCaps: (finding: Finding) => Finding;
}

type Saved = Pick<PlanRecord, "lastRun" | "lastReviewed" | "summary">;

export async function planTarget(input: PlanInput, options: ReviewOptions): Promise<ReviewTarget<Saved>> {
  const { job, documents, record, dismissals } = input;
  const { settings, ledger } = options;
  const { sources, notes } = await openSources(job, documents, options);
  // Checking the evidence records its reads as lookups, so a change to those files forces a new review.
  const stored = await earlierFindings(input, sources);
  const stillRaised = stored.cleared.filter(({ id }) => input.facts.some((fact) => fact.id === id));
  const cleared = await filterAsync(stillRaised, async (old) => {
    const evidence = await validEvidence(old.refutation?.evidence ?? [], sources);
    const isRefutedByCode = !old.promised && evidence.some(({ kind }) => kind === "quote");
    // The passage that refuted the finding no longer counts if it has been moved into a comment.
    return isRefutedByCode || quotesPassage(input.passagesOn(old), evidence);
  });
  const earlier = { ...stored, cleared };
  const facts = withDismissals(withoutCleared(input.facts, earlier.cleared), dismissals);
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
    context: async () => ({ brief: (await input.brief()).text, isLanded: input.isLanded }),
    prepare: (run) => planWork({ ...input, facts }, run, ledger !== undefined),
  };
}

/**
 * A plan is read again if it, the brief or the answer to any lookup has changed. If the code that was read is as it
 * was, the finders get the whole plan, but only the code that its edits bear on.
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
  const content = [planDigest, brief, folders, input.isLanded, ofMerged];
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
    placed: (finding) => ({ ...finding, step: stepIdAt(documents, finding) }),

    async find(given, done) {
      if (done) {
        keepLookups(lastRun);
        return { ...done, proposals: [] };
      }
      const examined = record?.lastReviewed?.examined;
      const { editedLines } = changes;
      // A step that is gone cannot be shown, so neither can what it bore on.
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
      const run = (finder: Reviewer, index: number) =>
        finder.role === "critic"
          ? criticise(finder, checklist, citedPaths, own, index === 0 ? input.summaries.byCode : undefined)
          : findDefects(finder, own);
      return combineFinderResults(await Promise.all(team.finders.map(run)));
    },

    sectionsForTriage: async (findings) => ({
      ...ofMerged,
      "code around the quotations": await describeQuotedCode(findings, codebase),
    }),
    clearableFacts(ids) {
      const facts = input.facts.filter(({ id }) => !ids || ids.includes(id));
      return clearableAmong(facts, input.passagesOn, context);
    },
    withCaps: input.withCaps,

    async conclude(review, { summary = input.summaries.stored }, notes) {
      if (!isRemembered) return { ...review, summary };
      const { coverage, dropped } = review;
      const lookups = [...codebase.lookups].sort();
      const answersDigest = await digestOfAnswers(lookups, context);
      // A command reads with its own tools, and a stored run may have had no room for what its finders read.
      const hasUnknownLookups =
        [...team.finders, team.refuter].some(({ model }) => model.isCommand) ||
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

/** The lines that have been edited since the last finished review, if that can be told. */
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
