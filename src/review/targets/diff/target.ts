import { type EarlierFindings, reopened } from "../../../ledger/lifecycle.ts";
import { isOpen } from "../../../verdict/finding.ts";
import type { Finding } from "../../../verdict/schema.ts";
import { coderFamilies } from "../../authors.ts";
import { ifEvidenceIsValid } from "../../evidence/citations.ts";
import { openSources } from "../../evidence/sources.ts";
import type { ReviewOptions } from "../../options.ts";
import { DIFF_PROMPTS } from "../../roles/prompts.ts";
import { teamForDiff } from "../../team.ts";
import { Patches } from "../../tools/diff.ts";
import { toolsForDiff } from "../../tools/toolbox.ts";
import { earlierFindings, type ReviewTarget } from "../target.ts";
import { diffBrief } from "./brief.ts";
import { DiffChanges } from "./changes.ts";
import type { DiffInput } from "./input.ts";
import type { PartsRead } from "./read.ts";
import { stepFindingId } from "./steps.ts";
import { type DiffSaved, diffWork } from "./work.ts";

export async function diffTarget(
  input: DiffInput,
  options: ReviewOptions,
): Promise<ReviewTarget<DiffSaved, PartsRead>> {
  const { job, plan, facts, record } = input;
  const head = facts.diff.after.code.tree;
  const trees = {
    path: job.path,
    baseline: head,
    head,
    laterTrees: [],
    lockfiles: head.store.tree(job.change.base),
  };
  const { sources, notes } = await openSources(trees, [{ plan }], options);
  const loaded = await earlierFindings(input, sources);
  // A finding's line gives only the parser's step.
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
      tools: () => toolsForDiff(sources.codebase, patches),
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
