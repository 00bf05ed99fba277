import { type Reference, stepAt } from "../../plan/plan.ts";
import { eitherEndsWith } from "../../util/paths.ts";
import { type Rule, refuted } from "../rule.ts";
import type { Scene } from "../scene.ts";

/** A step works on a file, or calls a function, that an earlier step removed. */
export const deletedEarlier: Rule = {
  id: "deleted-earlier",
  async judge(use, scene) {
    const { plan, products } = scene;
    const step = isUse(use) && stepAt(plan, use.line);
    if (!step) return undefined;
    const latest = products
      .fatesOf(use)
      .findLast((other) => other.line < use.line && isSame(other, use, scene));
    if (latest?.intent !== "deletes" || latest.certainty !== "stated") return undefined;
    const deletingStep = stepAt(plan, latest.line);
    if (!deletingStep || deletingStep === step || !(await removesDefinition(latest, scene))) return undefined;
    return refuted({
      severity: "MAJOR",
      title: `\`${use.subject}\` is used after step ${deletingStep.id} removes it`,
      fix: `Move this work before step ${deletingStep.id}, or point it at what takes the place of \`${use.subject}\`.`,
      evidence: [{ kind: "plan", line: latest.line, text: plan.lines[latest.line - 1]?.trim() ?? "" }],
    });
  },
};

function isUse(reference: Reference): boolean {
  if (reference.intent !== "exists") return false;
  if (reference.kind === "path") return reference.edits === true && reference.certainty === "stated";
  return (
    reference.kind === "symbol" &&
    reference.isCode &&
    (reference.certainty === "stated" || reference.isCalled === true)
  );
}

function isSame(a: Reference, b: Reference, scene: Scene): boolean {
  if (a.kind !== b.kind) return false;
  const isOneFile = ({ subject }: Reference) => scene.filesAt(subject).length === 1;
  return (
    a.subject === b.subject ||
    (a.kind === "path" &&
      eitherEndsWith(a.subject, b.subject) &&
      (a.intent === "creates" || (isOneFile(a) && isOneFile(b))))
  );
}

/** "Remove `total()` from `header.ts`" may remove only a call, and code that is pasted again has only moved. */
async function removesDefinition(deletion: Reference, scene: Scene): Promise<boolean> {
  if (deletion.kind !== "symbol") return true;
  if (scene.products.defined.has(deletion.name)) return false;
  const definition = await scene.definitionOf(deletion.name);
  return (
    definition !== undefined && (!deletion.home || scene.filesAt(deletion.home).includes(definition.path))
  );
}
