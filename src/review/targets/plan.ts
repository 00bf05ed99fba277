import pLimit from "p-limit";
import type { PlanJob } from "../../change/job.ts";
import { withDismissals, withoutCleared } from "../../ledger/lifecycle.ts";
import { changesIn, digestsOf, NO_DIGESTS } from "../../ledger/lines.ts";
import type { Dismissal, PlanRecord } from "../../ledger/schema.ts";
import type { PlanDocument } from "../../plan/plan.ts";
import { flatMapAsync, once } from "../../util/collections.ts";
import { nameOf } from "../../util/paths.ts";
import { digest } from "../../util/text.ts";
import { isFinished, ranLowOnBudget } from "../../verdict/coverage.ts";
import { isBlocking } from "../../verdict/finding.ts";
import type { Coverage, Evidence, Finding } from "../../verdict/schema.ts";
import { authorFamilies } from "../authors.ts";
import type { StepChecklist } from "../brief/checklist.ts";
import { validEvidence } from "../evidence/citations.ts";
import { clearableAmong, type Passages, quotesPassage } from "../evidence/clearing.ts";
import { Codebase } from "../evidence/codebase.ts";
import { openSources, type Sources } from "../evidence/sources.ts";
import type { ReviewOptions } from "../options.ts";
import { hasFinishedRechecks, setupDigest } from "../reuse.ts";
import { describeQuotedCode } from "../roles/describe.ts";
import { criticise, findDefects } from "../roles/finder.ts";
import type { Reviewer } from "../team.ts";
import {
  combineFinderResults,
  earlierFindings,
  type ReviewRun,
  type ReviewTarget,
  type Work,
} from "./target.ts";

const LOOKUPS_AT_ONCE = 8;

/** A plan, as the fact check hands it to the models. */
export interface PlanInput {
  job: PlanJob;
  documents: PlanDocument[];
  planDigest: string;
  record: PlanRecord | undefined;
  /** Those that hold in this plan. */
  dismissals: Dismissal[];
  facts: Finding[];
  brief: () => Promise<string>;
  checklist: () => Promise<StepChecklist[]>;
  isLanded: boolean;
  /** The lines of the plan whose quotation could withdraw a fact finding. */
  passagesOn: (finding: Finding) => Passages;
  /** Names a finding's step, and caps it on a line that is already merged. */
  withStepAndCap: (finding: Finding) => Finding;
}

type Saved = Pick<PlanRecord, "lastRun" | "lastReviewed">;

export async function planTarget(input: PlanInput, options: ReviewOptions): Promise<ReviewTarget<Saved>> {
  const { job, documents, record, dismissals } = input;
  const { settings, ledger } = options;
  const { sources, notes } = await openSources(job, documents, options);
  // Checking the evidence records its reads as lookups, so a change to those files forces a new review.
  const stored = await earlierFindings(input, sources);
  const stillRaised = stored.cleared.filter(({ id }) => input.facts.some((fact) => fact.id === id));
  const cleared = await flatMapAsync(stillRaised, async (old) => {
    const evidence = await validEvidence(old.refutation?.evidence ?? [], sources);
    // The passage that withdrew it may since have been put in a comment.
    return (!old.promised && evidence.some(({ kind }) => kind === "quote")) ||
      quotesPassage(input.passagesOn(old), evidence)
      ? [old]
      : [];
  });
  const earlier = { ...stored, cleared };
  const facts = withDismissals(withoutCleared(input.facts, earlier.cleared), dismissals);
  const isStuck =
    (record?.rounds ?? 0) >= settings["max-rounds"] && [...facts, ...earlier.findings].some(isBlocking);
  return {
    sources,
    earlier,
    saved: { lastRun: record?.lastRun, lastReviewed: record?.lastReviewed },
    hold: isStuck ? "rounds" : undefined,
    async team(teamFor) {
      const team = teamFor(
        await authorFamilies(settings["author-model"], job, documents.at(-1)?.plan.lines ?? []),
      );
      return { team, notes: [...team.familyNotes, ...team.definitionNotes, ...notes] };
    },
    context: async () => ({ brief: await input.brief(), isLanded: input.isLanded }),
    prepare: (run) => planWork({ ...input, facts }, run, ledger !== undefined),
  };
}

/** A plan is read whole or not at all: again if the plan, the brief or the answer to any lookup has changed. */
async function planWork(
  input: PlanInput,
  { team, context, reuse }: ReviewRun,
  isRemembered: boolean,
): Promise<Work<Saved>> {
  const { job, record, planDigest, withStepAndCap } = input;
  const { codebase, brief, prompts } = context;
  const { "diff-tokens": _, ...budget } = context.budget;
  const folders = codebase.installed?.folders.map(({ name }) => name) ?? [];
  const inputDigest = setupDigest(team, [prompts], budget, [planDigest, brief, folders, input.isLanded]);

  const last = record?.lastRun;
  const isRepeat =
    !reuse.isFull &&
    last?.inputDigest === inputDigest &&
    (last.lookups
      ? last.answersDigest === (await digestOfAnswers(last.lookups, context))
      : last.treeId === (await job.baseline.contentId()));
  const lastRun = isRepeat ? last : undefined;

  return {
    lastRun,
    finishedRun: lastRun && !reuse.mustReadAgain && isFinished(lastRun.coverage) ? lastRun : undefined,
    isRechecked: lastRun !== undefined && hasFinishedRechecks(lastRun.coverage),
    ...changesSince(record, context),

    async find(given, done) {
      if (done) {
        for (const lookup of lastRun?.lookups ?? []) codebase.lookups.add(lookup);
        return { ...done, proposals: [] };
      }
      const checklist = await input.checklist();
      const run = (finder: Reviewer) =>
        finder.role === "critic" ? criticise(finder, checklist, given) : findDefects("plan", finder, given);
      const found = combineFinderResults(await Promise.all(team.finders.map(run)));
      return { ...found, proposals: found.proposals.map((list) => list.map(withStepAndCap)) };
    },

    sectionsForTriage: async (findings) => ({
      "code around the quotations": await describeQuotedCode(findings, codebase),
    }),
    clearableFacts: (ids) =>
      clearableAmong(
        input.facts.filter(({ id }) => !ids || ids.includes(id)),
        input.passagesOn,
        context,
      ),
    withCaps: withStepAndCap,

    async conclude(review) {
      if (!isRemembered) return review;
      const { coverage, dropped } = review;
      const lookups = [...codebase.lookups].sort();
      const answersDigest = await digestOfAnswers(lookups, context);
      const run = {
        inputDigest,
        coverage,
        dropped,
        // The finders' own are unknown if their run was stored without them.
        lookups: lastRun && !lastRun.lookups && coverage.some(({ reused }) => reused) ? undefined : lookups,
        answersDigest,
        treeId: await job.baseline.contentId(),
      };
      return { ...review, lastRun: run, lastReviewed: reviewedVersion(input, coverage, reuse.isFull) };
    },
  };
}

async function digestOfAnswers(lookups: string[], { codebase, planPath }: Sources): Promise<string> {
  const answers = await pLimit(LOOKUPS_AT_ONCE).map(lookups, async (lookup) =>
    digest(JSON.stringify(await codebase.replay(lookup, planPath))),
  );
  return digest(answers.join());
}

/** Line digests are kept only of a review that read the whole plan, since they are what makes a finding late. */
function reviewedVersion(
  { job, documents, planDigest, record }: PlanInput,
  coverage: Coverage[],
  isFull: boolean,
): PlanRecord["lastReviewed"] {
  const before = record?.lastReviewed;
  if (!isFinished(coverage)) return before && isFull ? { ...before, ...NO_DIGESTS } : before;
  return {
    planDigest,
    ...(coverage.some(ranLowOnBudget) ? NO_DIGESTS : digestsOf(documents)),
    commits: [job.baseline.commit, ...(job.mergeBase ? [job.mergeBase] : [])],
  };
}

/** A plan's rule for lateness: a finding is on unchanged content if its line and all its evidence were there before. */
function changesSince(
  record: PlanRecord | undefined,
  sources: Sources,
): Pick<Work<Saved>, "editedLines" | "changeStateOf"> {
  const edits = sources.documents.map((own) => ({
    file: own.file,
    hunks: changesIn(own, record?.lastReviewed)?.hunks,
  }));
  if (!record?.lastReviewed || edits.some(({ hunks }) => !hunks))
    return { changeStateOf: async () => "unknown" };
  const editedLines = new Map(
    edits.map(({ file, hunks = [] }) => [file, new Set(hunks.flatMap(({ added }) => added))]),
  );
  // Deleting a passage can break any other step, unless it was deleted to answer a finding.
  const hasUnexplainedDeletion =
    Object.keys(record.lastReviewed.documentDigests ?? {}).some(
      (name) => !edits.some(({ file = "" }) => nameOf(file) === name),
    ) ||
    edits.some(({ file, hunks = [] }) =>
      hunks.some(
        ({ removed, added }) =>
          removed.length > added.length &&
          !record.findings.some((old) => old.file === file && removed.includes(old.line)),
      ),
    );
  const { tree, installed } = sources.codebase;
  const { commits } = record.lastReviewed;
  const reviewedTree = once(async () => {
    for (const commit of commits) if (await tree.store.treeIdOf(commit)) return tree.store.tree(commit);
    return undefined;
  });

  const wasThere = async (item: Evidence): Promise<boolean> => {
    if (item.kind === "plan")
      return item.text.split("\n").every((_, offset) => !editedLines.get(item.file)?.has(item.line + offset));
    if (item.kind === "quote" && item.from) return item.from === "installed";
    const before = await reviewedTree();
    if (!before) return false;
    if (item.kind === "quote")
      return (await before.entries()).get(item.path)?.id === (await tree.entries()).get(item.path)?.id;
    const then = { ...sources, codebase: new Codebase(before, installed), laterTrees: [] };
    return (await validEvidence([item], then)).length > 0;
  };
  return {
    editedLines,
    async changeStateOf({ file, line, evidence }) {
      if (editedLines.get(file)?.has(line)) return "edited";
      return !hasUnexplainedDeletion && (await Promise.all(evidence.map(wasThere))).every(Boolean)
        ? "unchanged"
        : "unknown";
    },
  };
}
