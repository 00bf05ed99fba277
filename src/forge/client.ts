import { retry } from "@octokit/plugin-retry";
import { throttling } from "@octokit/plugin-throttling";
import { Octokit } from "@octokit/rest";

export const LONGEST_WAIT_SECONDS = 120;
const RATE_LIMIT_RETRIES = 2;

export type Client = Octokit;

export interface Repository {
  owner: string;
  repo: string;
}

export interface HttpRequest {
  method: string;
  headers: Record<string, string>;
  body?: string;
}

export interface Connection {
  apiUrl: string;
  /** Without a token, only public repositories can be read. */
  token?: string;
  fetch(url: string, request: HttpRequest): Promise<unknown>;
  /** Octokit's plugins wait on timers of their own, which tests turn off here. */
  pluginOptions?: { throttle: object; retry: object };
}

/** GitHub's API is at a host of its own or under /api/v3. Gitea's is under /api/v1. */
export const isGitea = (apiUrl: string) => /\/api\/v1\/?$/.test(apiUrl);

function optionsFor({ apiUrl, token, fetch }: Connection) {
  const silent = () => {};
  const log = { debug: silent, info: silent, warn: silent, error: silent };
  return { baseUrl: apiUrl.replace(/\/$/, ""), request: { fetch }, auth: token, userAgent: "plangate", log };
}

/** A client that repeats a call after a server error, and waits out a short rate limit. */
export function createClient(connection: Connection): Client {
  const { pluginOptions } = connection;
  const worthWaiting = (seconds: number, _options: unknown, _client: unknown, retries: number) =>
    seconds <= LONGEST_WAIT_SECONDS && retries < RATE_LIMIT_RETRIES;
  const throttle = {
    onRateLimit: worthWaiting,
    onSecondaryRateLimit: worthWaiting,
    ...pluginOptions?.throttle,
  };
  const Throttled: typeof Octokit = Octokit.plugin(retry, throttling);
  return new Throttled({ ...optionsFor(connection), ...pluginOptions, throttle });
}

/** A client with no retries or throttling. The throttle's timers alone take a fifth of a run with no plan. */
export const createPlainClient = (connection: Connection): Client => new Octokit(optionsFor(connection));

/**
 * Reads a list page by page. Gitea's lists end at their total, because some have no Link header and others link to an
 * address that a runner cannot reach.
 */
export async function* pagesOf<Item>(
  read: (page: number) => ReturnType<Client["request"]>,
  onGitea: boolean,
) {
  for (let page = 1, amount = 0; ; page++) {
    const { data, headers } = await read(page);
    const items: Item[] = data ?? [];
    if (!Array.isArray(items)) throw new Error("the answer is no list. Check GITHUB_API_URL");
    yield items;
    amount += items.length;
    const isLast = onGitea
      ? amount >= Number(headers["x-total-count"])
      : !headers.link?.includes('rel="next"');
    if (isLast || items.length === 0) return;
  }
}
