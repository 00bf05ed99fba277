import { lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError } from "../util/errors.ts";
import { decode } from "../util/text.ts";
import { PLACEHOLDER } from "./reference.ts";

/** All or nothing: no file is written if another is in the way. */
export function writeAll(
  files: Record<string, string>,
  { root, force }: { root: string; force: boolean },
): string[] {
  const plans = Object.entries(files).map(([path, text]) => {
    const file = join(root, path);
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (stats && !stats.isFile()) throw new InputError(`${path} is a link or a folder. Move it away first.`);
    const old = stats && decode(readFileSync(file));
    // Filling in the placeholder loses nothing.
    const isOurs =
      old === undefined || old === text || old === text.replace(/(?<=- uses: )(?!actions\/)\S+/, PLACEHOLDER);
    return { path, text, file, isSame: old === text, isInTheWay: !isOurs && !force };
  });
  const obstacle = plans.find(({ isInTheWay }) => isInTheWay);
  if (obstacle)
    throw new InputError(
      `${obstacle.path} exists and differs, so nothing was written. Give --force to replace it.`,
    );
  return plans.map(({ path, text, file, isSame }) => {
    if (isSame) return `${path} is up to date.`;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
    return `Wrote ${path}.`;
  });
}
