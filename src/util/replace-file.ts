import {
  chmodSync,
  lstatSync,
  readlinkSync,
  realpathSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, resolve } from "node:path";

/**
 * Writes a temporary file and renames it, so that an interruption leaves the old file whole. A symlink stays a
 * symlink. The libraries write-file-atomic and atomically are not used, because they ignore a short write, as on a
 * full disk, and replace the file with a truncated one.
 */
export function replaceFile(path: string, text: string): void {
  const file = throughLinks(path);
  const draft = `${file}.${process.pid}.tmp`;
  const mode = statSync(file, { throwIfNoEntry: false })?.mode;
  writeFileSync(draft, text, { mode });
  // The umask may have removed some of the permissions.
  if (mode) chmodSync(draft, mode);
  renameSync(draft, file);
}

/** The file that a write to `path` would reach through symlinks, even if that file does not exist yet. */
export function throughLinks(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })) return realpathSync(path);
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? throughLinks(resolve(realpathSync(dirname(path)), readlinkSync(path))) : path;
}
