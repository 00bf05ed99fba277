import { worstFirst } from "../verdict/finding.ts";
import type { Evidence, Finding } from "../verdict/schema.ts";

const NEARBY_LINES = 3;
const STOP_WORDS = new Set(
  "the and that with for not but its are has from when plan step does never only still".split(" "),
);

/**
 * Joins what several reviewers say of one defect, under its worst version. Each reviewer's own findings stay
 * apart, and so does a doubtful pair: a duplicate costs a glance, but a wrong merge hides a defect.
 */
export function mergeFindings(byReviewer: Finding[][]): Finding[] {
  const reviewerOf = new Map(
    byReviewer.flatMap((findings, index) => findings.map((finding) => [finding, index])),
  );
  const groups: [Finding, ...Finding[]][] = [];
  for (const finding of byReviewer.flat().sort(worstFirst)) {
    const [closest] = groups
      .filter(
        (group) =>
          group[0].id === finding.id ||
          group.every((member) => reviewerOf.get(member) !== reviewerOf.get(finding)),
      )
      .map((group) => ({ group, similarity: similarityOf(group[0], finding) }))
      .filter(({ similarity }) => similarity >= 1)
      .sort((a, b) => b.similarity - a.similarity);
    if (closest) closest.group.push(finding);
    else groups.push([finding]);
  }
  return groups.map(([worst, ...others]) => {
    const agreed = others.map(agreementOf);
    return agreed.length > 0 ? { ...worst, agreed } : worst;
  });
}

export function agreementOf({ reviewer, role, definition, severity, title, consequence }: Finding) {
  return { reviewer, role, definition, severity, title, consequence };
}

/** The earlier finding that this one repeats. On a line that is not rewritten, the same rule and evidence suffice. */
export function findSame(finding: Finding, earlier: Finding[]): Finding | undefined {
  const isRestated = (other: Finding) =>
    other.planText !== undefined &&
    other.file === finding.file &&
    other.line === finding.line &&
    other.rule === finding.rule &&
    sharesEvidence(other, finding);
  return earlier
    .map((other) => ({ other, similarity: similarityOf(other, finding) + Number(isRestated(other)) }))
    .filter(({ similarity }) => similarity >= 1)
    .sort((a, b) => b.similarity - a.similarity)[0]?.other;
}

/** 1 or more for the same defect. The more that line, evidence and rule agree, the less the words need to. */
function similarityOf(a: Finding, b: Finding): number {
  if (a.id === b.id) return Number.MAX_SAFE_INTEGER;
  const signs = [
    (a.file === b.file && Math.abs(a.line - b.line) <= NEARBY_LINES) ||
      (a.step !== undefined && a.step === b.step),
    sharesEvidence(a, b),
    a.rule === b.rule,
  ].filter(Boolean).length;
  const wordsNeeded = [0.8, 0.6, 0.4, 0.35][signs] ?? 1;
  return diceCoefficient(wordsOf(a), wordsOf(b)) / wordsNeeded;
}

function sharesEvidence(a: Finding, b: Finding): boolean {
  return a.evidence.some((one) => b.evidence.some((other) => overlap(one, other)));
}

function overlap(a: Evidence, b: Evidence): boolean {
  if (a.kind === "search" || b.kind === "search") return a.text === b.text;
  const pathOf = (item: typeof a) => (item.kind === "quote" ? item.path : item.file);
  const endOf = ({ line, text }: typeof a) => line + text.split("\n").length;
  return pathOf(a) === pathOf(b) && a.line < endOf(b) && b.line < endOf(a);
}

/** Cut to their stems, roughly, so that "retry" meets "retried". */
function wordsOf({ title, consequence = "" }: Finding): Set<string> {
  const words = `${title} ${consequence}`.toLowerCase().match(/[\p{L}\d]{3,}/gu) ?? [];
  return new Set(
    words
      .filter((word) => !STOP_WORDS.has(word))
      .map((word) => word.replace(/(?<=...)(?:ie[sd]|ing|e[sd]|[sye])$/, "")),
  );
}

function diceCoefficient(a: Set<string>, b: Set<string>): number {
  return (2 * [...a].filter((word) => b.has(word)).length) / (a.size + b.size || 1);
}
