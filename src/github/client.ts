import { setTimeout as sleep } from "node:timers/promises";
import { context } from "@actions/github";
import { retry } from "@octokit/plugin-retry";
import { throttling } from "@octokit/plugin-throttling";
import { Octokit } from "@octokit/rest";
import { InputError, messageOf } from "../util/errors.ts";
import { createFetch } from "./transport.ts";

const LONGEST_WAIT_SECONDS = 120;
const RATE_LIMIT_RETRIES = 2;

export type Client = Octokit;

/** `hasty` neither retries nor queues. The queue's timers alone are a fifth of a run with no plan. */
export interface Clients {
  client: Client;
  hasty: Client;
}

export function createClients(token: string): Clients {
  const worthWaiting = (seconds: number, _options: unknown, _client: unknown, retries: number) =>
    seconds <= LONGEST_WAIT_SECONDS && retries < RATE_LIMIT_RETRIES;
  const silent = () => {};
  const options = {
    baseUrl: context.apiUrl,
    request: { fetch: createFetch() },
    auth: token,
    userAgent: "plangate",
    log: { debug: silent, info: silent, warn: silent, error: silent },
  };
  const throttle = { onRateLimit: worthWaiting, onSecondaryRateLimit: worthWaiting };
  return {
    client: new (Octokit.plugin(retry, throttling))({ ...options, throttle }),
    hasty: new Octokit(options),
  };
}

/** For a call that is safe to repeat. If it fails, and not for want of a permission, it is made again with retries. */
export function inHaste<T>({ hasty, client }: Clients, call: (client: Client) => Promise<T>): Promise<T> {
  return call(hasty).catch(async (error: { response?: { headers: Record<string, string> } }) => {
    const seconds = Number(error.response?.headers["retry-after"]) || 0;
    if (isDenied(error) || seconds > LONGEST_WAIT_SECONDS) throw error;
    await sleep(1000 * seconds);
    return call(client);
  });
}

function isDenied(error: unknown): boolean {
  return (statusOf(error) === 403 || statusOf(error) === 404) && !/rate limit/i.test(messageOf(error));
}

export function statusOf(error: unknown): number | undefined {
  return error instanceof Error && "status" in error && typeof error.status === "number"
    ? error.status
    : undefined;
}

/** One line on a failed call, naming the permission where that is the likely cause. */
export function explainFailure(doing: string, permission: string, error: unknown): string {
  return isDenied(error)
    ? `The token cannot ${doing}. Add "${permission}" to the workflow's permissions. A fork's run is always read-only.`
    : `Could not ${doing}: ${messageOf(error)}. Run the job again.`;
}

/** For `catch`, where the run cannot go on without the call. */
export function explained(doing: string, permission: string): (error: unknown) => never {
  return (error) => {
    throw new InputError(explainFailure(doing, permission, error));
  };
}

/** Not every App's name ends in [bot]: Copilot's does not. */
export function isApp(user: { login: string; type?: string } | null | undefined): boolean {
  return user?.type === "Bot" || (user?.login.endsWith("[bot]") ?? false);
}
