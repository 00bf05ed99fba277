import type { Connection } from "../forge/client.ts";
import { fetchThroughProxy } from "../models/proxy.ts";
import { parseRemote } from "../repo/remote.ts";
import { InputError } from "../util/errors.ts";
import { type Runtime, tokenOf } from "./runtime.ts";

/**
 * The connection to the code host. Only the user's environment can name the server, so a repository cannot redirect
 * the token. `origin` is the checkout's remote URL, and `seconds` limits each request.
 */
export function connectionOf(runtime: Runtime, origin: string | undefined, seconds: number): Connection {
  const { env, clock } = runtime;
  const named = env.GITHUB_API_URL?.trim();
  const host = named ? undefined : parseRemote(origin)?.host;
  // On github.com the same OWNER/REPO may belong to a stranger, and the token may be meant for the other server.
  if (host && !/(?:^|\.)github\.com$/.test(host))
    throw new InputError(
      `This checkout's origin is on ${host}, so github.com was not asked. Set GITHUB_API_URL to its API, which ends in /api/v3 for GitHub Enterprise Server and /api/v1 for Gitea. If that host stands for github.com, give https://api.github.com.`,
    );
  if (named && !URL.canParse(named))
    throw new InputError("GITHUB_API_URL is no address. Give one such as https://HOST/api/v3.");
  const token = tokenOf(runtime);
  // The HTTP client would reject such a token, and quote it in its error.
  if (token && /[^!-~]/.test(token))
    throw new InputError("GH_TOKEN or GITHUB_TOKEN holds a space or another character that no token has.");

  const send = fetchThroughProxy(env, clock);
  const fetch: Connection["fetch"] = (url, request) => {
    const signal = clock.timeout(seconds * 1000);
    return send(url, { ...request, signal }).catch((error) => {
      throw signal.aborted ? new Error(`no answer in ${seconds} seconds`) : error;
    });
  };
  return { apiUrl: named || "https://api.github.com", token, fetch };
}
