import { renameSync, statSync, writeFileSync } from "node:fs";

/** By way of a second file, so that an interruption leaves the old one whole. */
export function replaceFile(path: string, text: string): void {
  const draft = `${path}.${process.pid}.tmp`;
  writeFileSync(draft, text, { mode: statSync(path, { throwIfNoEntry: false })?.mode });
  renameSync(draft, path);
}
