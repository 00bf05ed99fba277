import * as z from "zod";
import { GATES, OUTCOMES, TEST_OUTCOMES, VERDICTS } from "../verdict/constants.ts";
import * as report from "../verdict/schema.ts";

// Format 1. Every later release must read it: add only optional fields, or add a format and a migration.

const text = z.string();
const number = z.number();
const commit = text.regex(/^[0-9a-f]+$/);

/** An object whose stored keys differ from its keys in the code. `storedAs` maps each key to its stored name. */
function renamed<Shape extends z.ZodRawShape>(shape: Shape, storedAs: { [Key in keyof Shape]?: string }) {
  // The map goes both ways, so that one function serves for reading and for writing.
  const pairs = Object.entries(storedAs);
  const swapped = new Map([...pairs, ...pairs.map(([ours, stored]) => [stored, ours] as const)]);
  const swap = <Swapped>(value: object) =>
    Object.fromEntries(
      Object.entries(value).map(([key, field]) => [swapped.get(key) ?? key, field]),
    ) as Swapped;
  return z.codec(z.looseObject({}), z.object(shape), { decode: swap, encode: swap });
}

const finding = report.finding.omit({ output: true, dismissal: true });

const lineDigests = {
  lineDigests: text.optional(),
  /** For a folder plan: the line digests of each document, by file name. */
  documentDigests: z.record(text, text).optional(),
};

const reviewRecord = z.object({
  path: text,
  /** Where the plan was before it was renamed. Its dismissals may name those paths. */
  formerPaths: z.array(text).optional(),
  /** The digest of the plan as it was last reported on. */
  planDigest: text,
  ...lineDigests,
  /** Fact findings are recomputed on each run, and are stored only to tell which are new or fixed. */
  findings: z.array(finding),
  refuted: z.array(finding),
  spent: report.usage.optional(),
});
const DIGEST_KEYS = { planDigest: "text", lineDigests: "lines" };

/** The outcome of a model review, whether or not it finished. */
const run = {
  /** A digest of everything that the models were given. */
  inputDigest: text,
  coverage: z.array(report.coverage.omit({ held: true, reused: true, usage: true })),
  dropped: z.array(report.droppedFinding),
  /** Notes on the dependencies that could not be fetched. */
  notes: z.array(text).optional(),
};

/** `lookups` are the models' reads and searches. Without them, the run can be reused only on the same tree. */
const planRun = renamed(
  { ...run, lookups: z.array(text).optional(), answersDigest: text, treeId: text },
  { inputDigest: "key", answersDigest: "answers", treeId: "tree" },
);

/** The first of `commits` is the baseline. Nothing reads the others, which an earlier release stored. */
const reviewedVersion = renamed(
  {
    planDigest: text,
    ...lineDigests,
    commits: z.array(commit),
    /**
     * What was examined: a digest of the reviewers, the step count, and a digest of each step, file and brief entry.
     */
    examined: z.object({ setup: text, steps: number, digests: z.array(text) }).optional(),
  },
  DIGEST_KEYS,
);

const stepOutline = z.object({ id: text, title: text, digest: text });

const planReview = {
  ...reviewRecord.shape,
  lastRun: planRun.optional(),
  /** The version of the plan that the last finished model review saw. */
  lastReviewed: reviewedVersion.optional(),
  /** A critic's summary of this version of the plan. */
  summary: report.summary.omit({ sinceLastRound: true }).optional(),
};

const planRecord = renamed(
  {
    ...planReview,
    /** Set for a folder plan. `path` is then the path of the document that identifies the plan. */
    folder: text.optional(),
    /** NO-GO rounds in a row. */
    rounds: number,
    /** The steps of the plan's first version. */
    outline: z.array(stepOutline).optional(),
    /** The steps as they were last reported on. */
    lastOutline: z.array(stepOutline).optional(),
    /** What the plan's last edit did to its steps, and the ids of the findings that were open before it. */
    lastEdit: z.object({ steps: z.array(report.planChange), wereOpen: z.array(text) }).optional(),
    /** The review of the text that `revise` offered. It replaces this record's if the plan is changed to that text. */
    revised: z.object(planReview).optional(),
  },
  { ...DIGEST_KEYS, lastRun: "attempt", lastReviewed: "basis" },
);

/** A ruling on a step, with digests of the step and its claim, the files it used, and files that could overturn it. */
const judgedStep = renamed(
  { stepDigest: text, filesDigest: text, otherFilesDigest: text, ...report.stepRuling.shape },
  { stepDigest: "key", filesDigest: "state", otherFilesDigest: "beyond" },
);
const recheck = z.object({
  id: text,
  isFixed: z.boolean(),
  /** The finding was waived in the plan, and the reason given applies to the code too. */
  isWaived: z.boolean().optional(),
  /** The finding is on the plan, and the work that it concerns is not in the code yet. */
  isUnbuilt: z.boolean().optional(),
  ...report.justification.shape,
});

/** Something that the plan requires outside its steps. A verifier finds it, and quotes the plan's words. */
const requirement = z.object({ line: number, words: text });

/** What the models have read of a diff, and how they ruled. */
const diffProgress = renamed(
  {
    setupDigest: text,
    planDigest: text,
    /** A digest of each changed file that was read to its end. */
    filesRead: z.array(text),
    /** A digest of the path of each of those files that belonged to no step. */
    filesOfNoStep: z.array(text),
    steps: z.array(judgedStep),
    requirements: z.array(requirement).optional(),
    /** A digest of the plan and the claims when a verifier was last asked to list the requirements. */
    listedFor: text.optional(),
    /** Whether the code avoids each open or waived finding of the plan's review. */
    planRechecks: z.array(recheck),
    /** The last finished recheck. `of` is a digest of the code and the plan, and `ids` are the findings it covered. */
    rechecked: z.object({ of: text, ids: z.array(text) }).optional(),
    lastRun: renamed(run, { inputDigest: "key" }),
  },
  {
    setupDigest: "setup",
    planDigest: "text",
    filesRead: "files",
    filesOfNoStep: "loose",
    planRechecks: "planFindings",
    lastRun: "last",
  },
);

const stepWithFindings = stepOutline.extend({
  /** Whether the change has some of the step's work. Absent until the step has a serious finding while claimed. */
  isBegun: z.boolean().optional(),
  /** A digest of the changed files that belonged to the step. */
  filesDigest: text.optional(),
});

const implementationRecord = renamed(
  {
    ...reviewRecord.shape,
    progress: diffProgress.optional(),
    /** NO-GO rounds in a row. */
    rounds: number.optional(),
    /** The steps that have had findings. */
    steps: z.array(stepWithFindings).optional(),
    /** The ids of the plan's findings that any recheck has found in this change's code. */
    foundInCode: z.array(text).optional(),
  },
  { ...DIGEST_KEYS, progress: "reading" },
);

/** `severity` is the findings' severity when they were dismissed, if the ledger knew them. */
const dismissal = z.object({
  ids: z.array(text),
  severity: report.severity.optional(),
  by: text,
  reason: text,
  /** The plan that the dismissal applies to. An earlier release stored none, which means all plans. */
  plan: text.optional(),
  /** The ledger did not know the ids, so the next review finds their plan. Until then `plan` is as it was typed. */
  isUnbound: z.boolean().optional(),
  /** The id of the comment that has the `dismiss` command. */
  comment: number.optional(),
  /** The dismissal was given before there was code to look at, so the code is still checked for the defect. */
  isForPlanOnly: z.boolean().optional(),
});

/** The findings that were open or waived when a plan was merged. `pull` is the latest pull request that left any. */
const inheritedRecord = renamed(
  { ...reviewRecord.shape, pull: number.optional(), waivers: z.array(dismissal).optional() },
  DIGEST_KEYS,
);

/** A workflow job that writes this comment, as of its last run. */
const writingJob = z.object({
  /** A digest of the inputs that choose the job's plans. */
  scope: text,
  /** A digest of the names of the workflow, the job and the step. */
  place: text.optional(),
  run: text,
  head: commit,
  hasPlans: z.boolean(),
});

/** The version of an issue's body that is used as the plan. */
const issuePlan = z.object({
  number,
  /** Empty if the record of the first review was lost. */
  digest: text,
  /** Left out if it does not fit in the comment. */
  body: text.optional(),
  /** Who accepted this version, if it is an edit of the one that was first reviewed. */
  acceptedBy: text.optional(),
});

/** A person's decision to have the code checked against this amended text of a merged plan. */
const acceptance = z.object({ path: text, planDigest: text, by: text });

/** Findings with the same rule, severity and outcome. `by` is who exempted them. */
const findingGroup = z.object({
  rule: text,
  severity: report.severity,
  outcome: z.enum(OUTCOMES),
  by: text.optional(),
  ids: z.array(text),
});

/** The totals of all rounds on one plan, or on its code, in this change. Only `plangate stats` reads them. */
const reviewCounts = z.object({
  kind: z.enum(["plan", "implementation"]),
  path: text,
  /** How many versions got a verdict other than INCOMPLETE. `version` is a digest of the last. */
  rounds: number,
  version: text.optional(),
  firstVerdict: z.enum(VERDICTS).optional(),
  verdict: z.enum(VERDICTS),
  wasNoGo: z.boolean(),
  /** The change no longer has this plan or code. */
  isRemoved: z.boolean().optional(),
  /** Left out if they do not fit in the comment. */
  findings: z.array(findingGroup).optional(),
  /** The ids of findings that were already closed in a record copied from another pull request. */
  closedElsewhere: z.array(text).optional(),
  /** Some rounds or findings are missing, so the counts are lower bounds. */
  isPartial: z.boolean().optional(),
});

/** What is remembered of a change between runs. */
export const ledgerSchema = z.object({
  plans: z.array(planRecord),
  implementations: z.array(implementationRecord).optional(),
  inherited: z.array(inheritedRecord).optional(),
  issues: z.array(issuePlan).optional(),
  /** The test result for a head. It is stored because a run that a comment starts gets none. */
  tests: z.object({ head: commit, tree: text.optional(), outcome: z.enum(TEST_OUTCOMES) }).optional(),
  dismissals: z.array(dismissal),
  overrides: z.array(z.object({ head: commit, by: text, reason: text })),
  acceptances: z.array(acceptance).optional(),
  /** Plans that a person asked to have reviewed, and that the change does not edit. */
  named: z.array(text),
  /** The head that was last reported on, and its status. `lastComment` was the newest comment at its first report. */
  reported: z
    .object({
      head: commit,
      lastComment: number,
      gate: z.enum(GATES).optional(),
      status: text.optional(),
      hasWaiver: z.boolean().optional(),
    })
    .optional(),
  /** Has more than one entry if jobs with different plans were given the same `name`. */
  writers: z.array(writingJob).optional(),
  /** Kept apart from the records, which forget earlier rounds and may be copied to another pull request. */
  tallies: z.array(reviewCounts).optional(),
});

/** An empty `plans` means all plans. */
const reviewRequest = z.object({ plans: z.array(text), focus: text, full: z.boolean() });

/** Stored beside the ledger: the requested reviews that no run has done yet, and the id of the last command read. */
export const commandQueueSchema = z.object({ requests: z.array(reviewRequest), lastCommand: number });

/** Everything that is stored in plangate's comment or in a ledger file. */
export interface StoredState {
  ledger: Ledger;
  queue: CommandQueue;
}

export type Acceptance = z.output<typeof acceptance>;
export type CommandQueue = z.output<typeof commandQueueSchema>;
export type DiffProgress = z.output<typeof diffProgress>;
export type Dismissal = z.output<typeof dismissal>;
export type FindingGroup = z.output<typeof findingGroup>;
export type ImplementationRecord = z.output<typeof implementationRecord>;
export type InheritedRecord = z.output<typeof inheritedRecord>;
export type IssuePlan = z.output<typeof issuePlan>;
export type JudgedStep = z.output<typeof judgedStep>;
export type Ledger = z.output<typeof ledgerSchema>;
export type PlanRecord = z.output<typeof planRecord>;
export type Recheck = z.output<typeof recheck>;
export type Requirement = z.output<typeof requirement>;
export type ReviewRecord = z.output<typeof reviewRecord>;
export type ReviewRequest = z.output<typeof reviewRequest>;
export type StepOutline = z.output<typeof stepOutline>;
export type StepWithFindings = z.output<typeof stepWithFindings>;
export type ReviewCounts = z.output<typeof reviewCounts>;
export type TestOutcome = (typeof TEST_OUTCOMES)[number];
export type WritingJob = z.output<typeof writingJob>;
