import type { Clock } from "../util/clock.ts";
import { count } from "../util/text.ts";
import { headersOf, httpStatusOf, isRateLimited } from "./errors.ts";

/** The most that one run waits for rate limits, in total. */
const LONGEST_WAIT_MINUTES = 15;
/** GitHub's advice for a limit that names no time. */
const USUAL_WAIT = 60_000;
const ATTEMPTS = 3;

export type Send = <Answer>(request: () => Promise<Answer>) => Promise<Answer>;

/**
 * Repeats a request after a server error or a rate limit. Octokit's plugins let each request wait separately, but a
 * limit applies to the token. Here all requests wait together, and none is sent once the wait would be too long.
 */
export function retryingSender(clock: Clock, log: (message: string) => void): Send {
  let pause = Promise.resolve();
  let waited = 0;
  let refusal: Error | undefined;

  function waitOut({ delay, end }: Limit) {
    waited += delay;
    if (waited > LONGEST_WAIT_MINUTES * 60_000) {
      refusal ??= new Error(`the rate limit lasts until ${new Date(end).toISOString().slice(0, 19)}Z`);
      return;
    }
    log(`Waiting ${count(Math.ceil(delay / 1000), "second")} for the rate limit.`);
    pause = clock.sleep(delay);
  }

  return async (request) => {
    for (let failures = 0; ; ) {
      const awaited = pause;
      await awaited;
      if (refusal) throw refusal;
      try {
        return await request();
      } catch (error) {
        const limit = limitIn(error, clock);
        // If another request has already started a wait for this limit, this one shares that wait.
        if (limit && pause === awaited) waitOut(limit);
        if (limit) continue;
        if ((httpStatusOf(error) ?? 0) < 500 || ++failures === ATTEMPTS) throw error;
        await clock.sleep(1000 * failures ** 2);
      }
    }
  };
}

type Limit = { delay: number; end: number };

function limitIn(error: unknown, clock: Clock): Limit | undefined {
  const status = httpStatusOf(error);
  if (status !== 403 && status !== 429) return undefined;
  const headers = headersOf(error);
  const isUsedUp = headers["x-ratelimit-remaining"] === "0";
  if (!isRateLimited(error) && !isUsedUp && !headers["retry-after"]) return undefined;
  // The reset time is on the server's clock, which may differ from this machine's.
  const now = Date.parse(headers.date ?? "") || clock.now();
  const untilReset = isUsedUp ? (Number(headers["x-ratelimit-reset"]) + 1) * 1000 - now : 0;
  const delay = [Number(headers["retry-after"]) * 1000, untilReset].find((time) => time > 0) ?? USUAL_WAIT;
  return { delay, end: now + delay };
}
