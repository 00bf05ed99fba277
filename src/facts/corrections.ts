import type { PlanInTree } from "../code/plan-in-tree.ts";
import { spellingOf } from "../plan/introductions.ts";
import { isRemoval, type Plan, type Range } from "../plan/plan.ts";
import { withName, withPath, withRange } from "../plan/respell.ts";
import { lastMoveOf } from "../repo/history.ts";
import { extensionOf, isGeneratedPath } from "../util/file-kinds.ts";
import { folded, folderOf, nameOf, withoutExtension } from "../util/paths.ts";
import { QuotationFinder } from "../util/quotation.ts";
import { isSerious } from "../verdict/finding.ts";
import type { Finding } from "../verdict/schema.ts";
import type { Facts } from "./check.ts";
import { type RuleResult, wrongAmong } from "./rule.ts";

// Only what is certain is corrected: a move that history shows, a plain typo, or lines that a quotation locates.

const MAX_MOVES_FOLLOWED = 5;
/** In a shorter name, a typo often makes another real word. */
const MIN_TYPO_LENGTH = 5;

/** Corrects a one-document plan without changing its line numbers. `done` describes each correction, by finding id. */
export async function correct(findings: Finding[], plan: Plan, tree: PlanInTree) {
  const lines = [...plan.lines];
  const done = new Map<string, string>();
  for (const finding of findings) {
    const corrector = finding.rule === "missing-file" ? correctPath : correctLines;
    const note = await corrector(finding, lines, plan, tree);
    if (note) done.set(finding.id, note);
  }
  return { lines, done };
}

/** Adds the corrected line to a serious finding. */
export async function withSuggestion(finding: Finding, { tree, results }: Facts): Promise<Finding> {
  const plan = tree.planIndex.documents.find(({ file }) => file === finding.file)?.plan;
  if (!plan || !isSerious(finding)) return finding;
  const { lines } = await correct([finding], plan, tree);
  const before = plan.lines[finding.line - 1] ?? "";
  const after = withNameCorrected(finding, plan, results) ?? lines[finding.line - 1];
  return after && before !== after ? { ...finding, suggestion: { before, after } } : finding;
}

/** Whether two letters are swapped, or an inner one is doubled or dropped. A changed letter may be meant: `mssql`. */
function isPlainTypo(written: string, real: string): boolean {
  const slips = [...real.matchAll(/(?<=\w)[a-z](?=\w)/g)].flatMap(({ 0: letter, index }) => {
    const [head, next, tail] = [real.slice(0, index), real[index + 1], real.slice(index + 2)];
    return [head + next + letter + tail, head + letter + letter + next + tail, head + next + tail];
  });
  return folded(written) === folded(real) || (real.length >= MIN_TYPO_LENGTH && slips.includes(written));
}

function withNameCorrected({ id, line }: Finding, plan: Plan, results: RuleResult[]) {
  const { reference, outcome } =
    wrongAmong(results).find((it) => it.id === id && it.reference.line === line) ?? {};
  if (!outcome?.nearest || !reference || reference.intent === "deletes") return undefined;
  const [name, meant] = [spellingOf(reference), outcome.nearest];
  return isPlainTypo(name, meant) ? withName(plan.lines[line - 1] ?? "", name, meant) : undefined;
}

async function correctPath({ subject = "" }: Finding, lines: string[], plan: Plan, tree: PlanInTree) {
  const real = (await movedTo(subject, tree)) ?? misspelledFor(subject, tree);
  // A line that names both paths may be about the move itself.
  if (!real || lines.some((line) => line.includes(real) && line.replaceAll(real, "").includes(subject)))
    return undefined;
  const before = lines.join("\n");
  for (const [index, line] of lines.entries())
    if (!plan.ignoredLines.has(index + 1)) lines[index] = withPath(line, subject, real);
  return lines.join("\n") === before ? undefined : `The file is at \`${real}\`.`;
}

async function movedTo(written: string, { code: { tree, index } }: PlanInTree): Promise<string | undefined> {
  let path: string | undefined = written;
  for (let moves = 0; path && moves < MAX_MOVES_FOLLOWED; moves++) {
    path = await lastMoveOf(tree.store, tree.commit, path);
    if (path && index.files.has(path)) return path;
  }
  return undefined;
}

/** Finds the file that a misspelled path means. A path that the plan deletes is never guessed, as that is dangerous. */
function misspelledFor(written: string, { planIndex, code }: PlanInTree): string | undefined {
  if (planIndex.onPath(written).some(isRemoval) || isGeneratedPath(written)) return undefined;
  const [only, other] = code.index
    .childrenOf(folderOf(written))
    .filter(
      (it) =>
        extensionOf(it) === extensionOf(written) &&
        isPlainTypo(withoutExtension(written), withoutExtension(it)),
    );
  // If the plan creates the similar file, it means two different files.
  return only && !other && !planIndex.says(only, "creates") ? only : undefined;
}

/** Corrects cited lines only if a quotation follows the citation and occurs just once in the file. */
async function correctLines({ rule, subject, line }: Finding, lines: string[], plan: Plan, tree: PlanInTree) {
  if (rule !== "stale-quote" && rule !== "line-out-of-range") return undefined;
  const places = plan.references.filter((it) => it.kind === "lines" || it.kind === "quote");
  // Several findings on one file may differ only in their line, so each corrects only its own citation.
  const at = places.findIndex(
    (it, index) => it.kind === "quote" && [it.line, places[index - 1]?.line].includes(line),
  );
  const [citation, quote] = [places[at - 1], places[at]];
  if (quote?.kind !== "quote" || citation?.kind !== "lines") return undefined;
  const [[file, otherFile], [cited, otherRange]] = [(await tree.citedFiles(citation)) ?? [], citation.ranges];
  if (!file || otherFile || !cited || otherRange || file.path !== subject) return undefined;
  const { planIndex } = tree;
  if (
    planIndex.stepOf(citation) !== planIndex.stepOf(quote) ||
    planIndex.earlierStepsOn(subject, quote).length > 0
  )
    return undefined;
  const found = onlyPlaceOf(quote.code.join("\n"), file.lines);
  if (!found || (cited.start <= found.end && found.start <= cited.end)) return undefined;
  const text = lines[citation.line - 1] ?? "";
  lines[citation.line - 1] = withRange(text, cited, found, nameOf(subject));
  return lines[citation.line - 1] === text ? undefined : `The quoted code starts at line ${found.start}.`;
}

function onlyPlaceOf(code: string, lines: string[]): Range | undefined {
  const finder = new QuotationFinder(lines);
  const first = finder.locate(code, 1);
  return first?.start === finder.locate(code, lines.length)?.start ? first : undefined;
}
