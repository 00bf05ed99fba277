import type { PlanInTree } from "../code/plan-in-tree.ts";
import { DISTINCTIVE, isEdit, type Reference, type Step, stepAt } from "../plan/plan.ts";
import { promisesIn } from "../plan/promises.ts";
import { flatMapAsync, memoize } from "../util/collections.ts";
import { isProse } from "../util/file-kinds.ts";
import { withoutSpace } from "../util/text.ts";

const MAX_FILES = 60;
const MIN_PASTED_LINES = 3;
/** A shorter line, such as `return x;`, is in many files. */
const MIN_LINE_LENGTH = 12;
/** Pasted code is often changed a little on its way in. */
const SHARE_OF_BLOCK = 0.8;

/** How much of a plan's work a tree has. */
export type Progress = "not-begun" | "begun" | "done";

/** At least two promises must be kept. One may be chance, as when a test file of that name was there before. */
export const isMost = (kept: number, promised: number) => kept >= 2 && kept >= (2 * promised) / 3;
const amountOf = (kept: boolean[]) => kept.filter(Boolean).length;

interface Scope {
  /** The same plan in a tree from before its work. */
  before?: PlanInTree;
  /** Counts an edited file as progress. Set it only if little but the plan's own work separates the two trees. */
  countsEdits?: boolean;
  /** Lets pasted code alone prove that the work is done. Without `before`, it may just resemble the old code. */
  trustsCode?: boolean;
  step?: Step;
}

/** Judges the progress of a plan, or of one step, by how many of its promises a tree has kept. */
export async function progressOf(
  now: PlanInTree,
  { before, countsEdits, trustsCode, step }: Scope = {},
): Promise<Progress> {
  const { planIndex } = now;
  const own = step ? (planIndex.byStep().get(step) ?? []) : planIndex.all;
  const promises = promisesIn(own, planIndex).filter((it) => it.kind === "path" || DISTINCTIVE.test(it.name));
  // New files are the surest sign, and need no file to be read.
  const files = promises.flatMap(({ kind, intent, subject }) =>
    kind === "path" && intent === "creates" ? now.pathsMeantBy(subject).length > 0 : [],
  );
  if (files.length >= 2 && amountOf(files) > 0)
    return isMost(amountOf(files), files.length) ? "done" : "begun";
  if (files.length >= 2 && !before && !step) return "not-begun";

  const named = await flatMapAsync(promises, async (promise) => {
    if (promise.intent === "creates") return [await isThere(promise, now)];
    if (isEdit(promise)) return before && countsEdits ? [isEdited(promise, before, now)] : [];
    // A deletion counts only if the thing was there before.
    return before && (await isThere(promise, before)) ? [!(await isThere(promise, now))] : [];
  });
  const [pasted, old] = await Promise.all([
    pastedBlocksIn(now, step),
    before ? pastedBlocksIn(before, step) : [],
  ]);
  const kept = [...named, ...pasted.filter((_, index) => !old[index])];
  const isSure = !files.includes(false) && (before || trustsCode || named.includes(true));
  // A single block of new code is enough, since it is not there by chance as a single file name may be.
  const isDone =
    isMost(amountOf(kept), kept.length) || (before && named.length === 0 && kept.length === 1 && kept[0]);
  return isSure && isDone ? "done" : kept.includes(true) ? "begun" : "not-begun";
}

async function isThere(reference: Reference, tree: PlanInTree): Promise<boolean> {
  return reference.kind === "symbol"
    ? tree.code.hasName(reference.name)
    : tree.pathsMeantBy(reference.subject).length > 0;
}

function isEdited({ subject }: Reference, before: PlanInTree, now: PlanInTree): boolean {
  const idIn = ({ code }: PlanInTree, path: string) => code.index.files.get(path)?.id;
  return now.filesAt(subject).some((path) => idIn(before, path) !== idIn(now, path));
}

/** For each block pasted in a step, whether the plan's files have it. Other blocks mostly show existing code. */
async function pastedBlocksIn(tree: PlanInTree, step: Step | undefined): Promise<boolean[]> {
  const blocks = tree.planIndex.documents
    .flatMap(({ plan }) =>
      plan.blocks.filter(({ start }) => (step ? stepAt(plan, start) === step : stepAt(plan, start))),
    )
    .map((block) => block.pasted.map(withoutSpace).filter(({ length }) => length >= MIN_LINE_LENGTH))
    .filter(({ length }) => length >= MIN_PASTED_LINES);
  const lines = blocks.length > 0 ? await linesOfNamedFiles(tree) : new Set();
  return blocks.map(
    (block) => amountOf(block.map((text) => lines.has(text))) >= SHARE_OF_BLOCK * block.length,
  );
}

const linesOfNamedFiles = memoize(async (tree: PlanInTree) => {
  const paths = tree.namedFiles().filter((path) => !isProse(path));
  return new Set((await tree.code.linesOf(paths.slice(0, MAX_FILES))).map(withoutSpace));
});
