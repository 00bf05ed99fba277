import { setTimeout as sleep } from "node:timers/promises";

/** All times are in milliseconds. Tests pass a clock that does not really wait. */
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
