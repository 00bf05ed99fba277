import { setTimeout as sleep } from "node:timers/promises";

/** Time and waiting, in milliseconds. Tests pass one that does not really wait. */
export interface Clock {
  now(): number;
  sleep(milliseconds: number): Promise<void>;
  timeout(milliseconds: number): AbortSignal;
}

export const SYSTEM_CLOCK: Clock = { now: Date.now, sleep, timeout: (delay) => AbortSignal.timeout(delay) };
