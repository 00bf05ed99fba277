import type { Ledger } from "../ledger/schema.ts";
import { unique } from "../util/collections.ts";
import type { Result } from "../verdict/schema.ts";
import type { Bot } from "./bot.ts";
import type { PullRequest } from "./pull-request.ts";

export function overrideOf({ overrides }: Ledger, { head }: PullRequest) {
  return overrides.findLast((override) => override.head === head);
}

/** Adds the override that covers this head, or says that the last one no longer does. */
export function withDecisions(result: Result, ledger: Ledger, pull: PullRequest, given: string[]): Result {
  const current = result.reviews.length > 0 || result.error ? overrideOf(ledger, pull) : undefined;
  const lapsed = current || result.verdict === "GO" ? undefined : ledger.overrides.at(-1);
  const notices = [
    ...unique(given),
    ...(lapsed
      ? [
          `${lapsed.by} overrode the verdict on ${lapsed.head.slice(0, 7)} (${lapsed.reason}). That does not cover this commit.`,
        ]
      : []),
  ];
  return {
    ...result,
    override: current && { by: current.by, reason: current.reason },
    notices: notices.length > 0 ? notices : undefined,
  };
}

/** The skip label, if a maintainer set it. */
export async function waiverOf(
  wanted: string,
  pull: PullRequest,
  { trust }: Bot,
  notices: string[],
): Promise<Result["skipped"]> {
  const label = pull.labels.find((name) => name.toLowerCase() === wanted.toLowerCase());
  if (!label) return undefined;
  const by = await trust.whoSet(label, pull);
  if (by && (await trust.isMaintainer(by))) return { by, label };
  notices.push(
    `The label \`${label}\` skips nothing, because ${by ?? "whoever set it"} has no write access.`,
  );
  return undefined;
}
