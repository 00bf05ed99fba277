import * as z from "zod";
import { SEVERITIES, STEP_STATUSES, TRIAGE_ANSWERS, VERDICTS } from "./constants.ts";

// The JSON report. Its fields and their ids in schemas/report.schema.json are public, so never rename or remove one.

const text = z.string();
const number = z.number();
const flag = z.literal(true).optional();
const maybeText = text.optional();
const decision = z.object({ by: text, reason: text });

const verdict = z.enum(VERDICTS).meta({ id: "Verdict" });
export const severity = z.enum(SEVERITIES).meta({ id: "Severity" });
const waitReason = z.enum(["outsider", "rounds", "override"]).meta({
  id: "Hold",
  description:
    "`outsider`: the change may come from someone without write access. `rounds`: `max-rounds` is reached. `override`: the verdict is overridden.",
});
const role = z
  .enum([
    "explorer",
    "critic",
    "verifier",
    "red-team",
    "simplifier",
    "rechecker",
    "refuter",
    "lead",
    "planner",
  ])
  .meta({ id: "Role" });

export const usage = z
  .object({
    turns: number,
    inputTokens: number,
    cachedTokens: number.describe("The part of the input that was read from the provider's cache."),
    outputTokens: number,
    cost: number.optional().describe("In US dollars; absent unless the price of every turn is known."),
  })
  .meta({ id: "Usage" });

const attribution = z.object({
  reviewer: text.describe("`facts` for the fact check, or a model's name."),
  role: role.optional(),
  definition: maybeText.describe("The name of the reviewer definition that a critic followed."),
});

const file = maybeText.describe("The document that `line` is in, if the plan is a folder.");

const quote = z.object({
  kind: z.literal("quote"),
  path: text,
  line: number,
  text,
  from: z
    .enum(["installed", "head", "base"])
    .optional()
    .describe("Where the text is from, if not the baseline. `installed` means a dependency's source."),
});
const search = z.object({
  kind: z.literal("search"),
  text: text.describe("What plangate searched for, and what it found."),
  absent: z.object({ path: text, text }).optional().describe("Text that a model says `path` lacks."),
});
const evidence = z
  .discriminatedUnion("kind", [
    quote,
    z.object({ kind: z.literal("plan"), file, line: number, text }),
    search,
  ])
  .meta({ id: "Evidence" });

export const justification = z
  .object({ reviewer: text, reason: text, evidence: z.array(evidence) })
  .meta({ id: "Grounds", description: "Why a reviewer ruled as it did." });
const refutation = z
  .object({
    ruling: z.enum(["accepted", "lowered", "rejected", "untested"]),
    ...justification.shape,
    proposed: severity.optional().describe("The severity before triage; absent for BLOCKER."),
  })
  .meta({ id: "Refutation", description: "Triage's ruling on a BLOCKER or a MAJOR." });
const triage = z
  .object({
    holds: z
      .enum(TRIAGE_ANSWERS.holds)
      .describe("Whether the defect is real. `recalled`: that depends on the model's memory of a library."),
    reach: z.enum(TRIAGE_ANSWERS.reach).describe("How common the affected code path is."),
    harm: z.enum(TRIAGE_ANSWERS.harm),
    caught: z.enum(TRIAGE_ANSWERS.caught).describe("Who notices first. `build` is a compiler or a test."),
    why: text,
  })
  .meta({ id: "Triage", description: "Triage's answers about a finding, which explain its ruling." });
const agreement = attribution.extend({ severity, title: text, consequence: maybeText });

export const finding = z
  .object({
    id: text.describe("Unique in its review. It stays the same when the finding's line moves."),
    severity,
    status: z.enum(["open", "fixed", "dismissed"]),
    closedAs: z
      .enum(["put-off", "exempted"])
      .optional()
      .describe("Refines `dismissed`: the step is put off, or an ignore marker or rule exempts it."),
    new: z.boolean().optional().describe("Whether it is new since the plan's last edit. Needs a ledger."),
    late: flag.describe(
      "An earlier release lowered it because it was on text that an earlier round had passed. It awaits triage.",
    ),
    rule: text,
    file,
    line: number.describe("The line in the plan, counted from 1."),
    planText: maybeText.describe("The text of that line. Only a model's finding has it."),
    step: maybeText.describe("The id of the step that contained the line when the finding was last raised."),
    subject: maybeText.describe("The path or symbol that a fact finding is about."),
    title: text,
    consequence: maybeText.describe("What goes wrong if the plan is followed."),
    wanted: maybeText.describe("The log or measurement that is needed, if the repository cannot answer."),
    confirm: maybeText.describe("How to check an assumption about a library or service that was not read."),
    fix: text,
    suggestion: z
      .object({ before: text, after: text })
      .optional()
      .describe("The plan's line and its exact replacement. Needs `inline` in the config."),
    evidence: z.array(evidence),
    output: maybeText.describe("The end of what a failed test command printed."),
    ...attribution.shape,
    agreed: z.array(agreement).optional().describe("Other reports of the same defect, in their own words."),
    repeats: maybeText.describe("The id of an earlier finding that this may repeat, until triage rules."),
    sameAs: maybeText.describe(
      "The id of the finding that this duplicates. Both are listed if their states differ.",
    ),
    refutation: refutation.optional(),
    promised: flag.describe(
      "This fact finding was refuted because the plan creates its subject, so the code must have it.",
    ),
    triage: triage.optional(),
    recheck: justification.optional().describe("Why a recheck found it fixed, or still open."),
    dismissal: decision.optional(),
    laterCommits: z
      .array(z.object({ commit: text, subject: text }))
      .optional()
      .describe("From `plangate replay`: later commits that touched the quoted code. They prove nothing."),
  })
  .meta({ id: "Finding" });

export const droppedFinding = attribution.extend({ severity, title: text, reason: text }).meta({
  id: "DroppedFinding",
  description: "A model's finding whose evidence was not confirmed, or a new MINOR on unchanged text.",
});

export const coverage = attribution
  .extend({
    finished: z.boolean(),
    reason: maybeText.describe("Why the reviewer did not finish."),
    hurried: flag.describe("The reviewer was told to submit early, because its budget ran low."),
    unexamined: z.array(text).optional().describe("The ids of the steps that this critic did not examine."),
    held: waitReason.optional().describe("Why the model review is waiting for a person's request."),
    reused: flag.describe("The result was reused from an earlier run on the same content."),
    usage: usage.optional(),
  })
  .meta({ id: "Coverage" });

const stepStatus = z.enum(STEP_STATUSES).meta({ id: "StepStatus" });
export const stepRuling = z.object({ status: stepStatus, ...justification.shape });
const claimed = z.boolean().describe("Whether the change says that it implements the step.");
const progress = z
  .enum(["earlier", "here", "left"])
  .optional()
  .describe("Done by an earlier change, done by this one, or still to do. Absent if unknown.");
const stepReport = stepRuling
  .extend({ id: text, title: text, line: number, claimed, progress })
  .meta({ id: "StepReport" });
const rewording = z.object({
  before: maybeText.describe("The lines that an amendment removes."),
  after: maybeText.describe("The lines that an amendment adds."),
});
export const planChange = z
  .object({
    change: z.enum(["dropped", "reworded", "added"]),
    id: text,
    title: text,
    newId: maybeText.describe("The new id of a reworded step, if that has changed too."),
    ...rewording.shape,
  })
  .meta({ id: "PlanChange", description: "How a step differs from an earlier version of the plan." });

const amendment = z
  .object({
    pending: z.boolean().describe("The latest text is not accepted, so an earlier one is used."),
    acceptedBy: maybeText.describe("Who accepted the text that the code is checked against."),
    outsideSteps: rewording.optional(),
  })
  .meta({ id: "Amendment", description: "The change edits the merged plan that it implements." });

const point = z.object({ text, file, line: number }).meta({ id: "Point" });
const paths = z.array(text);
export const summary = z
  .object({
    reviewer: text.describe("The model that wrote the summary, or `facts` if no model did."),
    goal: maybeText,
    steps: number,
    files: z.object({ create: paths, change: paths, delete: paths }),
    migrations: z.array(point).describe("Changes to stored data or to its schema."),
    decisions: z.array(point).describe("Choices that are not defects, but would be costly to undo."),
    sinceLastRound: z
      .object({ steps: z.array(planChange), fixed: number, new: number })
      .optional()
      .describe("How the plan's last edit changed its steps and findings. Needs a ledger."),
  })
  .meta({
    id: "Summary",
    description: "A summary of a plan for the person who approves it. It does not affect the verdict.",
  });

const explanation = z
  .object({
    file,
    line: number,
    subject: text,
    state: z.enum(["confirmed", "refuted", "unchecked"]),
    why: text,
  })
  .meta({ id: "Explanation", description: "How the fact check read a reference, and what it found." });

const dispute = z
  .object({
    id: text,
    by: text,
    argument: text,
    outcome: z.enum(["withdrawn", "lowered", "upheld", "unanswered"]),
    ...justification.shape,
  })
  .meta({ id: "Dispute", description: "Triage's answer to an argument against a finding." });

const review = z
  .object({
    kind: z.enum(["plan", "implementation"]),
    plan: text,
    verdict,
    baseline: maybeText.describe("The commit that evidence is quoted from; absent for the working tree."),
    summary: summary.optional(),
    landed: flag.describe("The plan is already implemented."),
    coverage: z.array(coverage),
    findings: z.array(finding).describe("Open findings come first, and the worst first among them."),
    dropped: z.array(droppedFinding),
    refuted: z
      .array(finding)
      .describe("Findings that were shown to be false. They do not affect the verdict."),
    disputes: z.array(dispute).optional().describe("The disputes that this run answered."),
    references: z
      .object({ confirmed: number, refuted: number, unchecked: number })
      .describe("How many of the plan's references are right, wrong (`refuted`) or unchecked."),
    notes: z.array(text),
    otherCallers: z.array(text).optional().describe("The `notes` on callers that the plan does not mention."),
    unreadComments: number.optional().describe("For a plan in an issue: how many comments were not read."),
    spent: usage.optional().describe("The total usage of all the runs that the ledger covers."),
    stuckAfter: number.optional().describe("The number of NO-GO rounds, once it has reached `max-rounds`."),
    brief: maybeText,
    explanations: z.array(explanation).optional().describe("Present with `--explain`."),
    planCommit: maybeText.describe("The commit that the plan was read from, if not the head."),
    steps: z.array(stepReport).optional().describe("The plan's steps, in a review of an implementation."),
    unplanned: z.array(text).optional().describe("Changed files that no step names."),
    planChanges: z.array(planChange).optional(),
    amendment: amendment.optional(),
    advisory: flag.describe("The review is shown, but does not affect the overall verdict."),
  })
  .meta({ id: "Review" });

const answer = justification
  .extend({ id: text, severity, title: text, decision: z.enum(["corrected", "accepted", "rejected"]) })
  .meta({
    id: "Answer",
    description: "`corrected` is done by code. The lead model gives the other decisions.",
  });
const revision = z
  .object({
    plan: text,
    was: verdict.describe("The verdict before the revision."),
    rounds: number,
    answers: z.array(answer),
    patch: text.describe("A unified diff; empty if nothing changed."),
  })
  .meta({ id: "Revision" });

const loop = z.object({
  outcome: z.enum(["passed", "failed", "paused", "stopped"]),
  reason: maybeText,
  id: text,
  branch: text,
  worktree: maybeText.describe("Where the work is checked out. Absent once the loop has passed."),
  folder: text.describe("Where the prompts, outputs and reviews are."),
});

export const resultSchema = z.object({
  schema: z.literal(1),
  verdict: verdict.describe("A loop is NO-GO if it failed, and INCOMPLETE if it paused or stopped."),
  reviews: z.array(review),
  error: maybeText.describe("Why the run stopped before it could review."),
  override: decision.optional().describe("Who made the gate pass for this commit, whatever the verdict."),
  skipped: z
    .object({
      by: text,
      label: text,
      blockers: z
        .array(text)
        .optional()
        .describe("The titles of the BLOCKERs that earlier runs left open or waived."),
    })
    .optional()
    .describe("Someone with write access set the skip label, so the verdict is GO."),
  nothingToReview: maybeText.describe(
    "Why nothing was reviewed, if there is more to say than that no plan changed.",
  ),
  notices: z.array(text).optional().describe("Messages about the run as a whole."),
  revision: revision.optional().describe("From `plangate revise`. The review is then of the revised plan."),
  loop: loop.optional().describe("From `plangate loop`."),
});

export type Answer = z.output<typeof answer>;
export type Attribution = z.output<typeof attribution>;
export type Coverage = z.output<typeof coverage>;
export type DisputeAnswer = z.output<typeof dispute>;
export type DroppedFinding = z.output<typeof droppedFinding>;
export type Evidence = z.output<typeof evidence>;
export type Explanation = z.output<typeof explanation>;
export type Finding = z.output<typeof finding>;
export type WaitReason = z.output<typeof waitReason>;
export type Justification = z.output<typeof justification>;
export type PlanChange = z.output<typeof planChange>;
export type Point = z.output<typeof point>;
export type Result = z.output<typeof resultSchema>;
export type Review = z.output<typeof review>;
export type Revision = z.output<typeof revision>;
export type Role = z.output<typeof role>;
export type Severity = z.output<typeof severity>;
export type StepReport = z.output<typeof stepReport>;
export type StepRuling = z.output<typeof stepRuling>;
export type StepStatus = z.output<typeof stepStatus>;
export type Summary = z.output<typeof summary>;
export type Triage = z.output<typeof triage>;
export type Usage = z.output<typeof usage>;
export type Verdict = z.output<typeof verdict>;
