import type { PlanJob } from "../../change/job.ts";
import { lineDigests } from "../../ledger/lines.ts";
import type { Definition } from "../../config/definition.ts";
import type { Plan } from "../../plan/plan.ts";
import { type Finding, isBlocking } from "../../verdict/finding.ts";
import { type Basis, type PlanRecord, withDismissals } from "../../ledger/ledger.ts";
import type { Hold } from "../../verdict/result.ts";
import { totalUsage } from "../../verdict/coverage.ts";
import {
  asReused,
  gapsOf,
  HOLDS,
  isFinished,
  isRechecked,
  type ModelOptions,
  requestFor,
} from "../options.ts";
import { authorFamilies } from "../authors.ts";
import { OVER_CAP } from "../cap.ts";
import { Codebase } from "../evidence/codebase.ts";
import { openDependencies } from "../evidence/sources.ts";
import { changesSince } from "../lateness.ts";
import { convene, type Opinion } from "../run.ts";
import { PROMPTS } from "../roles/prompts.ts";
import { recall } from "../recall.ts";
import { attemptOf, isRepeatOf, keyOf } from "../reuse.ts";
import { toolsFor } from "../tools/toolbox.ts";

export interface Subject {
  job: PlanJob;
  plan: Plan;
  /** A digest of the plan. */
  text: string;
  brief: () => Promise<string>;
  facts: Finding[];
  place: (finding: Finding) => Finding;
  record: PlanRecord | undefined;
  isWithinCap: boolean;
}

export interface Consultation extends Opinion {
  notes: string[];
  /** What to remember, if models ran. */
  work?: Pick<PlanRecord, "attempt" | "basis" | "spent">;
}

/** The models' opinion of a plan: a new one if that is owed and allowed, and otherwise the one on record. */
export async function consult(subject: Subject, options: ModelOptions): Promise<Consultation> {
  const { job, plan, text, record } = subject;
  const { settings, casting, ledger } = options;
  const { sources, notes: onDependencies } = await sourcesFor(job, plan.lines, options);
  const dismissals = ledger?.dismissals ?? [];
  // Through the models' own codebase, so that a change to an earlier finding's evidence ends the reuse too.
  const { inDoubt, ...standing } = await recall(record, plan, dismissals, sources);
  // Earlier findings stand even in a run that has no key.
  if (!casting) return { ...standing, dropped: [], coverage: [], notes: [] };

  const cast = casting(await authorFamilies(settings["author-model"], job, plan.lines));
  const notes = [...cast.kinship, ...cast.notes, ...onDependencies];
  const notRun = (reason: string, held?: Hold) => ({
    ...standing,
    dropped: [],
    coverage: gapsOf(cast.finders, reason, held),
    notes,
  });
  if (!subject.isWithinCap) return notRun(OVER_CAP);

  const request = requestFor(job.path, ledger?.requests ?? []);
  const progress = (message: string) => options.progress(`${job.path}, ${message}`);
  const assignment = {
    ...sources,
    prompts: PROMPTS,
    tools: (definition?: Definition) => toolsFor(sources.codebase, definition),
    brief: await subject.brief(),
    budget: settings.budget,
    focus: request?.focus,
    progress,
  };
  const key = keyOf(text, cast, assignment);
  const repeated =
    record?.attempt && !request?.full && (await isRepeatOf(record.attempt, key, assignment))
      ? record.attempt
      : undefined;
  const reused = repeated && {
    ...standing,
    dropped: repeated.dropped,
    coverage: repeated.coverage.map(asReused),
    notes,
  };
  if (reused && !request?.focus && (isFinished(reused.coverage) || (!request && options.noRetry)))
    return reused;

  const isStuck =
    (record?.rounds ?? 0) >= settings["max-rounds"] &&
    [...withDismissals(subject.facts, dismissals), ...standing.findings].some(isBlocking);
  const hold = request ? undefined : isStuck ? "rounds" : await options.hold?.();
  if (hold) return reused ?? notRun(HOLDS[hold], hold);

  const changes = await changesSince(record, job, sources, request?.full ?? false);
  // With nothing changed, nothing can have been fixed.
  const isRecheckDue = !repeated || !isRechecked(repeated.coverage);
  const opinion = await convene(cast, assignment, {
    place: subject.place,
    past: { ...standing, inDoubt, ...changes },
    isRecheckDue,
  });
  if (!ledger) return { ...opinion, notes };
  const work = {
    attempt: await attemptOf(key, opinion, assignment),
    basis: basisAfter(opinion, subject, request?.full ?? false),
    spent: totalUsage([record?.spent, ...opinion.coverage.map(({ usage }) => usage)]),
  };
  return { ...opinion, notes, work };
}

/** What a model may read and quote while it works on a plan. */
export async function sourcesFor(job: PlanJob, planLines: string[], options: ModelOptions) {
  const dependencies = await openDependencies(options, job.baseline);
  const codebase = new Codebase(job.baseline, dependencies.installed, {
    tree: job.head,
    paths: job.companions ?? [],
  });
  return {
    sources: { codebase, witnesses: job.witnesses, planPath: job.path, planLines },
    notes: dependencies.notes,
  };
}

/** Later findings are late only against a review that was done in full. */
function basisAfter(
  { coverage }: Opinion,
  { job, plan, text, record }: Subject,
  wasAfresh: boolean,
): Basis | undefined {
  if (!isFinished(coverage))
    return record?.basis && (wasAfresh ? { ...record.basis, lines: undefined } : record.basis);
  const lines = coverage.some(({ hurried }) => hurried) ? undefined : lineDigests(plan.lines);
  return { text, lines, commits: [job.baseline.commit, ...(job.fork ? [job.fork] : [])] };
}
