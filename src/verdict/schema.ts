import * as z from "zod";
import { SEVERITIES, STEP_STATUSES, TRIAGE_ANSWERS, VERDICTS } from "./constants.ts";

// The JSON report. Its fields, and the ids that name them in schemas/report.schema.json, are published: only add.

const text = z.string();
const number = z.number();
const flag = z.literal(true).optional();
const maybeText = text.optional();
const decision = z.object({ by: text, reason: text });

const verdict = z.enum(VERDICTS).meta({ id: "Verdict" });
export const severity = z.enum(SEVERITIES).meta({ id: "Severity" });
const hold = z.enum(["outsider", "rounds", "override"]).meta({ id: "Hold" });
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
  reviewer: text.describe("`facts`, or a model's name."),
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
    .describe("Where the text is from, if not the baseline. `installed` is any dependency's source."),
});
const search = z.object({
  kind: z.literal("search"),
  text: text.describe("What code looked for, and what it found."),
  absent: z.object({ path: text, text }).optional().describe("A model's search, kept to be run again."),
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
      .describe("`recalled`: one link rests on memory of a library or service."),
    reach: z.enum(TRIAGE_ANSWERS.reach).describe("Which path meets the defect."),
    harm: z.enum(TRIAGE_ANSWERS.harm),
    caught: z.enum(TRIAGE_ANSWERS.caught).describe("Who notices first. `build` is a compiler or a test."),
    why: text,
  })
  .meta({ id: "Triage", description: "The answers that the ruling rests on." });
const agreement = attribution.extend({ severity, title: text, consequence: maybeText });

export const finding = z
  .object({
    id: text.describe("Unique in its review. The line is no part of it."),
    severity,
    status: z.enum(["open", "fixed", "dismissed"]),
    closedAs: z
      .enum(["put-off", "exempted"])
      .optional()
      .describe(
        "Beside `dismissed`: its step is left to another change, or an ignore marker or rule covers it.",
      ),
    new: z.boolean().optional().describe("Whether it came with the plan's last edit. It needs a ledger."),
    late: flag.describe(
      "An earlier release capped it for coming late, and triage has yet to weigh it again.",
    ),
    rule: text,
    file,
    line: number.describe("In the plan, from 1."),
    planText: maybeText.describe("What that line says, for a model's finding."),
    step: maybeText.describe("The id of the step that holds the line."),
    subject: maybeText.describe("The path or symbol."),
    title: text,
    consequence: maybeText.describe("What goes wrong if the plan is followed."),
    wanted: maybeText.describe("The log or measurement that would settle what the repository cannot."),
    confirm: maybeText.describe(
      "How to check a link that rests on a framework or service that was not read.",
    ),
    fix: text,
    suggestion: z
      .object({ before: text, after: text })
      .optional()
      .describe("With the config's `inline`: the line, and its exact replacement."),
    evidence: z.array(evidence),
    output: maybeText.describe("The end of what a failed test command printed."),
    ...attribution.shape,
    agreed: z.array(agreement).optional().describe("Other reports of the same defect, in their own words."),
    repeats: maybeText.describe(
      "The earlier finding that its reviewer takes it for, until triage has ruled.",
    ),
    sameAs: maybeText.describe(
      "The finding that triage takes it for. It is listed apart if their states differ.",
    ),
    refutation: refutation.optional(),
    promised: flag.describe(
      "Of a withdrawn fact finding: the plan creates its subject, so the code must have it.",
    ),
    triage: triage.optional(),
    recheck: justification.optional().describe("Why it is fixed, or still open."),
    dismissal: decision.optional(),
    laterCommits: z
      .array(z.object({ commit: text, subject: text }))
      .optional()
      .describe("From `plangate replay`: commits that touched the code it quotes. A lead, not proof."),
  })
  .meta({ id: "Finding" });

export const droppedFinding = attribution.extend({ severity, title: text, reason: text }).meta({
  id: "DroppedFinding",
  description: "A model's finding whose evidence did not hold, or a new MINOR on unchanged text.",
});

export const coverage = attribution
  .extend({
    finished: z.boolean(),
    reason: maybeText.describe("Why it did not finish."),
    hurried: flag.describe("It was told to submit because its budget ran low."),
    unexamined: z.array(text).optional().describe("The ids of the steps that a critic passed over."),
    held: hold.optional().describe("Why the model waits for a person's request."),
    reused: flag.describe("From an earlier run on the same content."),
    usage: usage.optional(),
  })
  .meta({ id: "Coverage" });

const stepStatus = z.enum(STEP_STATUSES).meta({ id: "StepStatus" });
export const stepRuling = z.object({ status: stepStatus, ...justification.shape });
const claimed = z.boolean().describe("The change says that it carries the step out.");
const progress = z
  .enum(["earlier", "here", "left"])
  .optional()
  .describe("Done by an earlier change, done by this one, or still to do. Absent if that cannot be told.");
const stepReport = stepRuling
  .extend({ id: text, title: text, line: number, claimed, progress })
  .meta({ id: "StepReport" });
const rewording = z.object({
  before: maybeText.describe("Of an amendment: the lines that it takes out."),
  after: maybeText.describe("Of an amendment: the lines that it puts in."),
});
export const planChange = z
  .object({
    change: z.enum(["dropped", "reworded", "added"]),
    id: text,
    title: text,
    newId: maybeText.describe("Of a reworded step, if its id has changed too."),
    ...rewording.shape,
  })
  .meta({ id: "PlanChange", description: "How a step differs from an earlier version of the plan." });

const amendment = z
  .object({
    pending: z
      .boolean()
      .describe("The latest text is not accepted, so the code is held against an earlier one."),
    acceptedBy: maybeText.describe("Who accepted the text that the code is held against."),
    outsideSteps: rewording.optional(),
  })
  .meta({ id: "Amendment", description: "The change edits the merged plan that it implements." });

const point = z.object({ text, file, line: number }).meta({ id: "Point" });
const paths = z.array(text);
export const summary = z
  .object({
    reviewer: text.describe("The model that wrote it, or `facts` if it has only what code could read."),
    goal: maybeText,
    steps: number,
    files: z.object({ create: paths, change: paths, delete: paths }),
    migrations: z.array(point).describe("Changes to stored data or to its schema."),
    decisions: z.array(point).describe("Choices that are no defect, and would be costly to undo."),
    sinceLastRound: z
      .object({ steps: z.array(planChange), fixed: number, new: number })
      .optional()
      .describe("What the plan's last edit did to its steps and findings. It needs a ledger."),
  })
  .meta({
    id: "Summary",
    description: "A plan, for the person who approves it. It has no part in the verdict.",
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
    landed: flag.describe("The plan's work is already in the repository."),
    coverage: z.array(coverage),
    findings: z.array(finding).describe("Open ones first, worst first."),
    dropped: z.array(droppedFinding),
    refuted: z.array(finding).describe("Findings that triage rejected. They count for nothing."),
    disputes: z.array(dispute).optional().describe("Those that this run weighed."),
    references: z.object({ confirmed: number, refuted: number, unchecked: number }),
    notes: z.array(text),
    otherCallers: z.array(text).optional().describe("The notes that name callers which the plan leaves out."),
    unreadComments: number.optional().describe("Of a plan in an issue: its comments, which are not read."),
    spent: usage.optional().describe("By all the runs that the ledger covers."),
    stuckAfter: number.optional().describe("The NO-GO rounds so far, once a person must decide."),
    brief: maybeText,
    explanations: z.array(explanation).optional().describe("With `--explain`."),
    planCommit: maybeText.describe("The commit whose version of the plan is meant, if not the head's."),
    steps: z.array(stepReport).optional().describe("Of an implementation, as are the next two."),
    unplanned: z.array(text).optional().describe("Changed files that no step names."),
    planChanges: z.array(planChange).optional(),
    amendment: amendment.optional(),
    advisory: flag.describe("It is shown, and counts for nothing."),
  })
  .meta({ id: "Review" });

const answer = justification
  .extend({ id: text, severity, title: text, decision: z.enum(["corrected", "accepted", "rejected"]) })
  .meta({ id: "Answer", description: "Code corrects a finding, or the lead accepts or rejects it." });
const revision = z
  .object({
    plan: text,
    was: verdict.describe("The verdict before it."),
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
  worktree: maybeText.describe("Where the work is checked out, unless it passed."),
  folder: text.describe("Where the prompts, outputs and reviews are."),
});

export const resultSchema = z.object({
  schema: z.literal(1),
  verdict: verdict.describe("Of a loop: NO-GO if it failed, and INCOMPLETE if it paused or stopped."),
  reviews: z.array(review),
  error: maybeText.describe("Why the run stopped before it could review."),
  override: decision.optional().describe("A maintainer opened the gate for this head, whatever the verdict."),
  skipped: z
    .object({
      by: text,
      label: text,
      blockers: z
        .array(text)
        .optional()
        .describe("The titles of those that earlier runs left open or waived."),
    })
    .optional()
    .describe("By a maintainer's label. The run is GO."),
  nothingToReview: maybeText.describe(
    "Why there is no review, if the reason is not that the change has no plan.",
  ),
  notices: z.array(text).optional().describe("What a reader must know of the run as a whole."),
  revision: revision.optional().describe("From `plangate revise`, whose review is of the revised plan."),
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
export type Hold = z.output<typeof hold>;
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
