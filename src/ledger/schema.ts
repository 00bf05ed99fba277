import * as z from "zod";
import { GATES, OUTCOMES, TEST_OUTCOMES, VERDICTS } from "../verdict/constants.ts";
import * as report from "../verdict/schema.ts";

// Format 1. Every later release must read it: add only optional fields, or add a format and a migration.

const text = z.string();
const number = z.number();
const commit = text.regex(/^[0-9a-f]+$/);

/** An object whose stored keys differ from those in the code. `storedAs` gives the stored key for each of ours. */
function renamed<Shape extends z.ZodRawShape>(shape: Shape, storedAs: { [Key in keyof Shape]?: string }) {
  // A swap serves both ways, and keeps a stored key that is spelled like one of ours from being read as it.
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
  /** Of the plan as it was last reported on. */
  planDigest: text,
  ...lineDigests,
  /** Fact findings are recomputed, and are here only to tell which are new or fixed. */
  findings: z.array(finding),
  refuted: z.array(finding),
  spent: report.usage.optional(),
});
const DIGEST_KEYS = { planDigest: "text", lineDigests: "lines" };

/** How a model review ended, finished or not. */
const run = {
  /** Of all that the models were given. */
  inputDigest: text,
  coverage: z.array(report.coverage.omit({ held: true, reused: true, usage: true })),
  dropped: z.array(report.droppedFinding),
  /** On the dependencies that could not be fetched. */
  notes: z.array(text).optional(),
};

/** Without the models' `lookups`, their reads and searches, the run is reused only on the same tree. */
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
    /** A digest of the reviewers, how many steps there were, and a digest of each step, file and entry of the brief that they examined. */
    examined: z.object({ setup: text, steps: number, digests: z.array(text) }).optional(),
  },
  DIGEST_KEYS,
);

const stepOutline = z.object({ id: text, title: text, digest: text });

const planReview = {
  ...reviewRecord.shape,
  lastRun: planRun.optional(),
  /** What the last finished model review saw. */
  lastReviewed: reviewedVersion.optional(),
  /** As a critic wrote it of this text. */
  summary: report.summary.omit({ sinceLastRound: true }).optional(),
};

const planRecord = renamed(
  {
    ...planReview,
    /** Set if the plan is this folder's documents, and `path` only stands for them. */
    folder: text.optional(),
    /** NO-GO rounds in a row. */
    rounds: number,
    /** The steps of the plan's first version. */
    outline: z.array(stepOutline).optional(),
    /** The steps as they were last reported on. */
    lastOutline: z.array(stepOutline).optional(),
    /** What the plan's last edit did to its steps, and the ids of the findings that were open before it. */
    lastEdit: z.object({ steps: z.array(report.planChange), wereOpen: z.array(text) }).optional(),
    /** The review of the text that `revise` offered. It takes this one's place if the plan becomes that text. */
    revised: z.object(planReview).optional(),
  },
  { ...DIGEST_KEYS, lastRun: "attempt", lastReviewed: "basis" },
);

/** Digests of the step and its claim, of the files that the ruling rests on, and of others that could overturn it. */
const judgedStep = renamed(
  { stepDigest: text, filesDigest: text, otherFilesDigest: text, ...report.stepRuling.shape },
  { stepDigest: "key", filesDigest: "state", otherFilesDigest: "beyond" },
);
const recheck = z.object({
  id: text,
  isFixed: z.boolean(),
  /** Of a finding that was waived in the plan: the reason for that holds for the code too. */
  isWaived: z.boolean().optional(),
  /** Of a finding on the plan: the work that it is about is not in the code. */
  isUnbuilt: z.boolean().optional(),
  ...report.justification.shape,
});

/** What a verifier found the plan to require beside its steps, in the plan's words. */
const requirement = z.object({ line: number, words: text });

/** What the models have read of a diff, and how they ruled. */
const diffProgress = renamed(
  {
    setupDigest: text,
    planDigest: text,
    /** A digest of each changed file that was read to its end. */
    filesRead: z.array(text),
    /** A digest of the path of each that belonged to no step. */
    filesOfNoStep: z.array(text),
    steps: z.array(judgedStep),
    requirements: z.array(requirement).optional(),
    /** A digest of the plan and the claims for which a verifier last had the chance to list them. */
    listedFor: text.optional(),
    /** Whether the code avoids each open or waived finding of the plan's review. */
    planRechecks: z.array(recheck),
    /** The last finished recheck: a digest `of` the code and the plan, and the plan's findings that it covered. */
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
  /** Set once the step has had a serious finding while it was claimed: whether this change has some of its work. */
  isBegun: z.boolean().optional(),
  /** Of the changed files that belonged to it. */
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
    /** The findings on the plan that a recheck has, at some time, found in this code. */
    foundInCode: z.array(text).optional(),
  },
  { ...DIGEST_KEYS, progress: "reading" },
);

/** `severity` is how severe the findings were, where the ledger knew them. */
const dismissal = z.object({
  ids: z.array(text),
  severity: report.severity.optional(),
  by: text,
  reason: text,
  /** The one plan that it holds in. An earlier release's has none, and holds in all. */
  plan: text.optional(),
  /** The ledger did not know the ids, so the next review settles the plan. Until then `plan` is as it was typed. */
  isUnbound: z.boolean().optional(),
  /** The id of the comment that asked for it. */
  comment: number.optional(),
  /** It was given before the defect could be seen in code, so the code is still checked for it. */
  isForPlanOnly: z.boolean().optional(),
});

/** The findings that were open or waived when a plan was merged, and the last pull request that has some. */
const inheritedRecord = renamed(
  { ...reviewRecord.shape, pull: number.optional(), waivers: z.array(dismissal).optional() },
  DIGEST_KEYS,
);

/** A workflow's job that writes this comment, as of its last run. */
const writer = z.object({
  /** A digest of the inputs that choose its plans. */
  scope: text,
  /** A digest of its workflow, job and step. */
  place: text.optional(),
  run: text,
  head: commit,
  hasPlans: z.boolean(),
});

/** The version of an issue's body that counts as a plan. */
const issuePlan = z.object({
  number,
  /** Empty if the record of the first review was lost. */
  digest: text,
  /** Left out if it does not fit. */
  body: text.optional(),
  /** The maintainer who let an edit count. */
  acceptedBy: text.optional(),
});

/** A person's decision to have the code held against this text of a merged plan. */
const acceptance = z.object({ path: text, planDigest: text, by: text });

/** Findings that ended alike. `by` is who exempted them. */
const findingGroup = z.object({
  rule: text,
  severity: report.severity,
  outcome: z.enum(OUTCOMES),
  by: text.optional(),
  ids: z.array(text),
});

/** What all the rounds on one plan, or on its code, came to in this change. Only `plangate stats` reads it. */
const tally = z.object({
  kind: z.enum(["plan", "implementation"]),
  path: text,
  /** How many versions got a verdict other than INCOMPLETE, and a digest of the last. */
  rounds: number,
  version: text.optional(),
  firstVerdict: z.enum(VERDICTS).optional(),
  verdict: z.enum(VERDICTS),
  wasNoGo: z.boolean(),
  /** The change no longer has this plan or code. */
  isRemoved: z.boolean().optional(),
  /** Left out if they do not fit. */
  findings: z.array(findingGroup).optional(),
  /** The ids of findings that came closed, with a record from another pull request on the same commit. */
  closedElsewhere: z.array(text).optional(),
  /** It lacks some rounds or findings, so its counts are lower bounds. */
  isPartial: z.boolean().optional(),
});

/** What is remembered of a change between runs. */
export const ledgerSchema = z.object({
  plans: z.array(planRecord),
  implementations: z.array(implementationRecord).optional(),
  inherited: z.array(inheritedRecord).optional(),
  issues: z.array(issuePlan).optional(),
  /** How the tests ended on a head, for the runs that a comment starts, which get no test result. */
  tests: z.object({ head: commit, tree: text.optional(), outcome: z.enum(TEST_OUTCOMES) }).optional(),
  dismissals: z.array(dismissal),
  overrides: z.array(z.object({ head: commit, by: text, reason: text })),
  acceptances: z.array(acceptance).optional(),
  /** Plans that a person asked to have reviewed, and that the change does not edit. */
  named: z.array(text),
  /** The head that the comment last reported on, the newest comment when it first did, and its last status. */
  reported: z
    .object({
      head: commit,
      lastComment: number,
      gate: z.enum(GATES).optional(),
      status: text.optional(),
      hasWaiver: z.boolean().optional(),
    })
    .optional(),
  /** More than one if jobs with other plans were given the same `name`. */
  writers: z.array(writer).optional(),
  /** Apart from the records, which forget earlier rounds and may be taken over by another pull request. */
  tallies: z.array(tally).optional(),
});

/** With no `plans`, it is for all of them. */
const reviewRequest = z.object({ plans: z.array(text), focus: text, full: z.boolean() });

/** Stored beside the ledger: the reviews that people asked for and no run has done, and the last comment read. */
export const commandQueueSchema = z.object({ requests: z.array(reviewRequest), lastCommand: number });

/** What one comment or file holds. */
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
export type Tally = z.output<typeof tally>;
export type TestOutcome = (typeof TEST_OUTCOMES)[number];
export type Writer = z.output<typeof writer>;
