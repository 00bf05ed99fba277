import { isStated } from "../change/implementation/claims.ts";
import type { DiffFacts } from "../facts/diff/check.ts";
import { earlierWork } from "../facts/diff/earlier-work.ts";
import { type CheckedStep, isOwn } from "../facts/diff/step.ts";
import { FACTS } from "../verdict/constants.ts";
import { isUnfinishedStep, quotedPathsIn } from "../verdict/finding.ts";
import type { StepReport, StepRuling } from "../verdict/schema.ts";

/**
 * Reports each step's ruling, by a model or else by the fact check, and whether it was done earlier, here or not yet.
 */
export function reportsOnSteps(
  steps: CheckedStep[],
  rulings: Map<CheckedStep, StepRuling>,
  facts: DiffFacts,
) {
  const { diff } = facts;
  const before = earlierWork(facts);

  async function progressOf(
    checked: CheckedStep,
    { status, reviewer, evidence }: StepRuling,
  ): Promise<StepReport["progress"]> {
    const { step, claim, observations } = checked;
    const wasDone = async () => !isOwn(claim, diff) && (await before(step)) === "earlier";
    if (isUnfinishedStep(status)) return "left";
    if (status === "not-in-this-change") return before(step);
    if (status === "unverifiable") return reviewer === FACTS && (await wasDone()) ? "earlier" : undefined;
    const quoted = quotedPathsIn(evidence);
    const isInDiff = observations.some(({ files }) => files.length > 0) || quoted.some(diff.changeOf);
    const isElsewhere = !isInDiff && quoted.length + observations.length > 0;
    // Steps share files, so the diff may show a step that it does not carry out.
    return diff.job.hasNoCode || isElsewhere || (await wasDone()) ? "earlier" : "here";
  }

  return Promise.all(
    steps.map(async (checked): Promise<StepReport> => {
      const { step, claim, status, reason } = checked;
      const byFacts = { status, reviewer: FACTS, reason, evidence: [] };
      const ruling = (status !== "not-in-this-change" && rulings.get(checked)) || byFacts;
      // Progress does not affect the verdict, so a history that cannot be read is ignored.
      const progress = await progressOf(checked, ruling).catch(() => undefined);
      return {
        id: step.id,
        title: step.title,
        line: step.start,
        claimed: isStated(claim),
        ...ruling,
        progress,
      };
    }),
  );
}
