import type { CheckedStep } from "../../../facts/diff/step.ts";
import { type EarlierFindings, reopened } from "../../../ledger/lifecycle.ts";
import type { ImplementationRecord, Recheck } from "../../../ledger/schema.ts";
import { meaningfulLines } from "../../../plan/edits.ts";
import { stepAt } from "../../../plan/plan.ts";
import type { FileChange } from "../../../repo/history.ts";
import { count, digest, withoutSpace } from "../../../util/text.ts";
import { isFinished } from "../../../verdict/coverage.ts";
import { isOpen } from "../../../verdict/finding.ts";
import type { Finding, StepRuling } from "../../../verdict/schema.ts";
import { coderFamilies } from "../../authors.ts";
import { ifEvidenceIsValid } from "../../evidence/citations.ts";
import { openSources } from "../../evidence/sources.ts";
import type { ReviewOptions } from "../../options.ts";
import { hasFinishedRechecks, setupDigest } from "../../reuse.ts";
import { DIFF_PROMPTS, PLAN_FINDING_PROMPTS } from "../../roles/prompts.ts";
import { recheck } from "../../roles/rechecker.ts";
import { withSections } from "../../roles/reviewer.ts";
import { attributionOf, teamForDiff } from "../../team.ts";
import { diffTool, Patches } from "../../tools/diff.ts";
import { toolsFor } from "../../tools/toolbox.ts";
import { earlierFindings, type ReviewRun, type ReviewTarget, type Work } from "../target.ts";
import { diffBrief } from "./brief.ts";
import { DiffChanges, fileDigest } from "./changes.ts";
import { type DiffInput, stepsInChange } from "./input.ts";
import { diffFor, splitIntoParts } from "./parts.ts";
import { type PartsRead, readParts } from "./read.ts";
import { parsedSteps, Requirements, requirementsAmong } from "./requirements.ts";
import { finalRulings, outcomeOf, stepFindingId } from "./steps.ts";

interface DiffSaved extends Pick<ImplementationRecord, "progress"> {
  rulings: Map<CheckedStep, StepRuling>;
  /** The requirements that this run listed. */
  requirements?: CheckedStep[];
  /** Whether the code avoids each open or waived finding of the plan's review. */
  planRechecks: Recheck[];
}

export async function diffTarget(
  input: DiffInput,
  options: ReviewOptions,
): Promise<ReviewTarget<DiffSaved, PartsRead>> {
  const { job, plan, facts, record } = input;
  const head = facts.diff.after.code.tree;
  const lockfiles = head.store.tree(job.change.base);
  const trees = { path: job.path, baseline: head, head, laterTrees: [], lockfiles };
  const { sources, notes } = await openSources(trees, [{ plan }], options);
  const loaded = await earlierFindings(input, sources);
  // A finding's line identifies only a parsed step, so a requirement is found by the finding's id.
  const requirementOf = ({ id }: Finding) =>
    facts.steps.find((it) => it.step.isRequirement && stepFindingId(it, input) === id)?.step;
  const earlier = {
    ...loaded,
    findings: loaded.findings.map((old) => ({ ...old, step: requirementOf(old)?.id ?? old.step })),
  };
  const stored = record?.progress;
  // A finding of the plan stays closed only while the code that avoids it is there.
  const planRechecks = await Promise.all(
    (stored?.planRechecks ?? []).map((old) => ifEvidenceIsValid(old, sources)),
  );
  const changes = new DiffChanges(input, stored);
  const saved: DiffSaved = {
    progress: stored && hasLostEvidence(earlier, input) ? { ...stored, rechecked: undefined } : stored,
    rulings: await changes.validRulings(earlier.findings, sources),
    planRechecks: planRechecks.filter((old) => old !== undefined),
  };
  const isInCode = (id: string) =>
    record?.foundInCode?.includes(id) &&
    stored?.planRechecks.some((old) => old.id === id && !old.isFixed && !old.isWaived && !old.isUnbuilt);
  const patches = new Patches(facts.diff);
  return {
    sources,
    earlier,
    saved,
    rounds: record?.rounds ?? 0,
    otherFindings: input.planFindings.filter(({ id }) => isInCode(id)).map(reopened),
    async team(teamFor) {
      const team = teamFor(await coderFamilies(options.settings["author-model"], job.change));
      return { team: teamForDiff(team), notes: [...team.familyNotes, ...notes] };
    },
    context: async () => ({
      prompts: DIFF_PROMPTS,
      isOnCode: true,
      tools: () => [...toolsFor(sources.codebase), diffTool(patches)],
      brief: diffBrief(input),
    }),
    prepare: async (run) => diffWork(input, saved, changes, { patches, inDoubt: earlier.inDoubt }, run),
  };
}

/** An open finding can lose evidence by a change outside the diff, and is then rechecked. */
function hasLostEvidence({ findings }: EarlierFindings, { record }: DiffInput): boolean {
  const amountBefore = (id: string) => record?.findings.find((old) => old.id === id)?.evidence.length ?? 0;
  return findings.some((finding) => isOpen(finding) && finding.evidence.length < amountBefore(finding.id));
}

/** A diff's review is reused per step and per file. The reviewers get only what no earlier run has read unchanged. */
function diffWork(
  input: DiffInput,
  saved: DiffSaved,
  changes: DiffChanges,
  { patches, inDoubt }: { patches: Patches; inDoubt: Set<string> },
  { team, context, reuse }: ReviewRun,
): Work<DiffSaved, PartsRead> {
  const { plan, planDigest, planFindings } = input;
  const stored = saved.progress;
  const claims = parsedSteps(input.facts.steps).map(({ claim }) => claim);
  const inputDigest = digest(
    JSON.stringify([changes.codeAndPlanDigest, input.files.map(fileDigest), claims]),
  );
  const setup = setupDigest(team, [DIFF_PROMPTS, PLAN_FINDING_PROMPTS], context.budget, goalsOf(input));
  const reused =
    !reuse.mustReadAgain && stored?.setupDigest === setup && !changes.hasRevertedFile ? stored : undefined;
  const rechecked =
    !reuse.isFull && stored?.setupDigest === setup && stored.rechecked?.of === changes.codeAndPlanDigest
      ? stored.rechecked
      : undefined;
  const reusedRulings = reused ? saved.rulings : new Map<CheckedStep, StepRuling>();
  const wasRead = (file: FileChange) => reused !== undefined && changes.wasRead(file);

  const steps = stepsInChange(input).filter((checked) => !reusedRulings.has(checked));
  const files = input.files.filter((file) => !wasRead(file));
  const toRecheck = planFindings.filter(({ id }) => !rechecked?.ids.includes(id));
  const finishedRun = {
    coverage: team.reviewers.map((reviewer) => ({ ...attributionOf(reviewer), finished: true })),
    dropped: reused?.lastRun.dropped ?? [],
    notes: reused?.lastRun.notes,
  };
  const requirements = new Requirements(plan, input.facts.steps);
  const scope = digest(JSON.stringify([planDigest, claims]), 10);

  return {
    finishedRun: steps.length + files.length + toRecheck.length === 0 ? finishedRun : undefined,
    lastRun: reused?.lastRun.inputDigest === inputDigest ? reused.lastRun : undefined,
    isRechecked: rechecked !== undefined,
    isNewVersion: stored?.lastRun.inputDigest !== inputDigest || !isFinished(stored.lastRun.coverage),
    isOnUnchangedText: (finding) => changes.isOnReadFiles(finding),
    withLocation: (finding) => ({
      ...finding,
      step: stepAt(plan, finding.line)?.id,
      subject: finding.evidence.find((item) => item.kind === "quote")?.path,
    }),

    async find(given) {
      const division = await splitIntoParts(steps, files, patches, context.budget["diff-tokens"]);
      const onPlan = planFindings.map(({ line, title }) => `- line ${line}: ${title}`).join("\n");
      const withPlanFindings = withSections(given, { "findings on the plan": onPlan });
      const recheckContext = { ...context, prompts: PLAN_FINDING_PROMPTS, areOnPlan: true };
      const [read, planRecheck] = await Promise.all([
        readParts(
          team.reviewers,
          division,
          withPlanFindings,
          reused?.listedFor === scope ? undefined : requirements,
        ),
        recheck(team, toRecheck, recheckContext, ({ id }) => !input.openInPlan.has(id)),
      ]);
      const outcomes = [...read.rulings].map(([step, ruling]) =>
        outcomeOf(step, ruling, changes.hasChanged(step), input),
      );
      return { ...read, steps: outcomes, planRecheck };
    },

    sectionsForTriage: async (findings) => ({
      brief: context.brief,
      diff: await diffFor(findings, input, patches, context.budget["diff-tokens"]),
    }),

    async conclude(review, found, unfetched) {
      const { rulings, coverage } = finalRulings(reusedRulings, found.rulings, review, inDoubt, input);
      const newer = found.planRecheck?.rechecks ?? [];
      const planRechecks = [
        ...saved.planRechecks.filter((old) => !newer.some(({ id }) => id === old.id)),
        ...newer,
      ];
      const ids = planFindings.map(({ id }) => id);
      const listed = requirementsAmong([...input.facts.steps, ...requirements.listed]);
      const progress = {
        setupDigest: setup,
        planDigest,
        filesRead: input.files.filter((file) => wasRead(file) || !found.unread.has(file)).map(fileDigest),
        filesOfNoStep: changes.filesOfNoStep,
        steps: [...rulings].map(([checked, ruling]) => changes.toStore(checked, ruling)),
        listedFor: isFinished(found.coverage) && steps.length + files.length > 0 ? scope : reused?.listedFor,
        requirements: listed.length > 0 ? listed : undefined,
        planRechecks,
        rechecked: hasFinishedRechecks(coverage) ? { of: changes.codeAndPlanDigest, ids } : undefined,
        lastRun: { inputDigest, coverage, dropped: review.dropped, notes: unfetched },
      };
      const note = `The rulings on ${count(reusedRulings.size, "step")} are from an earlier run on the same files.`;
      const notes = [...review.notes, ...(reusedRulings.size > 0 ? [note] : [])];
      const toSave = { rulings, requirements: requirements.listed, planRechecks, progress };
      return { ...review, coverage, notes, ...toSave };
    },
  };
}

/** The plan's text outside its steps. It has the goals and constraints, which affect every step. */
function goalsOf({ plan, facts }: DiffInput): string {
  const steps = parsedSteps(facts.steps).map(({ step }) => step);
  const lines = meaningfulLines(plan.lines.join("\n")).filter((_, index) => !stepAt({ steps }, index + 1));
  return withoutSpace(lines.join(""));
}
