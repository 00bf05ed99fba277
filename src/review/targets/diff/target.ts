import type { CheckedStep } from "../../../facts/diff/step.ts";
import { closeWithdrawnSteps, type EarlierFindings } from "../../../ledger/lifecycle.ts";
import type { ImplementationRecord, Recheck, ReviewRequest } from "../../../ledger/schema.ts";
import { meaningfulLines } from "../../../plan/edits.ts";
import { stepAt } from "../../../plan/plan.ts";
import type { FileChange } from "../../../repo/history.ts";
import { count, digest, withoutSpace } from "../../../util/text.ts";
import { wasCutShort } from "../../../verdict/coverage.ts";
import { isOpen } from "../../../verdict/finding.ts";
import type { Finding, StepRuling } from "../../../verdict/schema.ts";
import { coderFamilies } from "../../authors.ts";
import { ifStillHolding } from "../../evidence/citations.ts";
import { openSources } from "../../evidence/sources.ts";
import type { ReviewOptions } from "../../options.ts";
import { hasFinishedRechecks, reuseAllowedBy, setupDigest } from "../../reuse.ts";
import { DIFF_PROMPTS, PLAN_FINDING_PROMPTS } from "../../roles/prompts.ts";
import { recheck } from "../../roles/rechecker.ts";
import { contextFor, type ReviewContext } from "../../session/context.ts";
import { attributionOf, type Team, teamForDiff } from "../../team.ts";
import { Patches } from "../../tools/patches.ts";
import { toolsForDiff } from "../../tools/toolbox.ts";
import { earlierFindings, type ModelReview, type ReviewTarget, type Work } from "../target.ts";
import { diffBrief } from "./brief.ts";
import { DiffChanges, fileDigest } from "./changes.ts";
import { type DiffInput, stepsInChange } from "./input.ts";
import { divide } from "./parts.ts";
import { readParts } from "./read.ts";
import { finalRulings, outcomeOf, stepFindingId } from "./steps.ts";

interface Kept extends Pick<ImplementationRecord, "progress"> {
  rulings: Map<CheckedStep, StepRuling>;
  /** Whether the code avoids each open finding of the plan's review. */
  planRechecks: Recheck[];
}

export async function diffTarget(input: DiffInput, options: ReviewOptions): Promise<ReviewTarget<Kept>> {
  const { job, plan, facts, record } = input;
  const head = facts.diff.after.tree;
  const trees = { path: job.path, baseline: head, head, laterTrees: [] };
  const { sources, notes } = await openSources(trees, plan.lines, options);
  const earlier = closeWithdrawnSteps(
    await earlierFindings(record, plan, sources, options),
    stepsInChange(input).map((checked) => stepFindingId(checked, input)),
  );
  const stored = record?.progress;
  // A finding of the plan stays closed only while the code that avoids it is there.
  const planRechecks = await Promise.all(
    (stored?.planRechecks ?? []).map((old) => ifStillHolding(old, sources)),
  );
  const kept = {
    progress: stored && hasLostEvidence(earlier, input) ? { ...stored, rechecked: undefined } : stored,
    rulings: await new DiffChanges(input, stored).validRulings(earlier.findings, sources),
    planRechecks: planRechecks.filter((old) => old !== undefined),
  };
  return {
    sources,
    earlier,
    kept,
    async team(teamFor) {
      const team = teamFor(await coderFamilies(options.settings["author-model"], job.change));
      return { team: teamForDiff(team), notes: [...team.familyNotes, ...notes] };
    },
    async work(team, request) {
      const patches = new Patches(facts.diff);
      const context = contextFor(sources, options, {
        prompts: DIFF_PROMPTS,
        tools: () => toolsForDiff(sources.codebase, patches),
        brief: diffBrief(input),
        focus: request?.focus,
      });
      return workOn(input, team, context, request, { kept, patches });
    },
  };
}

/** A diff is read step by step and file by file: only what no earlier run has read as it is now. */
function workOn(
  input: DiffInput,
  team: Team,
  context: ReviewContext,
  request: ReviewRequest | undefined,
  { kept, patches }: { kept: Kept; patches: Patches },
): Work<Kept> {
  const { plan, planDigest, facts, planFindings } = input;
  const setup = setupDigest(
    team,
    [DIFF_PROMPTS, PLAN_FINDING_PROMPTS],
    context.budget,
    textOutsideSteps(input),
  );
  const changes = new DiffChanges(input, kept.progress);
  const allowed = reuseAllowedBy(request);
  const reused =
    allowed.reading && kept.progress?.setupDigest === setup && !changes.hasShrunk ? kept.progress : undefined;
  const keptRulings = reused ? kept.rulings : new Map<CheckedStep, StepRuling>();
  const version = digest(changes.codeDigest + planDigest);
  const rechecked =
    allowed.rechecks && kept.progress?.rechecked?.of === version ? kept.progress.rechecked : undefined;
  const claims = facts.steps.map(({ claim }) => claim);
  const inputDigest = digest(JSON.stringify([version, input.files.map(fileDigest), claims]));

  const steps = stepsInChange(input).filter((checked) => !keptRulings.has(checked));
  const wasRead = (file: FileChange) => reused !== undefined && changes.wasRead(file);
  const files = input.files.filter((file) => !wasRead(file));
  const toRecheck = planFindings.filter(({ id }) => !rechecked?.ids.includes(id));
  const allRead = {
    coverage: team.finders.map((finder) => ({ ...attributionOf(finder), finished: true })),
    dropped: reused?.lastRun.dropped ?? [],
  };

  const find: Work<Kept>["find"] = async (sections, earlierIds) => {
    const division = await divide(steps, files, patches, context.budget["diff-tokens"]);
    const onPlan = planFindings.map(({ line, title }) => `- line ${line}: ${title}`).join("\n");
    const [read, ofPlan] = await Promise.all([
      readParts(
        team.finders,
        division,
        context,
        { ...sections, "open findings on the plan": onPlan },
        earlierIds,
      ),
      recheck(team, toRecheck, { ...context, prompts: PLAN_FINDING_PROMPTS }),
    ]);
    const planRechecks = [
      ...kept.planRechecks.filter(({ id }) => !ofPlan.rechecks.some((newer) => newer.id === id)),
      ...ofPlan.rechecks,
    ];

    const conclude = async (review: ModelReview) => {
      const { rulings, coverage } = finalRulings(new Map([...keptRulings, ...read.rulings]), review, input);
      const progress = {
        setupDigest: setup,
        // Left empty if a finder was cut short, since a matching digest is what makes a finding late.
        planDigest: coverage.some(wasCutShort) ? "" : planDigest,
        filesRead: input.files.filter((file) => wasRead(file) || !read.unread.has(file)).map(fileDigest),
        filesOfNoStep: changes.filesOfNoStep,
        steps: [...rulings].map(([checked, ruling]) => changes.toStore(checked, ruling)),
        planRechecks,
        rechecked: hasFinishedRechecks(coverage)
          ? { of: version, ids: planFindings.map(({ id }) => id) }
          : undefined,
        lastRun: { inputDigest, coverage, dropped: review.dropped },
      };
      const note = `The rulings on ${count(keptRulings.size, "step")} are from an earlier run on the same files.`;
      const notes = [...review.notes, ...(keptRulings.size > 0 ? [note] : [])];
      return { ...review, coverage, notes, rulings, planRechecks, progress };
    };
    const locate = (finding: Finding): Finding => ({
      ...finding,
      step: stepAt(plan, finding.line)?.id,
      subject: finding.evidence.find((item) => item.kind === "quote")?.path,
    });
    return {
      proposals: read.proposals.map((findings) => findings.map(locate)),
      steps: [...read.rulings].map(([checked, ruling]) =>
        outcomeOf(checked, ruling, changes.hasChanged(checked), input),
      ),
      dropped: read.dropped,
      coverage: [...read.coverage, ...ofPlan.coverage],
      conclude,
    };
  };
  return {
    context,
    allRead: steps.length + files.length + toRecheck.length === 0 ? allRead : undefined,
    lastRun: reused?.lastRun.inputDigest === inputDigest ? reused.lastRun : undefined,
    isRechecked: rechecked !== undefined,
    changeStateOf: async (finding) => ((await changes.couldHaveSeen(finding)) ? "unchanged" : "edited"),
    find,
  };
}

/** The plan's goals and constraints, which bear on every step. */
function textOutsideSteps({ plan, facts }: DiffInput): string {
  const steps = facts.steps.map(({ step }) => step);
  const lines = meaningfulLines(plan.lines.join("\n")).filter((_, index) => !stepAt({ steps }, index + 1));
  return withoutSpace(lines.join(""));
}

/** An open finding can lose evidence by a change outside the diff, and is then rechecked. */
function hasLostEvidence({ findings }: EarlierFindings, { record }: DiffInput): boolean {
  const amountBefore = (id: string) => record?.findings.find((old) => old.id === id)?.evidence.length ?? 0;
  return findings.some((finding) => isOpen(finding) && finding.evidence.length < amountBefore(finding.id));
}
