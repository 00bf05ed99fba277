import type { Range } from "../../plan/plan.ts";
import { unique } from "../../util/collections.ts";
import { isGeneratedPath, isProse } from "../../util/file-kinds.ts";
import type { RuleContext } from "../context.ts";

/** The existing files of code that the plan, or a range of its lines, changes. */
export function editedFiles(context: RuleContext, range?: Range): string[] {
  const paths = context
    .namedPaths()
    .filter(({ line }) => !range || (range.start <= line && line <= range.end))
    .filter(({ edits, editsInside, placement }) => edits || editsInside || placement === "declared")
    .map(({ subject }) => context.filesAt(subject))
    .flatMap((found) => (found.length === 1 ? found : []));
  return unique(paths).filter((path) => !isProse(path) && !isGeneratedPath(path));
}
