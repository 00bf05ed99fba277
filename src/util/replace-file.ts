import { renameSync, statSync, writeFileSync } from "node:fs";

/** Writes a temporary file and renames it, so that an interruption leaves the old file whole. */
export function replaceFile(path: string, text: string): void {
  const draft = `${path}.${process.pid}.tmp`;
  writeFileSync(draft, text, { mode: statSync(path, { throwIfNoEntry: false })?.mode });
  renameSync(draft, path);
}
