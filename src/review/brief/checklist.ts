import type { PlanInTree } from "../../code/plan-in-tree.ts";
import { contains, type Plan, type Range, unitsOfWork } from "../../plan/plan.ts";
import { isSource, isTest } from "../../util/file-kinds.ts";

/** The critic's account of all the blocks must fit in one answer. */
const MAX_BLOCKS = 60;
const MAX_FILES = 8;
const GIT_COMMIT = /^\s*git (?:add|commit)\b/;

/** What a critic must account for in one step. */
export interface StepChecklist extends Range {
  id: string;
  /** The source files that the step changes, without tests. */
  files: string[];
  /** The step's commands and pasted examples. */
  blocks: Range[];
}

export function checklistOf(tree: PlanInTree): StepChecklist[] {
  return tree.planIndex.documents.slice(-1).flatMap(({ plan }) => {
    const blocks = blocksOf(plan);
    return unitsOfWork(plan).map(({ id, start, end }) => {
      const own = plan.references.filter(({ line }) => contains({ start, end }, line));
      const files = tree
        .editedFiles(own)
        .filter((path) => isSource(path) && !isTest(path))
        .slice(0, MAX_FILES);
      return { id, start, end, files, blocks: blocks.filter((it) => contains({ start, end }, it.start)) };
    });
  });
}

/** The plan's distinct commands and blocks of new code, without `git add`, `git commit` and quoted current code. */
function blocksOf({ blocks }: Plan): Range[] {
  const seen = new Set<string>();
  return blocks
    .filter(({ isQuote, code }) => !isQuote && !GIT_COMMIT.test(code[0] ?? ""))
    .filter(({ code }) => !seen.has(code.join("\n")) && seen.add(code.join("\n")))
    .slice(0, MAX_BLOCKS)
    .map(({ start, end }) => ({ start, end }));
}
