import type { TracedStep } from "../../../facts/diff/step.ts";
import { count, digest } from "../../../util/text.ts";
import type { Finding } from "../../../verdict/finding.ts";
import type { ImplementationRecord, Reading } from "../../../ledger/ledger.ts";
import type { Coverage, Hold, StepRuling } from "../../../verdict/result.ts";
import { totalUsage } from "../../../verdict/coverage.ts";
import {
  asReused,
  gapsOf,
  HOLDS,
  isFinished,
  isRechecked,
  type ModelOptions,
  requestFor,
} from "../../options.ts";
import { coderFamilies } from "../../authors.ts";
import { OVER_CAP } from "../../cap.ts";
import { readersOfDiff, voiceOf } from "../../team.ts";
import { Codebase } from "../../evidence/codebase.ts";
import { openDependencies } from "../../evidence/sources.ts";
import { type Sources, stillHolding } from "../../evidence/citations.ts";
import type { Opinion } from "../../run.ts";
import { recall } from "../../recall.ts";
import { toolsForDiff } from "../../tools/toolbox.ts";
import { briefOn } from "./brief.ts";
import { withoutWithdrawn } from "./steps.ts";
import { fileDigest, Memory } from "./progress.ts";
import { isShaken, owedOn, setupOf } from "../../implementation/owed.ts";
import { divide } from "./parts.ts";
import { Patches } from "../../tools/patches.ts";
import { DIFF_PROMPTS } from "../../implementation/prompts.ts";
import { runRound } from "../../implementation/round.ts";
import type { Subject } from "./input.ts";

export interface DiffConsultation extends Opinion {
  rulings: Map<TracedStep, StepRuling>;
  planRechecks: Reading["planFindings"];
  notes: string[];
  /** What to remember. */
  work: Pick<ImplementationRecord, "reading" | "spent">;
}

/** The models' opinion of a diff. They read only what no earlier run has. */
export async function consultOnDiff(subject: Subject, options: ModelOptions): Promise<DiffConsultation> {
  const { job, plan, text, facts, record } = subject;
  const { settings, casting, ledger } = options;
  const head = facts.diff.after.tree;
  const dependencies = await openDependencies(options, head);
  const codebase = new Codebase(head, dependencies.installed);
  const sources = { codebase, witnesses: [], planPath: job.path, planLines: plan.lines };
  const recalled = await recall(record, plan, ledger?.dismissals ?? [], sources);
  const past = { ...recalled, findings: withoutWithdrawn(recalled.findings, subject) };
  const stored = new Memory(subject, record?.reading);
  const earlier =
    record?.reading && isShaken(past, subject)
      ? { ...record.reading, rechecked: undefined }
      : record?.reading;
  const standing = {
    findings: past.findings,
    refuted: past.refuted,
    rulings: await stored.standingRulings(past.findings, sources),
    planRechecks: await standingRechecks(subject, sources),
    dropped: [],
    coverage: [],
    notes: [],
    work: { reading: earlier, spent: record?.spent },
  };
  // Earlier findings stand even in a run that has no key.
  if (!casting || subject.isBarred) return standing;

  const cast = casting(await coderFamilies(settings["author-model"], job.change));
  const seats = { readers: readersOfDiff(cast), refuter: cast.refuter };
  const notes = [...cast.kinship, ...dependencies.notes];
  const notRun = (reason: string, held?: Hold) => ({
    ...standing,
    coverage: gapsOf(seats.readers, reason, held),
    notes,
  });
  if (!subject.isWithinCap) return notRun(OVER_CAP);

  const request = requestFor(job.path, ledger?.requests ?? []);
  const setup = setupOf([...seats.readers, seats.refuter], subject, settings.budget);
  const reading =
    earlier?.setup === setup && !stored.hasShrunk && !request?.full && !request?.focus ? earlier : undefined;
  const memory = new Memory(subject, reading);
  const kept = reading ? standing.rulings : new Map<TracedStep, StepRuling>();
  const version = digest(memory.diff + text);
  const owed = owedOn(
    subject,
    memory,
    kept,
    past,
    earlier?.rechecked?.of === version && !request?.full ? earlier.rechecked : undefined,
  );

  const key = digest(
    JSON.stringify([version, subject.files.map(fileDigest), facts.steps.map(({ claim }) => claim)]),
  );
  const reused = (coverage: Coverage[]) => ({
    ...standing,
    dropped: reading?.last.dropped ?? [],
    coverage: coverage.map(asReused),
    notes,
  });
  if (Object.values(owed).every((list) => list.length === 0))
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
  const isOnEdit = async (finding: Finding) => !(await stored.isLate(finding));
  const {
    unread,
    planRechecks: rechecks,
    ...round
  } = await runRound(subject, seats, assignment, {
    ...owed,
    division: await divide(owed.steps, owed.files, patches, settings.budget["diff-tokens"]),
    past: { ...past, isOnEdit, isLate: async (finding) => !request?.full && stored.isLate(finding) },
    kept,
    hasChanged: (traced) => stored.hasChanged(traced),
  });

  const planRechecks = [
    ...standing.planRechecks.filter(({ id }) => !rechecks?.has(id)),
    ...[...(rechecks ?? [])].map(([id, recheck]) => ({ id, ...recheck })),
  ];

  const next: Reading = {
    setup,
    // Later findings are late only against a reading that was done in full.
    text: round.coverage.some(({ hurried }) => hurried) ? "" : text,
    files: subject.files.filter((file) => memory.hasRead(file) || !unread.has(file)).map(fileDigest),
    loose: memory.loose,
    steps: [...round.rulings].map(([traced, ruling]) => memory.toStore(traced, ruling)),
    planFindings: planRechecks,
    rechecked: isRechecked(round.coverage)
      ? { of: version, ids: subject.planFindings.map(({ id }) => id) }
      : undefined,
    last: { key, coverage: round.coverage, dropped: round.dropped },
  };
  const spent = totalUsage([record?.spent, ...round.coverage.map(({ usage }) => usage)]);
  const spared =
    kept.size > 0
      ? [`The rulings on ${count(kept.size, "step")} are from an earlier run on the same files.`]
      : [];
  return { ...round, planRechecks, notes: [...notes, ...spared], work: { reading: next, spent } };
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
