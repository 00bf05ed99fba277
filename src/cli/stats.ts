import pLimit from "p-limit";
import { isGitea } from "../forge/client.ts";
import { Listing } from "../forge/listing.ts";
import { WORKFLOW_LOGINS } from "../forge/markers.ts";
import { retryingSender } from "../forge/retry.ts";
import { Checkout } from "../repo/checkout.ts";
import { parseRemote } from "../repo/remote.ts";
import { renderJson } from "../report/escape.ts";
import { collect, reasonFor, type Unread } from "../stats/collect.ts";
import { countAll } from "../stats/count.ts";
import { renderStatsMarkdown, renderStatsText } from "../stats/render.ts";
import { checkNames, isRepository, periodOf } from "../stats/scope.ts";
import { InputError } from "../util/errors.ts";
import { connectionOf } from "./connection.ts";
import { progressBar } from "./progress-bar.ts";
import { log, paintOf, type Runtime } from "./runtime.ts";

/** More requests at once would soon hit GitHub's secondary rate limit. */
const REPOSITORIES_AT_ONCE = 4;
const SECONDS_TO_ANSWER = 120;

export interface StatsFlags {
  org?: string;
  since: string;
  until?: string;
  author?: string[];
  format: "text" | "json" | "markdown";
}

export async function runStats(typed: string[], flags: StatsFlags, runtime: Runtime): Promise<number> {
  const { org, format } = flags;
  const now = runtime.clock.now();
  const period = periodOf(flags, now);
  checkNames(typed, org);
  const checkout = await Checkout.open(runtime.fromCwd(".")).catch(() => undefined);
  const origin = await checkout?.originUrl();
  const connection = connectionOf(runtime, origin, SECONDS_TO_ANSWER);
  const own = parseRemote(origin)?.name;
  const named = typed.length > 0 || org ? typed : own && isRepository(own) ? [own] : undefined;
  if (!named)
    throw new InputError("There is no origin here that names a repository. Give OWNER/REPO or --org NAME.");

  if (!connection.token) log(runtime, "GH_TOKEN is not set, so only public repositories can be read.");
  let say = (message: string) => log(runtime, message);
  const listing = new Listing(
    connection,
    retryingSender(runtime.clock, (message) => say(message)),
  );
  const unread: Unread[] = [];
  const ofOwner = org
    ? await listing.repositoriesOf(org).catch((error) => {
        unread.push({ repository: `${org}/*`, reason: reasonFor(error) });
        return [];
      })
    : [];
  // Repository names are case-insensitive.
  const repositories = new Map([...named, ...ofOwner.sort()].map((name) => [name.toLowerCase(), name]));

  const logins = [WORKFLOW_LOGINS[isGitea(connection.apiUrl) ? "gitea" : "github"], ...(flags.author ?? [])];
  const bar = progressBar(runtime, repositories.size, "repositories");
  say = bar.log;
  const collected = await pLimit(REPOSITORIES_AT_ONCE).map(repositories.values(), (repository) =>
    collect(listing, repository, period, logins).finally(bar.advance),
  );

  const stats = countAll(collected, { since: period.since, until: period.until ?? now }, unread);
  const render = { text: renderStatsText, json: renderJson, markdown: renderStatsMarkdown }[format];
  runtime.stdout.write(render(stats, paintOf(runtime)));
  // Only an unread repository fails the command. In a large organisation some pull request always has a running review
  // or a damaged comment.
  return stats.unread.some(({ pull }) => pull === undefined) ? 2 : 0;
}
