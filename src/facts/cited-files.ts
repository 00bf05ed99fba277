import type { LinesReference, QuoteReference, Step } from "../plan/plan.ts";
import { unique } from "../util/collections.ts";
import type { RuleContext } from "./context.ts";

const MAX_FILES = 40;

export interface CitedFile {
  path: string;
  lines: string[];
}

/** Every file that a citation can mean, likeliest first; undefined if any cannot be read. */
export async function citedFiles(
  { paths, line }: LinesReference | QuoteReference,
  context: RuleContext,
): Promise<CitedFile[] | undefined> {
  if (context.filesAt(paths[0] ?? "").length === 0) return undefined;
  // A file that an earlier step creates has lines that no tree shows.
  const isCreatedEarlier = (path: string) =>
    context.filesAt(path).length === 0 &&
    context.created.creationsOfPath(path).some((creation) => creation.line < line);
  const real = unique(paths.flatMap(context.filesAt));
  if (paths.some(isCreatedEarlier) || real.length > MAX_FILES) return undefined;
  const contents = await Promise.all(real.map(context.lines));
  const files = real.flatMap((path, index) => (contents[index] ? [{ path, lines: contents[index] }] : []));
  return files.length === real.length ? files : undefined;
}

/** The steps before `line` that edit the file. After them, the tree's line numbers do not apply. */
export function earlierStepsOn(path: string, line: number, context: RuleContext): Step[] {
  return context.stepsEditing(path).filter(({ end }) => end < line);
}
