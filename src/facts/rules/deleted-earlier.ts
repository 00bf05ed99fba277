import type { PlanInTree } from "../../code/plan-in-tree.ts";
import { planTextAt, type Reference } from "../../plan/plan.ts";
import { type Rule, wrong } from "../rule.ts";

/** A step works on a file, or calls a function, that an earlier step removed. */
export const deletedEarlier: Rule = {
  id: "deleted-earlier",
  async check(use, tree) {
    const { planIndex } = tree;
    if (!isNeeded(use) || !planIndex.stepOf(use)) return undefined;
    const latest = planIndex
      .changesOf(use)
      .findLast((other) => other.intent !== "replaces" && planIndex.isBefore(other, use));
    const step = latest?.intent === "deletes" && planIndex.stepOf(latest);
    if (!latest || !step || step === planIndex.stepOf(use)) return undefined;
    const isOneFile = ({ subject }: Reference) => use.kind === "path" && tree.filesAt(subject).length === 1;
    const isSame = latest.subject === use.subject || (isOneFile(latest) && isOneFile(use));
    const isMadeAgain = planIndex
      .changesOf(use)
      .some((it) => it.intent === "creates" && planIndex.stepOf(it) === step);
    if (!isSame || isMadeAgain || !(await removesDefinition(latest, tree))) return undefined;
    const title = `\`${use.subject}\` is used after step ${step.id} removes it`;
    const fix = `Move this work before step ${step.id}, or point it at what takes the place of \`${use.subject}\`.`;
    const text = planTextAt(planIndex.documentOf(latest).plan.lines, latest.line);
    return {
      ...wrong("MAJOR", title, fix),
      evidence: [{ kind: "plan", ...planIndex.placeOf(latest), text }],
    };
  },
};

/** Whether the plan edits a file or a function, or calls a function. */
export function isNeeded(it: Reference): boolean {
  if (it.kind === "path") return it.intent === "edits";
  return it.kind === "symbol" && it.isCode && (it.intent === "edits" || it.intent === "uses");
}

/** "Remove `total()` from `a.ts`" may remove only a call, and a function that the plan pastes again is only moved. */
export async function removesDefinition(deletion: Reference, tree: PlanInTree): Promise<boolean> {
  if (deletion.kind !== "symbol") return true;
  if (!deletion.isCode || tree.planIndex.defined().has(deletion.name)) return false;
  const definition = await tree.code.definitionOf(deletion.name);
  return (
    definition !== undefined && (!deletion.path || tree.filesAt(deletion.path).includes(definition.path))
  );
}
