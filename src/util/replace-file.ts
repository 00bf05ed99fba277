import { lstatSync, readlinkSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";

/** Writes a temporary file and renames it, so that an interruption leaves the old file whole. A symlink stays one. */
export function replaceFile(path: string, text: string): void {
  const file = throughLinks(path);
  const draft = `${file}.${process.pid}.tmp`;
  writeFileSync(draft, text, { mode: statSync(file, { throwIfNoEntry: false })?.mode });
  renameSync(draft, file);
}

/** Where a write to `path` lands, even if that file does not exist yet. */
export function throughLinks(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })) return realpathSync(path);
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? throughLinks(resolve(realpathSync(dirname(path)), readlinkSync(path))) : path;
}
