import type { PlanInTree } from "../../code/plan-in-tree.ts";
import { contains, type Plan, type Range, unitsOfWork } from "../../plan/plan.ts";
import { isSource, isTest } from "../../util/file-kinds.ts";

/** An account of them all must fit in one answer. */
const MAX_BLOCKS = 60;
const MAX_FILES = 8;
const ONLY_COMMITS = /^\s*git (?:add|commit)\b/;

/** What a critic must account for in one step. */
export interface StepChecklist extends Range {
  id: string;
  /** The source files that it changes, tests aside. */
  files: string[];
  /** Its commands and pasted examples. */
  blocks: Range[];
}

export function checklistOf(tree: PlanInTree): StepChecklist[] {
  return tree.claims.documents.slice(-1).flatMap(({ plan }) => {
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

/** Each distinct command and piece of new code. Commands to commit, and quotations of current code, are left out. */
function blocksOf({ blocks }: Plan): Range[] {
  const seen = new Set<string>();
  return blocks
    .filter(({ isQuote, code }) => !isQuote && !ONLY_COMMITS.test(code[0] ?? ""))
    .filter(({ code }) => !seen.has(code.join("\n")) && seen.add(code.join("\n")))
    .slice(0, MAX_BLOCKS)
    .map(({ start, end }) => ({ start, end }));
}
