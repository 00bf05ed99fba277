import { mkdirSync, rmSync, statSync } from "node:fs";
import { throughLinks } from "./replace-file.ts";

/** A lock is held for milliseconds, so one as old as this was left by a process that was killed. */
const STALE_MILLISECONDS = 10_000;
const WAIT_MILLISECONDS = 10;

/** Waits until no other process is changing the file, and returns what lets them go on. */
export function lockFile(path: string): () => void {
  // An empty folder, which git never lists.
  const lock = `${throughLinks(path)}.plangate-lock`;
  const release = () => rmSync(lock, { recursive: true, force: true });
  for (;;) {
    try {
      mkdirSync(lock);
      return release;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    }
    const held = statSync(lock, { throwIfNoEntry: false });
    if (held && Math.abs(Date.now() - held.mtimeMs) > STALE_MILLISECONDS) release();
    else Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, WAIT_MILLISECONDS);
  }
}
