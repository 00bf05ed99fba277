import {
  type Fence,
  holdsCommands,
  type Plan,
  quotationLines,
  type Range,
  unitsOfWork,
} from "../../plan/plan.ts";
import { isSource } from "../../util/file-kinds.ts";
import type { RuleContext } from "../context.ts";
import { editedFiles } from "./edited.ts";

/** An account of them all must fit in one answer. */
const MAX_BLOCKS = 60;
const MAX_FILES = 8;
const INLINE_COMMAND =
  /^[\s>*-]*(?:\[[ x]\]\s*)?\**(?:Run|Verify)\b[^`]{0,30}`([^`]+ [^`]+)`|<automated>(.+)/i;
const ONLY_COMMITS = /^\s*git (?:add|commit)\b/;

/** What a critic must account for in one step. */
export interface StepChecklist extends Range {
  id: string;
  /** The source files that it changes. */
  files: string[];
  /** Its commands and pasted examples. */
  blocks: Range[];
}

export function checklistOf(context: RuleContext): StepChecklist[] {
  const blocks = blocksOf(context.plan);
  return unitsOfWork(context.plan).map(({ id, start, end }) => ({
    ...{ id, start, end },
    files: editedFiles(context, { start, end }).filter(isSource).slice(0, MAX_FILES),
    blocks: blocks.filter((block) => start <= block.start && block.start <= end),
  }));
}

/** Each distinct command and piece of new code. Commands to commit, and quotations of current code, are left out. */
function blocksOf(plan: Plan): Range[] {
  const quoted = quotationLines(plan);
  const isNew = (fence: Fence) =>
    !quoted.has(fence.start) && !(holdsCommands(fence) && ONLY_COMMITS.test(fence.code[0] ?? ""));
  const inline = plan.lines.flatMap((text, index) => {
    const [, ...groups] = INLINE_COMMAND.exec(text.slice(0, 500)) ?? [];
    const command = groups.find(Boolean);
    return command ? [{ start: index + 1, end: index + 1, code: [command] }] : [];
  });
  const seen = new Set<string>();
  return [...plan.fences.filter(isNew), ...inline]
    .sort((a, b) => a.start - b.start)
    .filter(({ code }) => !seen.has(code.join("\n")) && seen.add(code.join("\n")))
    .slice(0, MAX_BLOCKS)
    .map(({ start, end }) => ({ start, end }));
}
