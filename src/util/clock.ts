import { setTimeout as sleep } from "node:timers/promises";

/** Time and waiting, in milliseconds. Tests pass one that does not really wait. */
export interface Clock {
  now(): number;
  /** Rejects if `signal` aborts first. */
  sleep(milliseconds: number, signal?: AbortSignal): Promise<void>;
  timeout(milliseconds: number): AbortSignal;
}

export const SYSTEM_CLOCK: Clock = {
  now: Date.now,
  sleep: (delay, signal) => sleep(delay, undefined, { signal }),
  timeout: (delay) => AbortSignal.timeout(delay),
};
