import type { LinesReference, QuoteReference, Step } from "../plan/plan.ts";
import { unique } from "../util/collections.ts";
import type { Scene } from "./scene.ts";

const MOST_FILES = 40;

export interface CitedFile {
  path: string;
  lines: string[];
}

/** Every file that a citation can mean, likeliest first; undefined if any cannot be read. */
export async function citedFiles(
  { paths, line }: LinesReference | QuoteReference,
  scene: Scene,
): Promise<CitedFile[] | undefined> {
  if (scene.filesAt(paths[0] ?? "").length === 0) return undefined;
  // A file that an earlier step creates has lines that no tree shows.
  const isMadeEarlier = (path: string) =>
    scene.filesAt(path).length === 0 && scene.products.makersOfPath(path).some((maker) => maker.line < line);
  const real = unique(paths.flatMap(scene.filesAt));
  if (paths.some(isMadeEarlier) || real.length > MOST_FILES) return undefined;
  const contents = await Promise.all(real.map(scene.lines));
  const files = real.flatMap((path, index) => (contents[index] ? [{ path, lines: contents[index] }] : []));
  return files.length === real.length ? files : undefined;
}

/** The steps before `line` that edit the file. After them, the tree's line numbers do not apply. */
export function earlierStepsOn(path: string, line: number, scene: Scene): Step[] {
  return scene.stepsEditing(path).filter(({ end }) => end < line);
}
