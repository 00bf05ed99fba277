import { meaningfulLines } from "../../change/edits.ts";
import type { TracedStep } from "../../facts/diff/step.ts";
import { stepAt } from "../../plan/plan.ts";
import { count, digest, withoutSpace } from "../../text.ts";
import { type Finding, isOpen } from "../../verdict/finding.ts";
import type { ImplementationRecord, Reading } from "../../verdict/ledger.ts";
import type { Coverage, Hold, StepRuling } from "../../verdict/result.ts";
import { totalUsage } from "../../verdict/usage.ts";
import {
  asReused,
  gapsOf,
  HOLDS,
  isFinished,
  type ModelOptions,
  OVER_CAP,
  requestFor,
} from "../admission.ts";
import { coderFamilies } from "../author.ts";
import { readersOfDiff, type Seat, voiceOf } from "../cast.ts";
import { Codebase } from "../codebase.ts";
import { openDependencies } from "../dependencies.ts";
import { type Sources, stillHolding } from "../evidence.ts";
import type { Opinion } from "../panel.ts";
import { recall } from "../recall.ts";
import { toolsForDiff } from "../tools/toolbox.ts";
import { briefOn } from "./brief.ts";
import { isGap, withoutWithdrawn } from "./gaps.ts";
import { fileDigest, Memory } from "./memory.ts";
import { divide } from "./parts.ts";
import { Patches } from "./patches.ts";
import { DIFF_PROMPTS, PLAN_FINDING_PROMPTS } from "./prompts.ts";
import { runRound } from "./round.ts";
import type { Subject } from "./subject.ts";

export interface DiffConsultation extends Opinion {
  rulings: Map<TracedStep, StepRuling>;
  planRechecks: Reading["planFindings"];
  notes: string[];
  /** What to remember, if models ran. */
  work?: Pick<ImplementationRecord, "reading" | "spent">;
}

/** The models' opinion of a diff. They read only what no earlier run has. */
export async function consultOnDiff(subject: Subject, options: ModelOptions): Promise<DiffConsultation> {
  const { job, plan, text, facts, record } = subject;
  const { settings, casting, ledger } = options;
  const head = facts.diff.after.tree;
  const dependencies =
    casting && options.dependencies && (await openDependencies(options.dependencies, head));
  const codebase = new Codebase(head, dependencies?.installed);
  const sources = { codebase, witnesses: [], planPath: job.path, planLines: plan.lines };
  const recalled = await recall(record, plan, ledger?.dismissals ?? [], sources);
  const findings = withoutWithdrawn(recalled.findings, subject);
  const stored = new Memory(subject, record?.reading);
  const standing = {
    findings,
    refuted: recalled.refuted,
    rulings: await stored.standingRulings(findings, sources),
    planRechecks: await standingRechecks(subject, sources),
    dropped: [],
    coverage: [],
    notes: [],
  };
  // Earlier findings stand even in a run that has no key.
  if (!casting || subject.isBarred) return standing;

  const cast = casting(await coderFamilies(settings["author-model"], job.change));
  const seats = { readers: readersOfDiff(cast), refuter: cast.refuter };
  const notes = [...cast.kinship, ...(dependencies?.notes ?? [])];
  const notRun = (reason: string, held?: Hold) => ({
    ...standing,
    coverage: gapsOf(seats.readers, reason, held),
    notes,
  });
  if (!subject.isWithinCap) return notRun(OVER_CAP);

  const request = requestFor(job.path, ledger?.requests ?? []);
  const setup = setupOf([...seats.readers, seats.refuter], subject, options);
  const reading =
    record?.reading?.setup === setup && !request?.full && !request?.focus ? record.reading : undefined;
  const memory = new Memory(subject, reading);
  const kept = reading ? standing.rulings : new Map<TracedStep, StepRuling>();
  const steps = facts.steps.filter((traced) => traced.status !== "not-in-this-change" && !kept.has(traced));
  const files = subject.files.filter((file) => !memory.hasRead(file));
  const seen = digest(JSON.stringify([memory.diff, text, subject.planFindings.map(({ id }) => id)]));
  const isRecheckDue = request?.full || record?.reading?.rechecked !== seen;
  const isInQuestion = (finding: Finding) =>
    isOpen(finding) || (finding.status === "fixed" && recalled.inDoubt.has(finding.id));
  const ownFindings = isRecheckDue
    ? findings.filter((finding) => !isGap(finding) && isInQuestion(finding))
    : [];
  const planFindings = isRecheckDue ? subject.planFindings : [];
  const untested = findings.filter((finding) => isOpen(finding) && finding.refutation?.ruling === "untested");

  const key = digest(JSON.stringify([seen, facts.steps.map(({ claim }) => claim)]));
  const reused = (coverage: Coverage[]) => ({
    ...standing,
    dropped: reading?.last.dropped ?? [],
    coverage: coverage.map(asReused),
    notes,
  });
  if ([steps, files, ownFindings, planFindings, untested].every((owed) => owed.length === 0))
    return reused(seats.readers.map((seat) => ({ ...voiceOf(seat), finished: true })));
  const failure =
    reading?.last.key === key && !isFinished(reading.last.coverage)
      ? reused(reading.last.coverage)
      : undefined;
  if (failure && !request && options.noRetry) return failure;
  const hold = request ? undefined : await options.hold?.();
  if (hold) return failure ?? notRun(HOLDS[hold], hold);

  const patches = new Patches(facts.diff);
  const assignment = {
    ...sources,
    prompts: DIFF_PROMPTS,
    tools: () => toolsForDiff(codebase, patches),
    brief: briefOn(subject),
    budget: settings.budget,
    focus: request?.focus,
    progress: (message: string) => options.progress(`${job.path}, ${message}`),
  };
  const {
    unread,
    planRechecks: rechecks,
    ...round
  } = await runRound(subject, seats, assignment, {
    division: await divide(steps, files, patches, settings.budget["diff-tokens"]),
    past: { ...recalled, findings, isLate: async (finding) => !request?.full && stored.isLate(finding) },
    ownFindings,
    planFindings,
  });

  const rulings = new Map([...kept, ...round.rulings]);
  const planRechecks = rechecks
    ? [...rechecks].map(([id, recheck]) => ({ id, ...recheck }))
    : standing.planRechecks;
  const next: Reading = {
    setup,
    // Later findings are late only against a reading that was done in full.
    text: round.coverage.some(({ hurried }) => hurried) ? "" : text,
    files: subject.files.filter((file) => memory.hasRead(file) || !unread.has(file)).map(fileDigest),
    steps: [...rulings].map(([traced, ruling]) => memory.toStore(traced, ruling)),
    planFindings: planRechecks,
    rechecked: isFinished(round.coverage.filter(({ role }) => role === "rechecker")) ? seen : undefined,
    last: { key, coverage: round.coverage, dropped: round.dropped },
  };
  const spent = totalUsage([record?.spent, ...round.coverage.map(({ usage }) => usage)]);
  const spared =
    kept.size > 0
      ? [`The rulings on ${count(kept.size, "step")} are from an earlier run on the same files.`]
      : [];
  return { ...round, rulings, planRechecks, notes: [...notes, ...spared], work: { reading: next, spent } };
}

/** A digest of what bears on every step: the models, the prompts, the budget, and the plan's goals and constraints. */
function setupOf(seats: Seat[], { plan, facts }: Subject, { settings }: ModelOptions): string {
  const steps = facts.steps.map(({ step }) => step);
  const frame = meaningfulLines(plan.lines.join("\n")).filter((_, index) => !stepAt({ steps }, index + 1));
  return digest(
    JSON.stringify([
      seats.map(voiceOf),
      DIFF_PROMPTS,
      PLAN_FINDING_PROMPTS,
      settings.budget,
      withoutSpace(frame.join("")),
    ]),
  );
}

/** A finding of the plan stays closed only while the code that avoids it is there. */
async function standingRechecks({ record }: Subject, sources: Sources): Promise<Reading["planFindings"]> {
  const rechecks = await Promise.all(
    (record?.reading?.planFindings ?? []).map(async (recheck) => {
      const evidence = await stillHolding(recheck.evidence, sources);
      return evidence.length < recheck.evidence.length ? [] : [{ ...recheck, evidence }];
    }),
  );
  return rechecks.flat();
}
