import { lockSync } from "proper-lockfile";
import { throughLinks } from "./replace-file.ts";

/** A lock is needed for milliseconds, so one this old was left by a process that was killed. */
const STALE_MS = 10_000;
const RETRY_MS = 10;

/** Waits up to 30 seconds for other processes to release the file, and returns the function that releases it. */
export function lockFile(path: string): () => void {
  const file = throughLinks(path);
  const deadline = Date.now() + 3 * STALE_MS;
  // The library's own retries would also wait out an error such as a missing folder.
  for (;;) {
    try {
      return lockSync(file, { lockfilePath: `${file}.plangate-lock`, realpath: false, stale: STALE_MS });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED" || Date.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
    }
  }
}
