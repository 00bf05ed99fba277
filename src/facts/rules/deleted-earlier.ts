import { type Reference, stepAt } from "../../plan/plan.ts";
import { eitherEndsWith } from "../path-index.ts";
import { type Rule, refuted } from "../rule.ts";
import type { Scene } from "../scene.ts";

/** A step works on a file, or calls a function, that an earlier step removed. */
export const deletedEarlier: Rule = {
  id: "deleted-earlier",
  async judge(use, scene) {
    if (!isUse(use)) return undefined;
    const { plan } = scene;
    const step = stepAt(plan, use.line);
    if (!step) return undefined;
    const latest = plan.references.findLast(
      (other) =>
        other.line < use.line &&
        (other.intent === "deletes" || other.intent === "creates") &&
        other.certainty !== "hedged" &&
        isSame(other, use, scene),
    );
    const deletingStep =
      latest?.intent === "deletes" && latest.certainty === "stated" && stepAt(plan, latest.line);
    if (!latest || !deletingStep || deletingStep === step) return undefined;
    return refuted({
      severity: "MAJOR",
      title: `\`${use.subject}\` is used after step ${deletingStep.id} deletes it`,
      fix: `Move this work before step ${deletingStep.id}, or point it at what takes the place of \`${use.subject}\`.`,
      evidence: [{ kind: "plan", line: latest.line, text: plan.lines[latest.line - 1]?.trim() ?? "" }],
    });
  },
};

function isUse(reference: Reference): boolean {
  if (reference.intent !== "exists" || reference.certainty !== "stated") return false;
  return reference.kind === "path"
    ? reference.edits === true
    : reference.kind === "symbol" && reference.isCode;
}

function isSame(a: Reference, b: Reference, scene: Scene): boolean {
  if (a.kind !== b.kind) return false;
  if (a.subject === b.subject) return true;
  return (
    a.kind === "path" &&
    eitherEndsWith(a.subject, b.subject) &&
    scene.resolve(a.subject).length === 1 &&
    scene.resolve(b.subject).length === 1
  );
}
