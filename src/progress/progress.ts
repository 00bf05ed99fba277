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

/** One kept promise may be chance, as when a test file of that name was there before. */
export const isMost = (kept: number, promised: number) => kept >= 2 && kept >= (2 * promised) / 3;
const amountOf = (kept: boolean[]) => kept.filter(Boolean).length;

interface Scope {
  /** The same plan in a tree from before its work. */
  before?: PlanInTree;
  /** Little but the plan's own work can lie between the two trees, so an edited file is a sign of it. */
  countsEdits?: boolean;
  /** Pasted code that the tree has is proof enough. With no earlier tree, it may be today's code with a small change. */
  trustsCode?: boolean;
  step?: Step;
}

/** How many of the promises of a plan, or of one step, a tree has kept. */
export async function progressOf(
  now: PlanInTree,
  { before, countsEdits, trustsCode, step }: Scope = {},
): Promise<Progress> {
  const { claims } = now;
  const own = step ? (claims.byStep().get(step) ?? []) : claims.all;
  const promises = promisesIn(own, claims).filter((it) => it.kind === "path" || DISTINCTIVE.test(it.name));
  // New files are the surest sign, and need no file to be read.
  const files = promises.flatMap(({ kind, claim, subject }) =>
    kind === "path" && claim === "creates" ? now.pathsMeantBy(subject).length > 0 : [],
  );
  if (files.length >= 2 && amountOf(files) > 0)
    return isMost(amountOf(files), files.length) ? "done" : "begun";
  if (files.length >= 2 && !before && !step) return "not-begun";

  const named = await flatMapAsync(promises, async (promise) => {
    if (promise.claim === "creates") return [await isThere(promise, now)];
    if (isEdit(promise)) return before && countsEdits ? [isEdited(promise, before, now)] : [];
    // What is not there may never have been.
    return before && (await isThere(promise, before)) ? [!(await isThere(promise, now))] : [];
  });
  const [pasted, old] = await Promise.all([
    pastedBlocksIn(now, step),
    before ? pastedBlocksIn(before, step) : [],
  ]);
  const kept = [...named, ...pasted.filter((_, index) => !old[index])];
  const isSure = !files.includes(false) && (before || trustsCode || named.includes(true));
  // Unlike one file of the same name, one block of new code is no chance.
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

/** For each pasted block, whether the plan's files have it. Outside the steps, a block mostly shows how things are. */
async function pastedBlocksIn(tree: PlanInTree, step: Step | undefined): Promise<boolean[]> {
  const blocks = tree.claims.documents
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
