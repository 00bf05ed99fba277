import { type Reference, stepAt } from "../../plan/plan.ts";
import { eitherEndsWith } from "../../util/paths.ts";
import type { RuleContext } from "../context.ts";
import { type Rule, refuted } from "../rule.ts";

/** A step works on a file, or calls a function, that an earlier step removed. */
export const deletedEarlier: Rule = {
  id: "deleted-earlier",
  async check(use, context) {
    const { plan, created } = context;
    const step = isUse(use) && stepAt(plan, use.line);
    // To replace what is gone is to clear up after it.
    if (!step || /\breplac/i.test(use.words ?? "")) return undefined;
    const latest = created
      .lifecycleOf(use)
      .findLast((other) => other.line < use.line && isSame(other, use, context));
    if (latest?.intent !== "deletes" || latest.certainty !== "stated") return undefined;
    const deletingStep = stepAt(plan, latest.line);
    if (!deletingStep || deletingStep === step || !(await removesDefinition(latest, context)))
      return undefined;
    return refuted({
      severity: "MAJOR",
      title: `\`${use.subject}\` is used after step ${deletingStep.id} removes it`,
      fix: `Move this work before step ${deletingStep.id}, or point it at what takes the place of \`${use.subject}\`.`,
      evidence: [{ kind: "plan", line: latest.line, text: plan.lines[latest.line - 1]?.trim() ?? "" }],
    });
  },
};

export function isUse(reference: Reference): boolean {
  if (reference.intent !== "exists") return false;
  if (reference.kind === "path") return reference.edits === true && reference.certainty === "stated";
  return (
    reference.kind === "symbol" &&
    reference.isCode &&
    (reference.certainty === "stated" || reference.isCalled === true)
  );
}

function isSame(a: Reference, b: Reference, context: RuleContext): boolean {
  if (a.kind !== b.kind) return false;
  const isOneFile = ({ subject }: Reference) => context.filesAt(subject).length === 1;
  return (
    a.subject === b.subject ||
    (a.kind === "path" &&
      eitherEndsWith(a.subject, b.subject) &&
      (a.intent === "creates" || (isOneFile(a) && isOneFile(b))))
  );
}

/** "Remove `total()` from `header.ts`" may remove only a call, and code that is pasted again has only moved. */
export async function removesDefinition(deletion: Reference, context: RuleContext): Promise<boolean> {
  if (deletion.kind !== "symbol") return true;
  if (context.created.defined.has(deletion.name)) return false;
  const definition = await context.definitionOf(deletion.name);
  return (
    definition !== undefined && (!deletion.file || context.filesAt(deletion.file).includes(definition.path))
  );
}
