import type { Clock } from "../util/clock.ts";
import { causesOf } from "../util/errors.ts";
import type { Conversation } from "./model.ts";

/** How often a failure is retried if it is not an overload, and so may be caused by the setup or the request. */
const FEW_RETRIES = 3;
/** An overload is retried through this share of the time budget, which leaves time to submit. */
const SHARE_OF_BUDGET = 0.75;
const LONGEST_BACKOFF = 60_000;
/** If a server asks for a longer wait than this, the request fails instead. */
const LONGEST_WAIT = 120_000;

export interface ErrorBody {
  message?: string;
  /** An HTTP status, or a name. */
  code?: number | string | null;
}

/** An error in the body of a successful reply, which the SDK does not throw. */
export class ReplyError extends Error {
  readonly status: number | undefined;
  readonly code: ErrorBody["code"];

  constructor({ message, code }: ErrorBody) {
    super([code, message].filter(Boolean).join(" ") || "the server's reply is an error with no message");
    this.code = code;
    this.status = Number(code) || undefined;
  }
}

export class Interrupted extends Error {
  override message = "the connection closed before the reply ended";
}

/** The fields that the SDKs and Node put on their errors. */
interface Failure extends Error {
  status?: number;
  statusCode?: number;
  headers?: Headers;
  type?: string;
  code?: unknown;
  errorCode?: string;
}

/** These come with status 429, but waiting does not help. */
const BILLING = /insufficient_quota|billing|credit_balance|(?:spend|usage)_limit|^429 Request too large/i;
/** Names of errors inside a stream: Anthropic's, OpenAI's, Azure's and Bedrock's. */
const IN_STREAM =
  /overloaded|rate_limit|api_error|server_error|too_many_requests|no_capacity|throttling|serviceUnavailable|internalServer|modelStreamError/i;
const NETWORK = /^(?:ECONN|ETIMEDOUT|EPIPE|EAI_AGAIN|UND_ERR_(?:SOCKET|\w+_TIMEOUT|RES_CONTENT))|timeout/i;
/** Matches the messages of broken streams, for which the SDKs set no error code. */
const BROKEN_STREAM = /ended without|timed out|due to timeout|no data from the stream/;

function kindOf(error: Failure): "overload" | "fault" | "permanent" | undefined {
  const names = [error.type, error.code, error.errorCode].filter(Boolean).join(" ");
  const status = error.status ?? error.statusCode;
  if (BILLING.test(names) || (BILLING.test(error.message) && status === 429)) return "permanent";
  if (error.headers?.get?.("x-should-retry") === "false") return "permanent";
  if (status) {
    if (status === 429 || status >= 502) return "overload";
    return [408, 409, 500].includes(status) ? "fault" : "permanent";
  }
  if (IN_STREAM.test(names)) return "overload";
  const isCut = error instanceof Interrupted || NETWORK.test(names) || BROKEN_STREAM.test(error.message);
  return isCut ? "fault" : undefined;
}

/** The wait that the server asks for in milliseconds, or 0 if it names none. */
function askedWait({ headers }: Failure, clock: Clock): number {
  const after = headers?.get?.("retry-after") ?? "";
  const asked = Number(headers?.get?.("retry-after-ms")) || Number(after) * 1000;
  return (Number.isNaN(asked) ? Date.parse(after) - clock.now() : asked) || 0;
}

/** Retries temporary failures. It stops before the time budget ends, so that the report names the real failure. */
export function withRetries(send: Conversation, minutes: number, clock: Clock): Conversation {
  const start = clock.now();
  return async (message, signal) => {
    for (let retries = 0; ; retries++) {
      try {
        return await untilAborted(send(message, signal), signal);
      } catch (error) {
        const failure: Failure | undefined = causesOf(error).find(kindOf);
        const kind = failure && kindOf(failure);
        if (!failure || kind === "permanent" || signal.aborted) throw error;
        // The wait is partly random, so that reviewers that failed together do not retry together.
        const backoff = Math.min(1000 * 2 ** retries, LONGEST_BACKOFF) * (1 - Math.random() / 4);
        const wait = Math.max(backoff, askedWait(failure, clock));
        const share = retries < FEW_RETRIES ? 1 : kind === "overload" ? SHARE_OF_BUDGET : 0;
        if (wait > LONGEST_WAIT || clock.now() + wait >= start + share * minutes * 60_000) throw error;
        await clock.sleep(wait, signal);
      }
    }
  };
}

/** Rejects as soon as `signal` aborts. The SDKs ignore the signal while they sign in. */
function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
